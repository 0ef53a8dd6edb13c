// One thing that a person said about a picture, and tables of those.
#pragma once

#include <map>

#include "fewsight/dataset/results.h"
#include "fewsight/image/fingerprint.h"

namespace fewsight {

// In the guess column, beside an empty label.
inline constexpr const char* kRejected =
    "(rejected)";  // None of the classes; for a detector, nothing in the photo.
inline constexpr const char* kTakenBack =
    "(taken back)";  // What a person's own file says about it no longer counts.

inline constexpr const char* kRenameId =
    "(class)";  // A row whose guess is a class's old name, and whose label is the new one.

using Milliseconds = std::int64_t;  // Since 1970.
Milliseconds Now();
Milliseconds TimeOfChange(const Path& path);  // Never in the future, and now for what is no file.

inline constexpr int kStored = -1;  // For a table: an output folder's, whose newest row counts.

// The confidence is missing unless fewsight wrote the id, which is then exact.
// A box that a person rejected has its class as the guess, and no label. One whose label is its guess was
// left open.
struct Statement : Answer {
  Fingerprint picture = 0;   // 0 where only the id is known.
  Milliseconds time = 0;     // Of two that disagree, the newer counts.
  bool of_detector = false;  // About the objects in a photo, not about the class of an item or a crop.
  std::string place;         // For messages.
  Index item = -1;           // In the collection at hand; -1 while its picture is not there.

  bool seen = false;  // Whether an output folder has it from before. If it then fits nothing, it waits.
  int table =
      kStored;   // The labels of one table must agree, and tables that are given together count as one.
  Path example;  // The file, if it comes from a class folder.
  bool difficult = false;  // Of a box, as its file says.
  bool crowd = false;

  bool IsTakenBack() const { return guess == kTakenBack && label.empty(); }
  bool IsOpenGuess() const { return !label.empty() && label == guess; }
};

Statement Typed(std::string_view id, std::string_view label, std::string place, Where where = {});

// The columns of results.csv, then picture, time and, if a detector's are among them, kind.
std::string FormatStatements(std::span<const Statement> statements);

// Of any table with ids and labels. Without a guess column, every label is a person's.
std::vector<Statement> ReadStatements(const Table& table);

bool HasGuesses(const InputFile& table);   // By its first bytes, so also of one that is damaged further on.
bool HasPictures(const InputFile& table);  // Whether FormatStatements wrote it.

std::string KeyOf(const Where& where);  // The same for places that a table writes alike.

// Classes with their new names.
using Renames = std::map<std::string, std::string>;
inline const std::string& Renamed(const Renames& renames, const std::string& name) {
  return renames.contains(name) ? renames.at(name) : name;
}

void Rename(Answer& row, const Renames& renames);  // Its label and its guess.
void AddRenames(Renames& earlier, const Renames& later);

}  // namespace fewsight
