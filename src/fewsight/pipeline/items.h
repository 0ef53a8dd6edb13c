// From INPUT to a matrix with a row for each item, crop or shot that could be read.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fewsight/dataset/collection.h"
#include "fewsight/dataset/labels.h"
#include "fewsight/features/words/counter.h"
#include "fewsight/model/model.h"
#include "fewsight/report/subject.h"

namespace fewsight {

// INPUT, and how it is cut into rows.
struct Source {
  Path path;
  Path regions;                      // BOXES, "faces" or "grid": a row for each crop.
  Path groups;                       // id,group: rows that share one answer.
  std::optional<double> frame_rate;  // A row for this many frames a second, instead of each shot.
  CacheOptions cache;
  std::function<Collection()> held;  // Gives items that are in memory. `path` then only names them.
  bool partial = false;  // A part of a larger job: its report has no pictures, and it may all be unreadable.

  Collection Open(Progress& progress) const { return held ? held() : OpenCollection(path, progress); }
};

struct Items {
  Collection collection;  // Its matrix has moved to `rows` or `words`; its skipped list is complete.
  std::optional<FeaturePipeline> pipeline;  // For images.
  RowLayout layout;
  std::unique_ptr<Cache> cache;
  Descriptions rows;
  CountedWords words;  // For topics.
  Index listed = 0;    // The first rows are INPUT's; the others are examples from elsewhere.
  bool pictured = true;

  const Matrix& features() const { return rows.values; }
  std::string IdOfItem(Index item) const;
  std::string Id(Index row) const { return IdOfItem(rows.item_of_row[row]); }
  Where where(Index row) const { return rows.where.empty() ? Where() : rows.where[row]; }
  std::string Name(Index row) const;                                   // Its id, and its place in that item.
  std::vector<Index> RowsMeant(Index item, const Label& label) const;  // See PiecesMeant.
  std::vector<std::string> FeatureNames(Progress& progress) const;     // Empty if they have none.

  // The features, or the sparse matrix. Only their number of rows stays here.
  AnyMatrix TakeMatrix();

  // These refer to this object. The first is for images.
  CollectionExtractor AsExtractor() const { return {collection.images, *pipeline, layout, *cache}; }
  Subject AsSubject(const std::string& method) const;
};

// With no rows yet.
Items StartItems(Collection collection, const Source& source, Progress& progress);

// Sets the pipeline of images, and says which it is.
void ChooseFeatures(Items& items, const Source& source, FeatureOptions options, Progress& progress);

// The first form chooses the features, and says which. The second takes a model's, which a matrix does not
// need.
Items DescribeCollection(Collection collection, const Source& source, const FeatureOptions& options,
                         Progress& progress);
Items DescribeCollection(Collection collection, const Source& source,
                         const std::optional<FeaturePipeline>& pipeline, Progress& progress);

// Likewise for topics: words are counted apart from the other features, and a sparse matrix stays sparse.
Items DescribeWithWords(Collection collection, const Source& source, FeatureOptions options, bool paper,
                        std::uint64_t seed, Progress& progress);
Items DescribeWithWords(Collection collection, const Source& source, const Model& model, Progress& progress);

}  // namespace fewsight
