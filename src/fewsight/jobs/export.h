// fewsight export
#pragma once

#include <string_view>

#include "fewsight/base/progress.h"
#include "fewsight/formats/options.h"

namespace fewsight {

enum class ExportFormat { kFolders, kCoco, kVoc, kYolo, kLabelStudio, kMegaDetector, kXmp };
inline constexpr std::string_view kExportFormats[] = {"folders",      "coco",         "voc", "yolo",
                                                      "label-studio", "megadetector", "xmp"};

struct ExportOptions {
  Path results;  // A job's output folder.
  Path input;    // Its INPUT, if that has moved.
  ExportFormat format = ExportFormat::kFolders;
  bool copy = false;  // Photos, instead of linking to them.
  float min_confidence = 0;
};

void VisitOptions(ExportOptions& options, OptionVisitor& visitor);

// Of results.csv, with the answers in labels.csv in the place of its own. Returns the number of photos.
Index Export(const ExportOptions& options, const Path& to, Progress& progress);

}  // namespace fewsight
