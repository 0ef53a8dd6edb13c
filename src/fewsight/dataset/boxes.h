// BOXES, in any of its forms.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fewsight/base/image.h"
#include "fewsight/base/records.h"
#include "fewsight/formats/table.h"
#include "fewsight/formats/table_source.h"

namespace fewsight {

inline constexpr const char* kNoClass = "object";

// A click is held as the box of its one pixel, so that every table and format can carry it.
inline bool IsClick(const Box& pixels) { return std::max(pixels.width, pixels.height) < 1.01; }

struct Annotation {
  std::string id;     // Of the image, as the file writes it.
  std::string place;  // For messages.
  Box box;
  bool relative = false;   // In shares of the image's sides, not in pixels.
  ImageShape stated_size;  // Of the image, if the file says.
  std::string label;       // Empty if the file gives none.
  bool difficult = false;
  bool crowd = false;
  bool guessed = false;   // In a table of results: nobody has checked it.
  bool rejected = false;  // Likewise: a person emptied its label.
};

struct Boxes {
  std::vector<Annotation> annotations;
  std::vector<std::string> named;  // The images that a person looked at, with boxes or without.
  // The images that were searched with success, if the format lists them all, as MegaDetector's does.
  std::optional<std::vector<std::string>> searched;
  // COCO's and YOLO's own numbers, by the names of images and of classes.
  std::map<std::string, Index> image_numbers;
  std::map<std::string, Index> class_numbers;
};

// From our table or a corner CSV, MegaDetector JSON (from confidence 0.2), COCO JSON, dlib XML, or a folder
// of Pascal VOC XML or YOLO text files.
Boxes ReadBoxes(const TableSource& source, bool may_be_empty = false);

// If it is a table with a guess column.
std::optional<Table> AsEditedResults(const TableSource& source);

// A number of pixels or seconds, or an error that names `place`.
double Coordinate(std::string_view text, const std::string& place);

// Reads the columns of a table that say where in an item a row is. With `clicks`, a row may have x and y
// alone.
class WhereColumns {
 public:
  explicit WhereColumns(const Table& table, bool clicks = false);
  bool has_boxes() const { return !box_.empty(); }
  Where Read(const Record& row) const;

 private:
  double Number(const Record& row, Index column) const;

  const Table& table_;
  std::vector<Index> box_;  // x, y, and any width, height or far corner.
  bool clicks_;
  bool corners_ = false;
  std::optional<Index> seconds_;
};

}  // namespace fewsight
