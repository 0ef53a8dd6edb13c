// Which picture an id means. A person's own tables name photos that have since been moved, replaced or
// deleted, so an output folder remembers the picture that each of their rows meant when it was first read.
#pragma once

#include <mutex>

#include "fewsight/dataset/answer_store.h"
#include "fewsight/dataset/collection.h"
#include "fewsight/dataset/id_index.h"

namespace fewsight {

inline constexpr const char* kGivenFile = ".given.csv";  // Those rows, by the file that they are from.

inline constexpr const char* kBoxesOfSource = "#boxes";  // Behind a file's name, for a copy of its boxes.

// Safe on any thread.
class IdMemory {
 public:
  // `pictures` has one for each item, or none if the ids alone tell the items apart. The collection may move,
  // but its ids must outlive this.
  IdMemory(const Collection& collection, std::vector<Fingerprint> pictures);

  Fingerprint picture(Index item) const { return pictures_.empty() ? 0 : pictures_[item]; }
  const IdIndex& index() const { return index_; }

  void Recall(const Path& folder);  // What an output folder remembers. What is known already stays.

  // For rows whose ids fewsight wrote: sets the item and the present id of each whose picture is there.
  // `loosely` is for those that came with a matrix, which need not be the names of the files.
  void Find(std::span<Statement> rows, bool loosely = false) const;

  // The same for the rows of a person's table, which it remembers. Ids that are new are matched loosely, and
  // get a picture and a time. One that fits no item and was never `seen` is unknown.
  void Locate(const TableSource& source, std::span<Statement> rows);

  // For a table that is not about classes. Unknown ids are an error, and it says which rows wait.
  void LocateKnown(const TableSource& source, std::span<Statement> rows, Progress& progress);
  void RequireKnown(const Statement& row) const;

  // The rows of a source as it was last read. Remember replaces them.
  std::vector<Statement> Remembered(const TableSource& source) const;
  void Remember(const TableSource& source, std::vector<Statement> rows);

  // Says how many of the rows that were seen wait for their pictures, and why.
  void NoteWaiting(std::span<const Statement> rows, const std::string& source, Progress& progress) const;

  Texts Files() const;  // kPicturesFile and kGivenFile.

 private:
  void InheritTimes(std::span<Statement* const> fresh, const std::string& source) const;
  Index Exact(const std::string& id) const;  // -1 if there is no such item.

  const std::span<const std::string> ids_;
  const std::vector<Fingerprint> pictures_;
  const IdIndex index_;
  const Path input_;
  mutable std::recursive_mutex mutex_;
  mutable std::unordered_multimap<Fingerprint, Index>
      by_picture_;  // Made at the first picture that has moved.
  std::map<std::string, std::vector<Statement>> by_source_;
  std::vector<Path> folders_;
  bool same_file_ = false;  // Whether the first of those was made from this very file.
  mutable bool renumbered_ = false;
};

// For a run that did not know its output folder: the rows that the folder remembers too keep their times.
std::string MergeGiven(const std::string& given, const Path& folder);

}  // namespace fewsight
