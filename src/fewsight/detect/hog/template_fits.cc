// The half of TemplateTrainer that fits.
#include <cmath>

#include "fewsight/detect/hog/parameters.h"
#include "fewsight/detect/hog/template_trainer.h"
#include "fewsight/learn/selection/embedded.h"
#include "fewsight/math/ridge.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

std::vector<Index> RowsOutside(std::span<const int> photos, std::optional<int> fold) {
  std::vector<Index> rows = CountUpTo(std::ssize(photos));
  std::erase_if(rows, [&](Index row) { return FoldOf(photos[row]) == fold; });
  return rows;
}

std::vector<Index> WithSign(std::span<const Index> rows, std::span<const float> signs, float sign) {
  std::vector<Index> some;
  std::ranges::copy_if(rows, std::back_inserter(some), [&](Index row) { return signs[row] == sign; });
  return some;
}

}  // namespace

Template TemplateTrainer::Svm(std::span<const Index> rows, int copies, const Progress& progress) const {
  const bool paper = method_ == Method::kPaper;  // It has no discriminant to lean on.
  const SvmOptions options{
      .cost = paper ? kFit.paper_svm_cost : kFit.svm_cost,
      .positive_weight = (paper ? kFit.paper_positive_weight : 1.0F) / std::sqrt(static_cast<float>(copies)),
      .squared = true,
      .tolerance = 0.1F,
      .max_epochs = 100};
  LinearSvm svm = FitLinearSvm(windows_, rows, signs_, options, progress);
  return {model_.shape, std::move(svm.weights), svm.intercept};
}

// Whitened by the negatives alone. Their mean scores -1, and the positives' 1.
Template TemplateTrainer::Discriminant(std::span<const Index> rows) const {
  const std::vector<Index> negatives = WithSign(rows, signs_, -1);
  const std::vector<float> background = windows_.Mean(negatives);
  std::vector<float> difference = windows_.Mean(WithSign(rows, signs_, 1));
  Axpy(-1, background, difference);
  Matrix direction(AsRow(difference));
  SolveRidge(windows_.dense, negatives, background, kFit.lda_ridge * static_cast<float>(negatives.size()),
             /*steps=*/10, direction);
  Scale(direction, 2 / std::max(Dot(direction.row(0), difference), 1e-20F));
  return {model_.shape,
          {direction.values().begin(), direction.values().end()},
          -1 - Dot(direction.row(0), background)};
}

// Mirroring turns a change of x round and keeps the others, so it is the same to fit both ways round, or to
// average the weights with their mirror images.
Matrix TemplateTrainer::Regression(std::span<const Index> rows) const {
  if (rows.size() < 4) return {};
  const Index width = near_misses_.cols();
  std::vector<float> mean(width);
  std::vector<float> usual(4);
  for (const Index row : rows) {
    Axpy(1 / static_cast<float>(rows.size()), near_misses_.row(row), mean);
    Axpy(1 / static_cast<float>(rows.size()), changes_.row(row), usual);
  }
  Matrix fit(4, width + 1);
  for (const Index row : rows) {
    for (Index k = 0; k < 4; ++k)
      Axpy(changes_(row, k) - usual[k], near_misses_.row(row), fit.row(k).first(width));
  }
  SolveRidge(near_misses_, rows, mean, kFit.regression_ridge, /*steps=*/15, fit.Cols(0, width));
  for (Index k = 0; k < 4; ++k) {
    const std::span weights = fit.row(k);
    weights.back() = usual[k] - Dot(mean, weights);
    if (mirror_.empty()) continue;
    const std::vector<float> own(weights.begin(), weights.end());
    for (Index j = 0; j <= width; ++j)
      weights[j] = (own[j] + (k == 0 ? -1.0F : 1.0F) * own[j < width ? mirror_[j] : j]) / 2;
  }
  return fit;
}

void TemplateTrainer::FitQuickly() { model_ = Discriminant(CountUpTo(windows_.rows())); }

void TemplateTrainer::FitSvm(int copies, const Progress& progress) {
  model_ = Svm(CountUpTo(windows_.rows()), copies, progress);
}

void TemplateTrainer::SelectFeatures(std::uint64_t seed, const Progress& progress) {
  if (std::ranges::count(signs_, 1) == 0 || std::ranges::count(signs_, -1) == 0) return;
  std::vector<float> kept =
      WeighFeatures(RelativeSvm(windows_), CountUpTo(windows_.rows()), signs_,
                    {.repeats = 2, .steps = 40, .groups = photos_, .seed = seed}, progress)
          .theta;
  // Most windows are easy negatives, which confirm nothing, so the bar is lower than for a table.
  for (float& theta : kept) theta = theta >= kFit.min_selected ? 1 : 0;
  if (Sum(kept) > 0) KeepOnly(std::move(kept));
}

void TemplateTrainer::UseOnly(bool curvature, bool self_similarity) {
  std::vector<float> kept(model_.weights.size(), self_similarity ? 1 : 0);
  for (Index j = 0; j < model_.shape.CellValues(channels_); ++j)
    kept[j] = curvature || j / model_.shape.cols % channels_.count() < kGradientChannels ? 1 : 0;
  KeepOnly(std::move(kept));
}

void TemplateTrainer::KeepOnly(std::vector<float> kept) {
  kept_ = std::move(kept);
  ScaleColumns(windows_.dense, kept_);
}

// By default the SVM is averaged with the discriminant, which is steadier where boxes are few.
std::optional<Template> TemplateTrainer::Finish(std::optional<int> without_fold, int copies,
                                                const Progress& progress) const {
  const std::vector<Index> rows = RowsOutside(photos_, without_fold);
  const std::vector<Index> positives = WithSign(rows, signs_, 1);
  if (positives.empty() || positives.size() == rows.size()) return std::nullopt;
  Template model = Svm(rows, copies, progress);
  if (method_ == Method::kPaper) return model;
  const std::vector<float> object = windows_.Mean(positives);
  const float at_object = Dot(model.weights, object) + model.bias;
  const float lead = at_object - model.bias - Dot(model.weights, windows_.Mean(WithSign(rows, signs_, -1)));
  const Template steady = Discriminant(rows);
  for (std::size_t j = 0; j < object.size(); ++j)
    model.weights[j] = (model.weights[j] + lead / 2 * steady.weights[j]) / 2;
  model.bias = at_object - Dot(model.weights, object);
  model.regression = Regression(RowsOutside(near_photos_, without_fold));
  return model;
}

}  // namespace fewsight
