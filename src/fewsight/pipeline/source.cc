#include "fewsight/pipeline/source.h"

namespace fewsight {

void VisitOptions(Source& source, OptionVisitor& visitor) {
  visitor.given = &source.given;
  visitor
      .Files("INPUT", "", source.path,
             "A folder of images and videos, one of them, a stack (IDX, .npy) or a matrix (.npy, .csv, .tsv, "
             "Matrix Market, LIBSVM)")
      .required = !source.held;
  visitor
      .Flag("no-cache", source.cache.enabled, "Neither read nor write the cache of features",
            /*when_given=*/false)
      .key = "";
  visitor.group = "What gets a row";
  Option& regions = visitor.Add("regions", "faces|grid|BOXES",
                                "Crops instead of whole images: faces that are found, a grid of tiles, or "
                                "boxes in MegaDetector or COCO JSON, a table, VOC, YOLO or dlib",
                                /*many=*/false);
  regions.set = [&](const OptionValue& value) { source.regions = OptionVisitor::FileOf(value); };
  regions.get = [&spec = source.regions]() -> std::vector<OptionValue> {
    if (spec.empty()) return {};
    if (spec.kind == RegionKind::kFile) return {spec.boxes};
    return {std::string(kFoundRegionNames[static_cast<int>(spec.kind)])};
  };
  visitor.Files("groups", "FILE", source.groups, "A table id,group: bursts that share one answer");
  visitor.Number("frames", "RATE", source.frame_rate, {0.001, 60},
                 "This many frames a second of each video, instead of its shots");
  visitor.group.clear();
}

Option& VisitLabels(std::vector<TableSource>& labels, OptionVisitor& visitor) {
  Option& option = visitor.Files("labels", "LABELS", labels,
                                 "A table id,label, a label vector (IDX, .npy), a folder with a subfolder "
                                 "for each class, or an output folder. May be repeated");
  option.inherited = false;  // They are gathered instead.
  return option;
}

void VisitSeed(std::uint64_t& seed, OptionVisitor& visitor) {
  visitor.Number("seed", "N", seed, {0, 1e19}, "The same seed gives the same result");
}

}  // namespace fewsight
