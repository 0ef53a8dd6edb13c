// The half of TemplateTrainer that gathers windows.
#include <cmath>

#include "fewsight/detect/hog/parameters.h"
#include "fewsight/detect/hog/template_trainer.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr Index kUsualWindows = 6000;

}  // namespace

TemplateTrainer::TemplateTrainer(Method method, const Channels& channels, int label, WindowShape shape,
                                 SizeRange sizes)
    : method_(method),
      channels_(channels),
      label_(label),
      sizes_(sizes),
      model_{shape, std::vector<float>(shape.Size(channels))} {}

bool TemplateTrainer::IsBackground(const Box& box, const AnnotatedImage& truth) const {
  return std::ranges::none_of(truth.boxes, [&](const GroundTruthBox& other) {
    return other.IsOf(label_) && other.IoU(box) >= kMining.background_iou;
  });
}

void TemplateTrainer::Take(const Pyramid& pyramid, Window window, WindowSamples& out) const {
  out.values.resize(out.values.size() + model_.weights.size());
  pyramid.Read(window, model_.shape, std::span(out.values).last(model_.weights.size()));
}

void TemplateTrainer::Symmetrise(std::span<float> values) const {
  for (std::size_t j = 0; j < mirror_.size(); ++j)
    values[j] = values[mirror_[j]] = (values[j] + values[mirror_[j]]) / 2;
  for (std::size_t j = 0; j < kept_.size(); ++j) values[j] *= kept_[j];
}

void TemplateTrainer::CutPositives(const Photo& photo, const Box& box, int copies, Random& random,
                                   WindowSamples& out) const {
  const WindowShape shape = model_.shape;
  for (int copy = 0; copy < copies; ++copy) {
    const auto jitter = [&](double size) { return copy > 0 ? size * (2 * random.Uniform() - 1) : 0; };
    const double cell = std::sqrt(box.area() / static_cast<double>(shape.inner_cells())) *
                        std::exp2(jitter(0.5 / kLevelsPerOctave));
    const double width = cell * static_cast<double>(shape.cols - 2 * kContext);
    const double height = cell * static_cast<double>(shape.rows - 2 * kContext);
    const Box place{box.x + (box.width - width) / 2 + jitter(0.4 * cell),
                    box.y + (box.height - height) / 2 + jitter(0.4 * cell), width, height};
    out.values.resize(out.values.size() + model_.weights.size());
    CutWindow(photo, channels_, place, shape, std::span(out.values).last(model_.weights.size()));
    out.targets.push_back(1);
  }
}

void TemplateTrainer::DrawNegatives(const Pyramid& pyramid, const AnnotatedImage& truth, Index count,
                                    Random& random, WindowSamples& out) const {
  for (Index tries = 0, found = 0; !pyramid.levels().empty() && tries < 6 * count && found < count; ++tries) {
    const auto level = static_cast<int>(random.Below(std::ssize(pyramid.levels())));
    const HogMap& cells = pyramid.levels()[level].cells;
    if (!pyramid.Fits({level}, model_.shape)) continue;
    const Window window{level, static_cast<int>(random.Below(cells.cols() - model_.shape.cols + 1)),
                        static_cast<int>(random.Below(cells.rows() - model_.shape.rows + 1))};
    if (!IsBackground(pyramid.BoxOf(window, model_.shape), truth)) continue;
    Take(pyramid, window, out);
    out.targets.push_back(-1);
    ++found;
  }
}

WindowSamples TemplateTrainer::MineNegatives(const Pyramid& pyramid, const AnnotatedImage& truth, Index photo,
                                             Index max_count) const {
  std::vector<Window> windows;
  std::vector<Detection> wrong;
  for (const auto& [window, score] :
       Scan(pyramid, channels_, model_, sizes_, -1, 2000 + 100 * std::ssize(truth.boxes))) {
    const Box box = pyramid.BoxOf(window, model_.shape);
    if (!IsBackground(box, truth) || mined_.contains({photo, window})) continue;
    windows.push_back(window);
    wrong.push_back({box, score});
  }
  WindowSamples out;
  for (const Index i : NonMaxSuppression(wrong, kMining.distinct_iou, max_count)) {
    Take(pyramid, out.places.emplace_back(windows[i]), out);
    out.targets.push_back(-1);
  }
  return out;
}

// Of the windows around each object, the best of three drawn at random, so that they are like those that a
// scan finds.
WindowSamples TemplateTrainer::FindNearMisses(const Pyramid& pyramid, const AnnotatedImage& truth,
                                              double each, Random& random) const {
  WindowSamples out;
  std::vector<float> values(model_.weights.size());
  for (const GroundTruthBox& object : truth.boxes) {
    const auto wanted = static_cast<Index>(each + random.Uniform());
    if (object.label != label_ || !object.counts() || wanted == 0) continue;
    std::vector<Window> around;
    for (int level = 0; level < std::ssize(pyramid.levels()); ++level) {
      const Window middle = pyramid.Nearest(level, object.box, model_.shape);
      for (int i = 0; i < 25; ++i) {
        const Window window{level, middle.x + i % 5 - 2, middle.y + i / 5 - 2};
        if (pyramid.Fits(window, model_.shape) &&
            pyramid.BoxOf(window, model_.shape).IoU(object.box) > kMining.near_miss_iou)
          around.push_back(window);
      }
    }
    const std::vector<Index> drawn = random.Sample(std::ssize(around), 3 * wanted);
    std::vector<float> scores;
    for (const Index i : drawn) {
      pyramid.Read(around[i], model_.shape, values);
      scores.push_back(Dot(values, model_.weights));
    }
    for (const Index best : Largest(scores, wanted)) {
      Take(pyramid, around[drawn[best]], out);
      const Box from = pyramid.BoxOf(around[drawn[best]], model_.shape);
      const Box& to = object.box;
      for (const double change : {(to.x + to.width / 2 - from.x) / from.width - 0.5,
                                  (to.y + to.height / 2 - from.y) / from.height - 0.5,
                                  std::log(to.width / from.width), std::log(to.height / from.height)}) {
        out.targets.push_back(static_cast<float>(change));
      }
    }
  }
  return out;
}

void TemplateTrainer::AddWindows(const WindowSamples& samples, Index photo) {
  const Index first = std::ssize(signs_);
  windows_.dense.Append(samples.values, std::ssize(model_.weights), kUsualWindows);
  signs_.insert(signs_.end(), samples.targets.begin(), samples.targets.end());
  photos_.resize(signs_.size(), static_cast<int>(photo));
  for (const Window window : samples.places) mined_.emplace(photo, window);
  for (Index row = first; row < windows_.rows(); ++row) Symmetrise(windows_.dense.row(row));
}

void TemplateTrainer::AddNearMisses(const WindowSamples& samples, Index photo) {
  near_misses_.Append(samples.values, std::ssize(model_.weights), kUsualWindows / 3);
  changes_.Append(samples.targets, 4, kUsualWindows / 3);
  near_photos_.resize(changes_.rows(), static_cast<int>(photo));
}

// Each positive is asked which way round it is, by what sets those of other boxes apart from their mirror
// images.
bool TemplateTrainer::IsHanded(int copies) const {
  const std::vector<int> order = MirrorOrder(channels_, model_.shape);
  std::vector<std::vector<float>> differences;
  std::vector<float> sum(order.size());
  for (Index row = 0, positives = 0; row < windows_.rows(); ++row) {
    if (signs_[row] < 0 || positives++ % copies != 0) continue;
    std::vector<float>& own = differences.emplace_back(order.size());
    for (std::size_t j = 0; j < order.size(); ++j)
      own[j] = windows_.dense(row, Index(j)) - windows_.dense(row, order[j]);
    Axpy(1, own, sum);
  }
  const Index agreeing = std::ranges::count_if(
      differences, [&](const std::vector<float>& own) { return Dot(own, sum) > Dot(own, own); });
  return differences.size() >= 6 && 100 * agreeing >= 95 * std::ssize(differences);
}

void TemplateTrainer::Mirror() {
  mirror_ = MirrorOrder(channels_, model_.shape);
  for (Index row = 0; row < windows_.rows(); ++row) Symmetrise(windows_.dense.row(row));
}

void TemplateTrainer::DropEasyNegatives() {
  Index kept = 0;
  for (Index row = 0, negatives = 0; row < windows_.rows(); ++row) {
    // A few stay for each fold to have some.
    if (signs_[row] < 0 && negatives++ % 8 != 0 &&
        windows_.Dot(row, model_.weights) + model_.bias <= kMining.easy_score)
      continue;
    if (kept != row) std::ranges::copy(windows_.dense.row(row), windows_.dense.row(kept).begin());
    signs_[kept] = signs_[row];
    photos_[kept++] = photos_[row];
  }
  windows_.dense.Truncate(kept);
  signs_.resize(kept);
  photos_.resize(kept);
}

}  // namespace fewsight
