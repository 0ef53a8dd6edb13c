// A detector as a Model. docs/formats.md names its arrays.

#include "fewsight/formats/model_file.h"
#include "fewsight/model/kinds.h"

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

HogClass LoadClass(const json& saved, std::size_t label, const HogScanner& scanner,
                   const ModelArrays& arrays) {
  HogClass one{.sizes = LoadRange(saved.at("sizes")), .mirrored = saved.at("mirrored")};
  for (const json& entry : saved.at("templates")) {
    const std::string name = Name(label, std::to_string(one.templates.size()));
    const WindowShape shape{LoadCount(entry.at("across")), LoadCount(entry.at("down"))};
    if (std::min(shape.cols, shape.rows) <= 2 * kContext || std::max(shape.cols, shape.rows) > 64)
      throw InputError("a template's shape is not valid");
    Template& model =
        one.templates.emplace_back(shape, arrays.GetVector(name + ".weights", shape.Size(scanner.channels)),
                                   entry.at("bias").get<float>());
    if (arrays.by_name.contains(name + ".regression"))
      model.regression = arrays.Get(name + ".regression", 4, shape.Size(scanner.channels) + 1);
  }
  if (!saved.contains("rescorer")) return one;
  const Matrix& examples = arrays.Get(Name(label, "examples"), kAny, kAny);
  one.rescorer = {
      arrays.GetVector(Name(label, "centre"), examples.cols()),
      {saved["rescorer"].at("sharpness"), examples, arrays.Get(Name(label, "readout"), examples.rows(), 1)},
      saved["rescorer"].at("share")};
  if (arrays.by_name.contains(Name(label, "inside")))
    one.rescorer->inside = arrays.GetVector(Name(label, "inside"), scanner.network.info().token_width + 1);
  return one;
}

void SaveScanner(const HogScanner& scanner, json& manifest, ModelArrays& arrays) {
  manifest["photo_sides"] = {scanner.photo_sides.min, scanner.photo_sides.max};
  if (!scanner.channels.palette.empty()) arrays.Put("palette", scanner.channels.palette);
  for (std::size_t label = 0; label < scanner.classes.size(); ++label) {
    const HogClass& one = scanner.classes[label];
    json entry = {
        {"sizes", {one.sizes.min, one.sizes.max}}, {"mirrored", one.mirrored}, {"templates", json::array()}};
    for (const Template& model : one.templates) {
      const std::string name = Name(label, std::to_string(entry["templates"].size()));
      entry["templates"].push_back(
          {{"across", model.shape.cols}, {"down", model.shape.rows}, {"bias", model.bias}});
      arrays.Put(name + ".weights", model.weights);
      if (!model.regression.empty()) arrays.Put(name + ".regression", model.regression);
    }
    if (const std::optional<Rescorer>& rescorer = one.rescorer) {
      entry["rescorer"] = {{"sharpness", rescorer->readout.sharpness}, {"share", rescorer->share}};
      arrays.Put(Name(label, "centre"), rescorer->centre);
      arrays.Put(Name(label, "examples"), rescorer->readout.centres);
      arrays.Put(Name(label, "readout"), rescorer->readout.weights);
      if (!rescorer->inside.empty()) arrays.Put(Name(label, "inside"), rescorer->inside);
    }
    manifest["detectors"].push_back(std::move(entry));
  }
}

HogScanner LoadHog(const Model& model, const json& manifest, const ModelArrays& arrays) {
  HogScanner scanner{.method = model.method,
                     .channels = {.curvature = model.method == Method::kPaper},
                     .photo_sides = LoadRange(manifest.at("photo_sides")),
                     .network = model.input.pipeline.value()};
  if (model.method == Method::kDefault) scanner.channels.palette = arrays.Get("palette", kPaletteRows, 3);
  for (std::size_t label = 0; label < model.classes.size(); ++label)
    scanner.classes.push_back(LoadClass(manifest.at("detectors").at(label), label, scanner, arrays));
  return scanner;
}

std::string Name(std::size_t head, int part, const char* array) {
  return fmt::format("head.{}.{}.{}", head, Head::kNames[part], array);
}

void SaveScanner(const DenseScanner& scanner, json& manifest, ModelArrays& arrays) {
  const NetworkSpec& spec = scanner.backbone->spec();
  manifest["format"] = 2;
  manifest["dense"] = {{"network", spec.name},
                       {"sha256", spec.weights.sha256},
                       {"float32", scanner.backbone->float32()},
                       {"side", scanner.resolution.side},
                       {"zoom", scanner.resolution.zoom},
                       {"heads", scanner.heads.size()}};
  arrays.Put("centre", scanner.scaling.centre);
  arrays.Put("factor", scanner.scaling.factor);
  for (std::size_t head = 0; head < scanner.heads.size(); ++head) {
    for (int part = 0; const auto& [weights, bias] : scanner.heads[head].layers) {
      arrays.Put(Name(head, part, "weights"), weights);
      arrays.Put(Name(head, part++, "bias"), bias);
    }
  }
}

DenseScanner LoadDense(const Model& model, const json& saved, const ModelArrays& arrays) {
  constexpr int kLeastSide = 8;  // Tiles must be larger than their overlap.
  constexpr int kLargestSide = 64;
  constexpr int kLargestZoom = 16;
  constexpr Index kLargestWidth = 512;
  const NetworkSpec* const spec = FindNetwork(saved.at("network").get<std::string>());
  if (spec == nullptr || !Backbone::CanBe(*spec) || saved.at("sha256") != spec->weights.sha256)
    throw InputError("its network {} is unknown", saved["network"].dump());
  DenseScanner scanner{.backbone = std::make_shared<Backbone>(*spec, saved.at("float32").get<bool>()),
                       .resolution = {LoadCount(saved.at("side")), LoadCount(saved.at("zoom"))}};
  const auto [side, zoom] = scanner.resolution;
  if (side < kLeastSide || side > kLargestSide || zoom < 1 || zoom > kLargestZoom)
    throw InputError("its side {} or its zoom {} is not valid", side, zoom);
  const HeadShape shape{.token_width = scanner.backbone->token_width(),
                        .width = arrays.Get(Name(0, Head::kProject, "bias"), 1, kAny).cols(),
                        .cell_width = arrays.Get(Name(0, Head::kMix, "bias"), 1, kAny).cols(),
                        .classes = std::ssize(model.classes)};
  const int heads = LoadCount(saved.at("heads"));
  if (std::min<Index>({heads, shape.width, shape.cell_width, shape.classes}) < 1 ||
      std::max(shape.width, shape.cell_width) > kLargestWidth || !model.input.pipeline)
    throw InputError("its heads are not valid");
  scanner.scaling = {arrays.GetVector("centre", shape.token_width),
                     arrays.GetVector("factor", shape.token_width)};
  for (int head = 0; head < heads; ++head) {
    for (int part = 0; auto& [weights, bias] : scanner.heads.emplace_back(shape).layers) {
      weights = arrays.Get(Name(head, part, "weights"), weights.rows(), weights.cols());
      bias = arrays.Get(Name(head, part++, "bias"), 1, bias.cols());
    }
  }
  return scanner;
}

}  // namespace

void Save(const Detector& detector, json& manifest, ModelArrays& arrays) {
  std::visit([&](const auto& scanner) { SaveScanner(scanner, manifest, arrays); }, detector.scanner);
  for (std::size_t label = 0; const auto& [confidence, threshold] : detector.classes)
    manifest["detectors"][label++].update(
        {{"confidence", {confidence.slope, confidence.offset}}, {"threshold", threshold}});
}

Predictor LoadDetector(const Model& model, const json& manifest, const ModelArrays& arrays) {
  Detector detector;
  if (manifest.contains("dense")) {
    detector.scanner = LoadDense(model, manifest["dense"], arrays);
  } else {
    detector.scanner = LoadHog(model, manifest, arrays);
  }
  for (std::size_t label = 0; label < model.classes.size(); ++label) {
    const json& entry = manifest.at("detectors").at(label);
    detector.classes.push_back({.confidence = {entry.at("confidence").at(0), entry["confidence"].at(1)},
                                .threshold = entry.at("threshold")});
  }
  return detector;
}

Findings Predict(const Detector& detector, const Query& query, Progress& progress) {
  Findings findings;
  for (const Detection& one : detector.Detect(*query.photo, query.cache, progress)) {
    if (one.confidence >= query.min_confidence.value_or(detector.classes[one.label].threshold))
      findings.push_back({.label = one.label, .confidence = one.confidence, .box = one.box});
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::confidence);
  return findings;
}

Matrix Scores(const Detector& /*detector*/, const AnyMatrix& /*rows*/, Progress& /*progress*/) {
  throw InputError("A detector needs images.");
}

void AddInfo(const Detector& detector, const Model& model, nlohmann::ordered_json& info) {
  for (std::size_t label = 0; label < model.classes.size(); ++label)
    info["thresholds"][model.classes[label]] = detector.classes[label].threshold;
}

}  // namespace fewsight
