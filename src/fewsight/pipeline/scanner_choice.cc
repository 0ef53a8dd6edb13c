#include "fewsight/pipeline/scanner_choice.h"

#include "fewsight/base/text.h"
#include "fewsight/nn/weights_locator.h"

namespace fewsight {
namespace {

constexpr const char* kHogPipeline = "own";  // As models name it.

const NetworkSpec* DefaultNetwork(Progress& progress) {
  const NetworkSpec& spec = Catalogue()[0];
  try {
    WeightsLocator::Obtain(spec.weights, progress);
    return &spec;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kInterrupted) throw;
    progress.Note(
        fmt::format("{0} could not be downloaded, so detect goes on with --features hog, which finds far "
                    "fewer objects in "
                    "cluttered photos. --features {0} says why.",
                    spec.name));
    return nullptr;
  }
}

// A folder's name becomes its full path.
const NetworkSpec* NamedNetwork(std::vector<std::string>& names, Method method) {
  const std::string name(Trim(names[0]));
  if (names.size() == 1 && (Lower(name) == "hog" || Lower(name) == "builtin")) return nullptr;
  if (method == Method::kPaper)
    throw InputError("--features {}: --method paper has its own features. Leave out one of the two.", name);
  const NetworkSpec* spec = FindNetwork(name);
  if (spec == nullptr && std::filesystem::is_directory(name))
    spec = &WeightsLocator::RememberFolder(names[0] = std::filesystem::absolute(name));
  if (names.size() > 1 || spec == nullptr || !Backbone::CanBe(*spec))
    throw InputError("--features {}{}: detect takes {}, a folder with its weights, or its own features, hog.",
                     name, names.size() > 1 ? ",..." : "", Catalogue()[0].name);
  return spec;
}

}  // namespace

const NetworkSpec* ChooseDetectorNetwork(Method method, Items& items, Progress& progress) {
  FeatureOptions& features = items.chosen;
  const NetworkSpec* spec = nullptr;
  if (features.ready != nullptr) {  // An earlier model's, whose folder of weights may have moved.
    if (const std::string& name = features.ready->name; name != kHogPipeline)
      spec = FindNetwork(name) != nullptr ? FindNetwork(name) : Catalogue().data();
  } else if (!features.names.empty()) {
    spec = NamedNetwork(features.names, method);
  } else if (method != Method::kPaper) {
    spec = DefaultNetwork(progress);
  }
  if (spec == nullptr || features.names.empty())
    features.names = {std::string(spec != nullptr ? spec->name : "hog")};
  items.pipeline = {
      .name = std::string(spec != nullptr ? spec->name : kHogPipeline),
      .deep_range = features.ready != nullptr
                        ? features.ready->deep_range
                        : MeasureImages(items.collection.images, *items.cache, progress).deep_range};
  return spec;
}

}  // namespace fewsight
