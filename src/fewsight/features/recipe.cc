#include "fewsight/features/recipe.h"

#include <fmt/format.h>

#include <mutex>
#include <nlohmann/json.hpp>

#include "fewsight/base/error.h"
#include "fewsight/features/builtin.h"
#include "fewsight/features/classic.h"
#include "fewsight/io/text.h"
#include "fewsight/math/resample.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr int kLargestSide = 64;  // Larger images are shrunk to a square of this side.

ImageShape WorkingShape(ImageShape median) {
  return std::max(median.width, median.height) <= kLargestSide
             ? median
             : ImageShape{kLargestSide, kLargestSide, median.channels};
}

Recipe::Part MakePart(const std::string& kind, ImageShape shape) {
  if (kind == "gradients") return {kind, MakeSoftGradients(shape)};
  if (kind == "patches") return {kind, MakePatches(shape)};
  if (kind == "pixels") return {kind, MakePixels(shape)};
  if (kind == "hog") return {kind, MakeHog(shape)};
  throw InputError("--features: there are no features {}. Choose from builtin, pixels and hog.", Quote(kind));
}

}  // namespace

Index Recipe::size() const {
  Index total = 0;
  for (const Part& part : parts) total += part.extractor->size();
  return total;
}

std::vector<std::optional<Place>> Recipe::Places() const {
  std::vector<std::optional<Place>> places;
  for (const Part& part : parts) {
    const Index start = std::ssize(places);
    places.resize(start + part.extractor->size());
    std::ranges::copy(part.extractor->Places(), places.begin() + start);
  }
  return places;
}

void Recipe::Describe(const ImageSet& images, Index item, std::span<float> out) const {
  int side = 0;
  for (const Part& part : parts)
    side = std::max({side, part.extractor->input().width, part.extractor->input().height});
  const Image image = images.Decode(item, {2 * side, deep_range});
  for (const Part& part : parts) {
    const Extractor& extractor = *part.extractor;
    const std::span values = out.first(extractor.size());
    if (image.shape == extractor.input()) {
      extractor.Describe(image, values);
    } else {
      extractor.Describe(Resample(image, extractor.input()), values);
    }
    if (parts.size() > 1) Normalise(values);
    out = out.subspan(values.size());
  }
}

Recipe ChooseRecipe(const ImageSet& images, const FeatureOptions& options, Progress& progress) {
  const ImageSurvey survey = SurveyImages(images, progress);
  const ImageShape shape = WorkingShape(survey.median);
  const std::vector<std::string> names =
      options.names.empty() ? std::vector<std::string>{"builtin"} : options.names;
  Recipe recipe{.name = fmt::to_string(fmt::join(names, ",")), .deep_range = survey.deep_range};
  for (const std::string& typed : names) {
    const std::string name = Lower(Trim(typed));
    recipe.parts.push_back(MakePart(name == "builtin" ? "gradients" : name, shape));
    if (name == "builtin" && shape.channels == 3) recipe.parts.push_back(MakePart("patches", shape));
  }
  return recipe;
}

nlohmann::json SaveRecipe(const Recipe& recipe) {
  nlohmann::json saved = {{"name", recipe.name}};
  if (recipe.deep_range) saved["deep_range"] = {recipe.deep_range->black, recipe.deep_range->white};
  for (const Recipe::Part& part : recipe.parts) {
    const auto [width, height, channels] = part.extractor->input();
    saved["parts"].push_back(
        {{"kind", part.kind}, {"width", width}, {"height", height}, {"channels", channels}});
  }
  return saved;
}

Recipe LoadRecipe(const nlohmann::json& saved) {
  Recipe recipe{.name = saved.at("name")};
  if (saved.contains("deep_range")) {
    recipe.deep_range = {saved["deep_range"].at(0), saved["deep_range"].at(1)};
    if (recipe.deep_range->white <= recipe.deep_range->black)
      throw InputError("its range of pixel values is empty");
  }
  for (const nlohmann::json& entry : saved.at("parts")) {
    const ImageShape shape{entry.at("width"), entry.at("height"), entry.at("channels")};
    if (std::min(shape.width, shape.height) < 1 || shape != WorkingShape(shape) ||
        (shape.channels != 1 && shape.channels != 3)) {
      throw InputError("its image size is not valid");
    }
    recipe.parts.push_back(MakePart(entry.at("kind"), shape));
  }
  return recipe;
}

Descriptions DescribeAll(const Recipe& recipe, const ImageSet& images, Progress& progress) {
  RequireMemory(4.0 * static_cast<double>(images.size()) * static_cast<double>(recipe.size()),
                fmt::format("Describing {} images by {} numbers each", images.size(), recipe.size()));
  Descriptions described{.values = Matrix::Uninitialised(images.size(), recipe.size())};
  std::mutex mutex;
  progress.Begin("Describing images", images.size());
  ParallelFor(images.size(), images.file(0) != nullptr ? 1 : 64, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const std::span row = described.values.row(i);
      if (const auto reason = ReasonForFailure([&] { recipe.Describe(images, i, row); })) {
        std::ranges::fill(row, 0);
        const std::lock_guard lock(mutex);
        described.failures.emplace(i, *reason);
      }
    }
    progress.Advance(end - begin);
  });
  return described;
}

}  // namespace fewsight
