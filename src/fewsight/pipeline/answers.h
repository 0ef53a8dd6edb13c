// All that a person said which bears on a step: the store of its output folder, their own files, and other
// output folders. Every job, review and export gather it here.
#pragma once

#include "fewsight/pipeline/items.h"

namespace fewsight {

struct Said {
  bool of_detector = false;
  std::shared_ptr<AnswerStore> store;  // Null if the output folder is not known.
  std::vector<Statement> others;       // From everywhere else.
  std::vector<TableSource> sources;    // Where those are, to be read again.
  std::vector<Path>
      outside;  // Examples that are not in the collection. They count as items behind its images.

  Renames renames;  // Of all the stores.

  // Those whose pictures are there, by item and then by time.
  std::vector<Statement> All() const;

  // Of those, the newest about each item, crop or shot, with one spelling of each class. Some are
  // takings-back.
  std::vector<Statement> Labels(Progress& progress) const;
};

// Reads a person's own file, and locates its rows.
using SourceReader = std::function<std::vector<Statement>(const TableSource&)>;

// A file of an output folder among the `given` stands for that folder's store and for the sources that it
// remembers.
Said Gather(std::span<const TableSource> given, bool of_detector, const SourceReader& read,
            const Source& source, const Items& items, Progress& progress);
Said GatherLabels(std::span<const TableSource> given, const Source& source, const Items& items,
                  Progress& progress);

// Finds the pictures of the store's rows, and drops the labels that newer ones in it have replaced.
void LocateStore(AnswerStore& store, IdMemory& memory);

// The rows of the store's results.csv whose pictures are there, under their present ids. One that was a
// person's is emptied if none of `labels` is about its item any more.
std::vector<Answer> CurrentResults(const Said& said, std::span<const Statement> labels,
                                   const IdMemory& memory, Progress& progress);

// The output folder that a step continues by giving this as labels or boxes. Empty if there is none.
Path FolderContinuedBy(const TableSource& source);

// Puts a person's labels in the place of the model's answers about the same item, crop or shot.
void Overrule(std::vector<Answer>& results, std::span<const Statement> labels);

}  // namespace fewsight
