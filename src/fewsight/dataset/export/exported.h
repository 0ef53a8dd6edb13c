// What is exported, and the files that it becomes.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "fewsight/base/records.h"
#include "fewsight/formats/file.h"
#include "fewsight/image/image_file.h"

namespace fewsight {

struct ExportedPhoto {
  std::string name;          // As the user's own JSON wrote it, or else its id.
  Path below;                // Its path below INPUT.
  Path file;                 // Empty for a row of a stack.
  bool shares_stem = false;  // With another, so that NAME.xmp could be either's.
  Index item = 0;
  Index number = 0;  // COCO's id.
  ImageHeader header;
  std::vector<Answer> answers;      // With a label, or at least a box.
  std::set<std::string> confirmed;  // What a person said is in it, as a label or a tag.
  bool looked_at = false;           // By a person.

  Box frame() const { return {0, 0, double(header.shape.width), double(header.shape.height)}; }
  Box BoxOf(const Answer& answer) const { return answer.where.box.value_or(frame()); }
  Box RelativeBoxOf(const Answer& answer) const {
    return BoxOf(answer).Scaled(1 / frame().width, 1 / frame().height);
  }
};

struct Exported {
  std::vector<ExportedPhoto> photos;
  std::map<std::string, Index> classes;  // With their numbers, from 0 for YOLO and otherwise from 1.
  bool faces = false;
};

struct ExportedFile {
  Path path;  // Below the target folder.
  std::string bytes;
  const ExportedPhoto* photo = nullptr;  // In their place: the file is this photo.
  bool guessed = false;                  // Whether it is in a class folder by the model's word alone.
};

}  // namespace fewsight
