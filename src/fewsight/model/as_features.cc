#include "fewsight/model/as_features.h"

#include "fewsight/formats/model_file.h"

#include <nlohmann/json.hpp>

namespace fewsight {
namespace {

class Transfer : public Extractor {
 public:
  explicit Transfer(Model model) : model_(std::move(model)) {
    for (const Logistic& curve : classifier().confidence)
      slope_ += curve.slope / static_cast<float>(model_.classes.size());
  }

  Index size() const override { return std::ssize(model_.classes); }
  int min_side() const override { return model_.input.pipeline->min_side(); }
  bool slow() const override { return model_.input.pipeline->slow(); }
  void Prepare(Progress& progress) override { model_.input.pipeline->Prepare(progress); }
  std::vector<std::string> Names(Progress& /*progress*/) const override { return model_.classes; }

  // The softmax is as sharp as the model's confidence is in its margin, but never flat.
  void Describe(const Image& image, std::span<float> out) const override {
    Matrix features(1, model_.input.pipeline->size());
    model_.input.pipeline->Describe(image, features.row(0));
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

const ModelOpener kModelsAsFeatures = {[](const Path& path) { return MakeTransfer(LoadModel(path)); },
                                       [](const nlohmann::json& saved, const ModelArrays& arrays) {
                                         return MakeTransfer(LoadModel(saved, arrays));
                                       }};

}  // namespace fewsight
