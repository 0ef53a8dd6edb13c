#include "fewsight/features/extractor_kinds.h"

#include "fewsight/base/text.h"
#include "fewsight/features/builtin.h"
#include "fewsight/features/classic.h"
#include "fewsight/features/curvature.h"
#include "fewsight/features/faces/face_features.h"
#include "fewsight/features/pretrained.h"
#include "fewsight/features/words/vocabularies.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/nn/catalogue.h"

namespace fewsight {
namespace {

using nlohmann::json;

template <std::unique_ptr<Extractor> (*kMake)(ImageShape)>
constexpr ExtractorKind FixedSize(std::string_view name) {
  return {.name = name,
          .create = [](ExtractorRequest& request) { return kMake(request.shape); },
          .load =
              [](const json& saved, const ModelArrays&) {
                const ImageShape shape{LoadCount(saved.at("width")), LoadCount(saved.at("height")),
                                       LoadCount(saved.at("channels"))};
                if (std::min(shape.width, shape.height) < 1 ||
                    std::max(shape.width, shape.height) > kLargestOwnSide ||
                    (shape.channels != 1 && shape.channels != 3))
                  throw InputError("its features {} are not valid", saved.at("kind").dump());
                return kMake(shape);
              }};
}

std::unique_ptr<Extractor> MakeCurvatureAtAnyShape(ImageShape /*shape*/) { return MakeCurvature(); }

std::unique_ptr<Extractor> CreateFaces(ExtractorRequest& request) {
  const std::size_t colon = request.name.find(':');
  if (colon == std::string::npos) return MakeFaceFeatures();
  request.name.erase(0, colon + 1);
  if (!IsNetwork(request.name)) return nullptr;
  std::unique_ptr<Extractor> network = CreateFaceNetwork(request);
  request.name.insert(0, "faces:");
  return MakeAlignedFaces(std::move(network));
}

std::unique_ptr<Extractor> LoadFaces(const json& saved, const ModelArrays& arrays) {
  return saved.contains("network") ? MakeAlignedFaces(LoadNetwork(saved["network"], arrays))
                                   : MakeFaceFeatures();
}

// They are learnt from a collection, so ChoosePipeline's caller creates them.
std::unique_ptr<Extractor> LoadWords(const json& saved, const ModelArrays& arrays) {
  return MakeWordHistograms(LoadVocabularies(saved.at("words"), "", arrays));
}

// The first that fits is taken. The last is any network, whose kind is its own name.
std::vector<ExtractorKind> Kinds(const ExtractorKind& models) {
  return {FixedSize<MakeSoftGradients>("gradients"),
          FixedSize<MakePatches>("patches"),
          FixedSize<MakePixels>("pixels"),
          FixedSize<MakeHog>("hog"),
          FixedSize<MakeCurvatureAtAnyShape>("curvature"),
          {.name = "faces", .claims = IsFaceFeatures, .create = CreateFaces, .load = LoadFaces},
          {.name = "words", .load = LoadWords},
          models,
          {.claims = IsNetwork, .create = CreateNetwork, .load = LoadNetwork}};
}

}  // namespace

std::unique_ptr<Extractor> CreateExtractor(ExtractorRequest& request, const ExtractorKind& models) {
  const std::string name = request.name;
  for (const ExtractorKind& kind : Kinds(models)) {
    if (kind.create == nullptr || !(kind.claims != nullptr ? kind.claims(name) : Lower(name) == kind.name))
      continue;
    if (std::unique_ptr<Extractor> made = kind.create(request)) return made;
    break;
  }
  throw InputError("--features: there are no features {}. Choose from {}.", Quote(name), ListFeatureNames());
}

std::unique_ptr<Extractor> LoadExtractor(const json& saved, const ModelArrays& arrays,
                                         const ExtractorKind& models) {
  const std::vector<ExtractorKind> kinds = Kinds(models);
  return std::ranges::find(kinds.begin(), kinds.end() - 1, saved.at("kind").get<std::string>(),
                           &ExtractorKind::name)
      ->load(saved, arrays);
}

bool IsFaceFeatures(const std::string& name) {
  return Lower(Trim(name.substr(0, name.find(':')))) == "faces";
}

std::string ListFeatureNames() {
  std::string names;
  for (const NetworkSpec& spec : Catalogue())
    names += fmt::format(fmt::runtime(spec.classes > 0 ? "{0}, {0}:probabilities, " : "{0}, "), spec.name);
  return names +
         "builtin, words, faces, faces:FILE.onnx, pixels, hog, curvature, FILE.onnx, MODEL.fewsight, or a "
         "folder of weights";
}

}  // namespace fewsight
