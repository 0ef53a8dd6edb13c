#include "fewsight/features/feature_pipeline.h"

#include <nlohmann/json.hpp>
#include <set>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/features/builtin.h"
#include "fewsight/features/classic.h"
#include "fewsight/features/curvature.h"
#include "fewsight/features/faces/face_features.h"
#include "fewsight/features/words/vocabularies.h"
#include "fewsight/formats/array_file.h"
#include "fewsight/formats/digest.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/image/resample.h"
#include "fewsight/math/rows.h"
#include "fewsight/nn/runtime.h"

namespace fewsight {
namespace {

constexpr int kLargestSide = 64;  // For our own features, larger images are shrunk to a square of this side.

bool IsSmall(ImageShape shape) { return std::max(shape.width, shape.height) <= kLargestSide; }

// Null if `kind` is none of our own features.
std::unique_ptr<Extractor> MakeOwn(const std::string& kind, ImageShape shape) {
  if (kind == "gradients") return MakeSoftGradients(shape);
  if (kind == "patches") return MakePatches(shape);
  if (kind == "curvature") return MakeCurvature();
  if (kind == "pixels") return MakePixels(shape);
  return kind == "hog" ? MakeHog(shape) : nullptr;
}

std::unique_ptr<Extractor> Choose(const std::string& name, ImageShape shape, const NetworkOptions& options,
                                  const ModelOpener& models, Progress& progress) {
  if (auto own = MakeOwn(Lower(name), shape)) return own;
  if (Lower(name) == "faces") return MakeFaceFeatures();
  if (Lower(name).starts_with("faces:")) {
    NetworkOptions of_faces = options;
    if (Extension(name) == ".onnx" && options.mean.empty() && options.deviation.empty())
      of_faces.mean = of_faces.deviation = {0.5F};
    if (!options.input_size) of_faces.input_size = 112;
    if (auto network = ChooseNetwork(name.substr(6), of_faces, progress))
      return MakeAlignedFaces(std::move(network));
  }
  if (Extension(name) == ".fewsight" ||
      (!IsPublishedNetwork(name) && std::filesystem::exists(Path(name) / "model.fewsight")))
    return models.open(name);
  if (auto network = ChooseNetwork(name, options, progress)) return network;
  throw InputError(
      "--features: there are no features {}. Choose from dinov2-small, resnet-50, builtin, words, faces, "
      "pixels, "
      "hog, curvature, "
      "FILE.onnx and MODEL.fewsight.",
      Quote(name));
}

std::string WithFullPath(const std::string& name) {
  if (Lower(name).starts_with("faces:")) return name.substr(0, 6) + WithFullPath(name.substr(6));
  const std::string base = name.substr(0, name.rfind(':'));
  const bool own = Lower(name) == "faces" || Lower(name) == "builtin" || Lower(name) == "words" ||
                   MakeOwn(Lower(name), {8, 8, 3});
  return own || IsPublishedNetwork(base) ? name : std::filesystem::absolute(name).string();
}

std::string Prefix(std::size_t extractor) { return fmt::format("features.{}.", extractor); }

void RequireParts(int parts) {
  if (parts != 1 && parts != 6 && parts != 11) throw InputError("--parts takes 6 or 11, not {}.", parts);
}

}  // namespace

bool FeatureOptions::faces() const {
  return std::ranges::any_of(
      names, [](const std::string& name) { return Lower(Trim(name.substr(0, name.find(':')))) == "faces"; });
}

void VisitOptions(FeatureOptions& options, OptionVisitor& visitor) {
  NetworkOptions& network = options.network;
  visitor.group = "Features of images";
  visitor.Text("features", "NAME[,NAME]", options.names,
               "dinov2-small (the default, but for small grey images), builtin, resnet-50, "
               "resnet-50:probabilities, words, faces, faces:FILE.onnx, pixels, hog, curvature, FILE.onnx, "
               "MODEL.fewsight, or a folder of weights. Several are joined");
  const std::size_t first = visitor.options.size();
  visitor.Number("parts", "6|11", options.parts, {1, 11}, "Also describe the centre and the corners");
  visitor.Number("input-size", "PIXELS", network.input_size, {14, 2048}, "The side of a network's input");
  visitor.Number("mean", "R,G,B", network.mean, {-1e3, 1e3},
                 "For an ONNX file, on pixels from 0 to 1; by default ImageNet's");
  visitor.Number("std", "R,G,B", network.deviation, {1e-6, 1e3}, "Likewise");
  visitor.Flag("float32", network.float32,
               "Run networks in full precision, also where the CPU has faster ones");
  for (Option& option : std::span(visitor.options).subspan(first)) option.follows = "features";
  visitor.group.clear();
}

Index FeaturePipeline::size() const {
  Index total = 0;
  for (const auto& extractor : extractors) total += parts * extractor->size();
  return total;
}

int FeaturePipeline::min_side() const {
  int side = 0;
  for (const auto& extractor : extractors) side = std::max(side, extractor->min_side());
  return static_cast<int>(side / kImageParts[parts - 1].box.width);
}

bool FeaturePipeline::slow() const { return std::ranges::any_of(extractors, &Extractor::slow); }

void FeaturePipeline::Prepare(Progress& progress) const {
  for (const auto& extractor : extractors) extractor->Prepare(progress);
}

void FeaturePipeline::Describe(const Image& image, std::span<float> out) const {
  for (int part = 0; part < parts; ++part) {
    const Image cut = part == 0 ? Image() : Crop(image, kImageParts[part].box);
    for (const auto& extractor : extractors) {
      const std::span values = out.first(extractor->size());
      extractor->Describe(part == 0 ? image : cut, values);
      if (extractors.size() > 1) Normalise(values);
      out = out.subspan(values.size());
    }
  }
}

std::shared_ptr<Extractor> FeaturePipeline::Patches() const {
  return extractors.size() == 1 && parts == 1 ? extractors[0]->WithPatches() : nullptr;
}

std::vector<std::optional<Place>> FeaturePipeline::Places() const {
  std::vector<std::optional<Place>> places;
  for (int part = 0; part < parts; ++part) {
    const Box& box = kImageParts[part].box;
    for (const auto& extractor : extractors) {
      const std::size_t end = places.size() + extractor->size();
      for (const Place& place : extractor->Places()) {
        places.emplace_back(Place{static_cast<float>(box.x + box.width * place.x),
                                  static_cast<float>(box.y + box.height * place.y),
                                  static_cast<float>(box.width * place.size), place.edge});
      }
      places.resize(end);
    }
  }
  return places;
}

std::vector<std::string> FeaturePipeline::Names(Progress& progress) const {
  std::vector<std::string> of_part;
  for (const auto& extractor : extractors) {
    std::vector<std::string> own = extractor->Names(progress);
    own.resize(extractor->size());
    of_part.insert(of_part.end(), own.begin(), own.end());
  }
  if (std::ranges::all_of(of_part, &std::string::empty)) return {};
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (int part = 0; part < parts; ++part) {
    for (const std::string& own : of_part) {
      std::string full = fmt::format("{}: {}", kImageParts[part].name, own);
      if (own.empty()) {
        full = std::to_string(names.size());
      } else if (parts == 1 && !ParseCount(own)) {
        full = own;
      }
      names.push_back(taken.insert(full).second ? full : fmt::format("{} ({})", full, names.size()));
    }
  }
  return names;
}

std::string FeaturePipeline::Fingerprint() const {
  ModelArrays arrays;
  nlohmann::json saved = SavePipeline(*this, arrays);
  saved.erase("name");
  std::string text = saved.dump();
  if (slow()) text += fmt::format("bf16 {} int8 {}", FastPrecisions().bf16, FastPrecisions().int8);
  for (const auto& [array_name, array] : arrays.by_name) text += NpyValues(array);
  return Sha256(text);
}

FeaturePipeline ChoosePipeline(const ImageStats& stats, FeatureOptions& options,
                               const std::function<std::unique_ptr<Extractor>()>& words,
                               const ModelOpener& models, Progress& progress) {
  RequireParts(options.parts);
  const ImageShape median = stats.median;
  const ImageShape shape = IsSmall(median) ? median : ImageShape{kLargestSide, kLargestSide, median.channels};
  std::vector<std::string>& names = options.names;
  if (names.empty()) names = {IsSmall(median) && median.channels == 1 ? "builtin" : "dinov2-small"};

  FeaturePipeline pipeline{.parts = options.parts, .deep_range = stats.deep_range};
  for (std::string& typed : names) {
    const std::string name(Trim(typed));
    const bool builtin = Lower(name) == "builtin";
    if (auto chosen = Lower(name) == "words"
                          ? words()
                          : Choose(builtin ? "gradients" : name, shape, options.network, models, progress))
      pipeline.extractors.push_back(std::move(chosen));
    if (builtin && shape.channels == 3) pipeline.extractors.push_back(MakePatches(shape));
    pipeline.name += std::string(pipeline.name.empty() ? "" : ",") +
                     EscapeBytes((Path(name) / "").parent_path().filename().string());
    typed = WithFullPath(name);
  }
  const NetworkOptions& network = options.network;
  if (!pipeline.slow() && (network.input_size || !network.mean.empty() || !network.deviation.empty())) {
    throw InputError(
        "--input-size, --mean and --std are for networks, and the features are {}. Leave them out.",
        pipeline.name);
  }
  return pipeline;
}

nlohmann::json SavePipeline(const FeaturePipeline& pipeline, ModelArrays& arrays) {
  nlohmann::json saved = {
      {"name", pipeline.name}, {"parts", pipeline.parts}, {"extractors", nlohmann::json::array()}};
  if (pipeline.deep_range) saved["deep_range"] = {pipeline.deep_range->black, pipeline.deep_range->white};
  for (std::size_t i = 0; i < pipeline.extractors.size(); ++i)
    saved["extractors"].push_back(pipeline.extractors[i]->Save(Prefix(i), arrays));
  return saved;
}

FeaturePipeline LoadPipeline(const nlohmann::json& saved, const ModelArrays& arrays,
                             const ModelOpener& models) {
  FeaturePipeline pipeline{.name = saved.at("name"), .parts = LoadCount(saved.at("parts"))};
  RequireParts(pipeline.parts);
  if (saved.contains("deep_range")) {
    pipeline.deep_range = {saved["deep_range"].at(0), saved["deep_range"].at(1)};
    if (pipeline.deep_range->white <= pipeline.deep_range->black)
      throw InputError("its range of pixel values is empty");
  }
  for (const nlohmann::json& entry : saved.at("extractors")) {
    if (entry.at("kind") == "classifier") {
      pipeline.extractors.push_back(models.load(entry, arrays.Below(Prefix(pipeline.extractors.size()))));
    } else if (entry["kind"] == "words") {
      pipeline.extractors.push_back(MakeWordHistograms(
          LoadVocabularies(entry.at("words"), Prefix(pipeline.extractors.size()), arrays)));
    } else if (entry["kind"] == "faces") {
      pipeline.extractors.push_back(
          entry.contains("network") ? MakeAlignedFaces(LoadNetwork(entry["network"])) : MakeFaceFeatures());
    } else if (entry.contains("sha256")) {
      pipeline.extractors.push_back(LoadNetwork(entry));
    } else {
      const ImageShape shape{LoadCount(entry.at("width")), LoadCount(entry.at("height")),
                             LoadCount(entry.at("channels"))};
      const bool valid = std::min(shape.width, shape.height) >= 1 && IsSmall(shape) &&
                         (shape.channels == 1 || shape.channels == 3);
      pipeline.extractors.push_back(valid ? MakeOwn(entry["kind"], shape) : nullptr);
      if (!pipeline.extractors.back())
        throw InputError("its features {} are unknown or not valid", Quote(entry["kind"].dump()));
    }
  }
  return pipeline;
}

}  // namespace fewsight
