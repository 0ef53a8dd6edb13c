#include "fewsight/features/feature_pipeline.h"

#include <nlohmann/json.hpp>
#include <set>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/features/builtin.h"
#include "fewsight/formats/array_file.h"
#include "fewsight/formats/digest.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/image/resample.h"
#include "fewsight/math/rows.h"
#include "fewsight/nn/catalogue.h"
#include "fewsight/nn/runtime.h"

namespace fewsight {
namespace {

std::string Prefix(std::size_t extractor) { return fmt::format("features.{}.", extractor); }

void RequireParts(int parts) {
  if (parts != 1 && parts != 6 && parts != 11) throw InputError("--parts takes 6 or 11, not {}.", parts);
}

}  // namespace

bool FeatureOptions::faces() const { return std::ranges::any_of(names, IsFaceFeatures); }

void VisitOptions(FeatureOptions& options, OptionVisitor& visitor) {
  NetworkOptions& network = options.network;
  visitor.group = "Features of images";
  visitor.Text("features", "NAME[,NAME]", options.names,
               fmt::format("{}. Several are joined. By default the first, but builtin for small grey images",
                           ListFeatureNames()));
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

ExtractorInfo FeaturePipeline::info() const {
  if (extractors.size() == 1 && parts == 1) return extractors[0]->info();
  ExtractorInfo all;
  for (const auto& extractor : extractors) {
    const ExtractorInfo one = extractor->info();
    all = {
        .size = all.size + parts * one.size,
        .min_side = std::max(all.min_side, static_cast<int>(one.min_side / kImageParts[parts - 1].box.width)),
        .slow = all.slow || one.slow,
        .faces = all.faces || one.faces};
  }
  return all;
}

void FeaturePipeline::Prepare(Progress& progress, bool tokens) const {
  for (const auto& extractor : extractors) extractor->Prepare(progress, tokens);
}

void FeaturePipeline::Extract(const Image& image, std::span<float> row, TokenGrid* tokens) const {
  for (int part = 0; part < parts; ++part) {
    const Image cut = part == 0 ? Image() : Crop(image, kImageParts[part].box);
    for (const auto& extractor : extractors) {
      const std::span values = row.first(extractor->info().size);
      extractor->Extract(part == 0 ? image : cut, values, tokens);
      if (extractors.size() > 1) Normalise(values);
      row = row.subspan(values.size());
    }
  }
}

std::vector<std::optional<Place>> FeaturePipeline::Places() const {
  std::vector<std::optional<Place>> places;
  for (int part = 0; part < parts; ++part) {
    const Box& box = kImageParts[part].box;
    for (const auto& extractor : extractors) {
      const std::size_t end = places.size() + extractor->info().size;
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
    own.resize(extractor->info().size);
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
  if (info().slow) text += fmt::format("bf16 {} int8 {}", FastPrecisions().bf16, FastPrecisions().int8);
  for (const auto& [array_name, array] : arrays.by_name) text += NpyValues(array);
  return Sha256(text);
}

FeaturePipeline ChoosePipeline(const ImageStats& stats, FeatureOptions& options,
                               const std::function<std::unique_ptr<Extractor>()>& words,
                               const ExtractorKind& models, Progress& progress) {
  RequireParts(options.parts);
  const ImageShape median = stats.median;
  const bool small = std::max(median.width, median.height) <= kLargestOwnSide;
  const ImageShape shape = small ? median : ImageShape{kLargestOwnSide, kLargestOwnSide, median.channels};
  std::vector<std::string>& names = options.names;
  if (names.empty()) names = {small && median.channels == 1 ? "builtin" : std::string(Catalogue()[0].name)};

  FeaturePipeline pipeline{.parts = options.parts, .deep_range = stats.deep_range};
  for (std::string& typed : names) {
    const std::string name(Trim(typed));
    const bool builtin = Lower(name) == "builtin";
    ExtractorRequest request{.name = builtin ? "gradients" : name,
                             .shape = shape,
                             .network = options.network,
                             .progress = progress};
    if (auto chosen = Lower(name) == "words" ? words() : CreateExtractor(request, models))
      pipeline.extractors.push_back(std::move(chosen));
    if (builtin && shape.channels == 3) pipeline.extractors.push_back(MakePatches(shape));
    pipeline.name += std::string(pipeline.name.empty() ? "" : ",") +
                     EscapeBytes((Path(name) / "").parent_path().filename().string());
    if (!builtin) typed = request.name;
  }
  const NetworkOptions& network = options.network;
  if (!pipeline.info().slow && (network.input_size || !network.mean.empty() || !network.deviation.empty())) {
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
                             const ExtractorKind& models) {
  FeaturePipeline pipeline{.name = saved.at("name"), .parts = LoadCount(saved.at("parts"))};
  RequireParts(pipeline.parts);
  if (saved.contains("deep_range")) {
    pipeline.deep_range = {saved["deep_range"].at(0), saved["deep_range"].at(1)};
    if (pipeline.deep_range->white <= pipeline.deep_range->black)
      throw InputError("its range of pixel values is empty");
  }
  for (const nlohmann::json& entry : saved.at("extractors"))
    pipeline.extractors.push_back(
        LoadExtractor(entry, arrays.Below(Prefix(pipeline.extractors.size())), models));
  return pipeline;
}

}  // namespace fewsight
