#include "fewsight/model/detector.h"
#include "fewsight/model/as_features.h"

namespace fewsight {
namespace {

using nlohmann::json;

constexpr Index kAny = ModelArrays::kAny;

std::string Name(std::size_t label, const std::string& array) {
  return fmt::format("class.{}.{}", label, array);
}

SizeRange LoadRange(const json& saved) {
  const SizeRange range{saved.at(0), saved.at(1)};
  if (!(range.min >= 0 && range.max >= range.min)) throw InputError("its sizes are not valid");
  return range;
}

ClassDetector LoadClass(const json& saved, std::size_t label, const Channels& channels,
                        const ModelArrays& arrays) {
  ClassDetector one{.sizes = LoadRange(saved.at("sizes")),
                    .mirrored = saved.at("mirrored"),
                    .confidence = {saved.at("confidence").at(0), saved["confidence"].at(1)},
                    .threshold = saved.at("threshold")};
  for (const json& entry : saved.at("templates")) {
    const std::string name = Name(label, std::to_string(one.templates.size()));
    const WindowShape shape{LoadCount(entry.at("across")), LoadCount(entry.at("down"))};
    if (std::min(shape.cols, shape.rows) <= 2 * kContext || std::max(shape.cols, shape.rows) > 64)
      throw InputError("a template's shape is not valid");
    Template& model = one.templates.emplace_back(
        shape, arrays.GetVector(name + ".weights", shape.Size(channels)), entry.at("bias").get<float>());
    if (arrays.by_name.contains(name + ".regression"))
      model.regression = arrays.Get(name + ".regression", 4, shape.Size(channels) + 1);
  }
  if (!saved.contains("rescorer")) return one;
  const Matrix& examples = arrays.Get(Name(label, "examples"), kAny, kAny);
  one.rescorer = {
      arrays.GetVector(Name(label, "centre"), examples.cols()),
      {saved["rescorer"].at("sharpness"), examples, arrays.Get(Name(label, "readout"), examples.rows(), 1)},
      saved["rescorer"].at("share")};
  if (arrays.by_name.contains(Name(label, "inside")))
    one.rescorer->inside = arrays.GetVector(Name(label, "inside"), 384 + 1);
  return one;
}

}  // namespace

std::string EncodeDetector(const Detector& detector) {
  ModelFile file;
  json& manifest = file.manifest = {{"kind", "detector"},
                                    {"method", detector.channels.curvature ? "paper" : "default"},
                                    {"items", detector.photos},
                                    {"labels", detector.boxes},
                                    {"photo_sides", {detector.photo_sides.min, detector.photo_sides.max}}};
  manifest["features"] = SavePipeline(detector.pipeline, file.arrays);
  if (!detector.channels.palette.empty()) file.arrays.Put("palette", detector.channels.palette);
  for (std::size_t label = 0; label < detector.classes.size(); ++label) {
    const ClassDetector& one = detector.classes[label];
    json entry = {{"sizes", {one.sizes.min, one.sizes.max}},
                  {"mirrored", one.mirrored},
                  {"templates", json::array()},
                  {"confidence", {one.confidence.slope, one.confidence.offset}},
                  {"threshold", one.threshold}};
    for (const Template& model : one.templates) {
      const std::string name = Name(label, std::to_string(entry["templates"].size()));
      entry["templates"].push_back(
          {{"across", model.shape.cols}, {"down", model.shape.rows}, {"bias", model.bias}});
      file.arrays.Put(name + ".weights", model.weights);
      if (!model.regression.empty()) file.arrays.Put(name + ".regression", model.regression);
    }
    if (const std::optional<Rescorer>& rescorer = one.rescorer) {
      entry["rescorer"] = {{"sharpness", rescorer->readout.sharpness}, {"share", rescorer->share}};
      file.arrays.Put(Name(label, "centre"), rescorer->centre);
      file.arrays.Put(Name(label, "examples"), rescorer->readout.centres);
      file.arrays.Put(Name(label, "readout"), rescorer->readout.weights);
      if (!rescorer->inside.empty()) file.arrays.Put(Name(label, "inside"), rescorer->inside);
    }
    manifest["classes"].push_back(one.name);
    manifest["detectors"].push_back(std::move(entry));
  }
  return EncodeModelFile(file);
}

Detector LoadDetector(const ModelFile& file, const Path& path) {
  return ExplainUnusable(path, [&] {
    const json& manifest = file.manifest;
    Detector detector{.channels = {.curvature = manifest.at("method") == "paper"},
                      .photo_sides = LoadRange(manifest.at("photo_sides")),
                      .pipeline = LoadPipeline(manifest.at("features"), file.arrays, kModelsAsFeatures),
                      .photos = LoadCount(manifest.at("items")),
                      .boxes = LoadCount(manifest.at("labels"))};
    if (!detector.channels.curvature) detector.channels.palette = file.arrays.Get("palette", kPaletteRows, 3);
    for (const json& entry : manifest.at("detectors")) {
      const std::size_t label = detector.classes.size();
      detector.classes.emplace_back(LoadClass(entry, label, detector.channels, file.arrays)).name =
          manifest.at("classes").at(label);
    }
    return detector;
  });
}

}  // namespace fewsight
