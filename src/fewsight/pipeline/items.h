// From INPUT to a matrix with a row for each item, crop or shot that could be read.
#pragma once

#include "fewsight/dataset/id_memory.h"
#include "fewsight/dataset/labels.h"
#include "fewsight/features/words/counter.h"
#include "fewsight/model/model.h"
#include "fewsight/pipeline/source.h"
#include "fewsight/report/subject.h"

namespace fewsight {

struct Items {
  Collection collection;  // Its matrix has moved to `rows` or `words`; its skipped list is complete.
  std::optional<FeaturePipeline> pipeline;  // For images.
  FeatureOptions chosen;                    // Options that give the same features again.
  RowLayout layout;
  std::shared_ptr<Cache> cache;
  std::shared_ptr<IdMemory> memory;
  std::vector<Index> groups;  // See ReadGroups; empty without them.
  Descriptions rows;
  CountedWords words;  // For topics.
  Index listed = 0;    // The first rows are INPUT's; the others are examples from elsewhere.
  bool pictured = true;

  const Matrix& features() const { return rows.values; }
  std::string IdOfItem(Index item) const;
  std::string Id(Index row) const { return IdOfItem(rows.item_of_row[row]); }
  Where where(Index row) const { return rows.where.empty() ? Where() : rows.where[row]; }
  std::string Name(Index row) const;  // Its id, and its place in that item.
  // See PiecesMeant. A place that the item cannot have is an error, unless the label was seen before.
  std::vector<Index> RowsMeant(const Statement& label) const;
  std::vector<std::string> FeatureNames(Progress& progress) const;  // Empty if they have none.

  // The features, or the sparse matrix. Only their number of rows stays here.
  AnyMatrix TakeMatrix();
  InputSpec AsInput(const Source& source) const;  // Of a model that is learnt from them.

  // These refer to this object. The first is for images.
  CollectionExtractor AsExtractor() const { return {collection.images, *pipeline, layout, *cache}; }
  Subject AsSubject(const std::string& method) const;
};

struct ItemRequest {
  FeatureOptions features;
  const InputSpec* of_model = nullptr;  // In their place. There may then be no row at all.
  std::span<const Path> examples;       // Images from elsewhere, whose rows follow INPUT's.
  bool keep_sparse = false;             // Otherwise a sparse matrix becomes dense.
  std::optional<Method>
      topic_words;         // Learns that method's words, and counts them apart from the other features.
  std::uint64_t seed = 0;  // Of those words.
};

// Says which features it chose.
Items LoadItems(Collection opened, const Source& source, const ItemRequest& request, Progress& progress);
Items LoadItems(Items items, const Source& source, const ItemRequest& request,
                Progress& progress);  // That were started.

// Its first two steps: items with no rows yet, and for images the choice of their pipeline.
Items StartItems(Collection collection, const Source& source, Progress& progress);
void ChooseFeatures(Items& items, const Source& source, const ItemRequest& request, Progress& progress);

}  // namespace fewsight
