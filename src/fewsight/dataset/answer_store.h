// OUT/labels.csv: the one store of what a person said in an output folder, on the page or by editing
// results.csv. Beside it, hidden files keep what the last job wrote, so that an edit is a difference from
// that.
#pragma once

#include <unordered_map>

#include "fewsight/dataset/edits.h"
#include "fewsight/dataset/run_record.h"

namespace fewsight {

inline constexpr const char* kWrittenFile = ".written.csv";    // results.csv, below a line with its checksum.
inline constexpr const char* kPicturesFile = ".pictures.csv";  // id,picture for each item of that run.

// Files with their content, for which OutputFiles are views.
using Texts = std::map<std::string, std::string>;
std::vector<OutputFile> AsFiles(const Texts& texts);  // Tables get their byte-order marks.

class AnswerStore {
 public:
  // With the edits of results.csv that it does not hold yet. It writes nothing, and the folder need not
  // exist. If that table is damaged it throws, unless `may_set_aside`: a run that replaces it keeps it under
  // another name.
  AnswerStore(Path folder, bool may_set_aside, Progress& progress);

  const Path& folder() const { return folder_; }
  const RunRecord& record() const { return record_; }
  bool IsCurrent() const;  // Whether its files are still as they were read or saved.

  // The rows of results.csv with their pictures, and classes under their new names.
  std::vector<Statement> Results() const;

  // Writes what has changed. The caller has the folder's lock.
  void Save(Progress& progress);

  // For a run that is about to replace results.csv: labels.csv, if it has changed. A labels.csv that a person
  // wrote is first copied.
  Texts Unsaved(Progress& progress) const;

  std::vector<Statement> rows;
  Renames renames;           // Of classes in a person's own files, and in results.csv.
  Milliseconds renamed = 0;  // When the last was made. What a person writes later is taken as it stands.
  bool changed = false;      // Since labels.csv was read.
  bool foreign = false;      // A person wrote labels.csv, or an older release did.
  bool typed = false;        // It has not even the columns of results.csv.

 private:
  void ReadLabelsFile();
  void PinToPictures();
  void AbsorbEdits(Progress& progress);
  std::string Identity() const;

  Path folder_;
  RunRecord record_;
  std::string identity_;
  std::optional<std::string>
      absorbed_;  // The results.csv whose edits are among the rows, but not in kWrittenFile yet.
  Renames of_results_;
};

// The first line of kWrittenFile for these results.
std::string HeadOfWritten(std::string_view results);

// By id. Empty if the folder has no such file.
std::unordered_map<std::string, Fingerprint> ReadPictures(const Path& folder);

}  // namespace fewsight
