// BOXES, in any of its forms.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fewsight/base/image.h"
#include "fewsight/base/records.h"
#include "fewsight/io/table.h"

namespace fewsight {

struct Annotation {
  std::string id;     // Of the image, as the file writes it.
  std::string place;  // For messages.
  Box box;
  bool relative = false;   // In shares of the image's sides, not in pixels.
  ImageShape stated_size;  // Of the image, if the file says.
};

struct Boxes {
  std::vector<Annotation> annotations;
  // The images that were searched with success, if the format lists them all, as MegaDetector's does.
  std::optional<std::vector<std::string>> searched;
};

// From our table or a corner CSV, MegaDetector JSON (from confidence 0.2), COCO JSON, dlib XML, or a folder
// of Pascal VOC XML or YOLO text files.
Boxes ReadBoxes(const Path& path);

// Reads the columns of a table that say where in an item a row is.
class WhereColumns {
 public:
  explicit WhereColumns(const Table& table);
  bool has_boxes() const { return !box_.empty(); }
  Where Read(const Record& row) const;

 private:
  double Number(const Record& row, Index column) const;

  const Table& table_;
  std::vector<Index> box_;  // x, y, and width, height or the far corner.
  bool corners_ = false;
  std::optional<Index> seconds_;
};

}  // namespace fewsight
