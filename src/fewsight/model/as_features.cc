#include "fewsight/model/as_features.h"

#include "fewsight/formats/model_file.h"
#include "fewsight/nn/catalogue.h"

#include <nlohmann/json.hpp>

namespace fewsight {
namespace {

class Transfer : public Extractor {
 public:
  explicit Transfer(Model model) : model_(std::move(model)) {
    for (const Logistic& curve : classifier().confidence)
      slope_ += curve.slope / static_cast<float>(model_.classes.size());
  }

  ExtractorInfo info() const override {
    const ExtractorInfo own = model_.input.pipeline->info();
    return {.size = std::ssize(model_.classes), .min_side = own.min_side, .slow = own.slow};
  }
  void Prepare(Progress& progress, bool /*tokens*/) override { model_.input.pipeline->Prepare(progress); }
  std::vector<std::string> Names(Progress& /*progress*/) const override { return model_.classes; }

  // The softmax is as sharp as the model's confidence is in its margin, but never flat.
  void Extract(const Image& image, std::span<float> out, TokenGrid* /*tokens*/) const override {
    Matrix features(1, model_.input.pipeline->size());
    model_.input.pipeline->Extract(image, features.row(0));
    Matrix scores = classifier().Scores(features);
    Softmax(scores, std::max(slope_, 1.0F));
    std::ranges::copy(scores.values(), out.begin());
  }

  nlohmann::json Save(const std::string& prefix, ModelArrays& arrays) const override {
    ModelArrays own;
    nlohmann::json manifest = SaveModel(model_, own);
    for (const auto& [name, array] : own.by_name) arrays.Put(prefix + name, array);
    return manifest;
  }

 private:
  const Classifier& classifier() const { return model_.As<Classifier>(); }

  Model model_;
  float slope_ = 0;
};

std::unique_ptr<Extractor> MakeTransfer(Model model) {
  if (model.kind() != ModelKind::kClassifier)
    throw InputError("A model of {} cannot describe images. Give --features one that classify made.",
                     NameOf(model.kind()));
  if (!model.input.pipeline)
    throw InputError(
        "A model that was learnt on a matrix cannot describe images. Give --features one that was learnt on "
        "images.");
  return std::make_unique<Transfer>(std::move(model));
}

}  // namespace

// The name of a published network means that even if a folder has it too.
const ExtractorKind kModelsAsFeatures = {
    .name = "classifier",
    .claims =
        [](const std::string& name) {
          return Extension(name) == ".fewsight" ||
                 (FindNetwork(name) == nullptr && std::filesystem::exists(Path(name) / "model.fewsight"));
        },
    .create =
        [](ExtractorRequest& request) {
          std::unique_ptr<Extractor> made = MakeTransfer(LoadModel(Path(request.name)));
          request.name = std::filesystem::absolute(request.name);
          return made;
        },
    .load = [](const nlohmann::json& saved,
               const ModelArrays& arrays) { return MakeTransfer(LoadModel(saved, arrays)); }};

}  // namespace fewsight
