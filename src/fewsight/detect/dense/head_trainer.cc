#include "fewsight/detect/dense/head_trainer.h"

#include "fewsight/detect/dense/loss.h"
#include "fewsight/detect/dense/parameters.h"
#include "fewsight/math/quantile.h"

namespace fewsight {
namespace {

// A step's windows are summed in this many parts, each on a thread. Adding up more would cost more.
constexpr Index kParts = 4;

struct Example {
  const View* view = nullptr;
  PatchWindow window;
};

// Draws windows, most of them on objects.
class Sampler {
 public:
  Sampler(std::span<const View* const> views, Index classes, Index side)
      : views_(views), side_(side), by_class_(classes) {
    for (const View* const view : views) {
      for (const GroundTruthBox& object : view->objects) {
        if (object.counts()) by_class_[object.label].emplace_back(view, &object.box);
      }
    }
    // By the root of its count, so that a rare class is drawn more often than its share.
    for (double sum = 0; const auto& objects : by_class_) odds_.push_back(sum += std::sqrt(objects.size()));
  }

  Example Draw(Random& random) const {
    if (odds_.back() == 0 || random.Uniform() < kSteps.anywhere) {
      const View* const view = views_[random.Below(std::ssize(views_))];
      const double y = random.Uniform() * static_cast<double>(view->tile.rows);
      const double x = random.Uniform() * static_cast<double>(view->tile.cols);
      return Around(view, y, x, random);
    }
    const auto& objects =
        by_class_[std::ranges::upper_bound(odds_, random.Uniform() * odds_.back()) - odds_.begin()];
    const auto [view, box] = objects[random.Below(std::ssize(objects))];
    return Around(view, (box->y + box->height / 2) / kCellsAcross, (box->x + box->width / 2) / kCellsAcross,
                  random);
  }

 private:
  // The patch at (y, x) is somewhere in the window's central half.
  Example Around(const View* view, double y, double x, Random& random) const {
    const auto start = [&](double at, Index room) {
      const double first = at - static_cast<double>(side_) * (0.25 + 0.5 * random.Uniform());
      return std::clamp<Index>(std::lround(first), 0, std::max<Index>(0, room - side_));
    };
    const Tile& tile = view->tile;
    return {
        view,
        {start(y, tile.rows), start(x, tile.cols), std::min(side_, tile.rows), std::min(side_, tile.cols)}};
  }

  std::span<const View* const> views_;
  Index side_;
  std::vector<std::vector<std::pair<const View*, const Box*>>> by_class_;
  std::vector<double> odds_;  // Cumulative.
};

Targets TargetsOf(const Example& example, Index classes) {
  const PatchWindow& window = example.window;
  std::vector<GroundTruthBox> objects = example.view->objects;
  for (GroundTruthBox& object : objects) {
    object.box.x -= static_cast<double>(kCellsAcross * window.left);
    object.box.y -= static_cast<double>(kCellsAcross * window.top);
  }
  return MakeTargets(objects, kCellsAcross * window.rows, kCellsAcross * window.cols, classes);
}

// The rates rise, stay, and in the last two thirds fall to 0. For the refit they do so again.
float Pace(Index step, const Schedule& schedule) {
  const auto cycle = [](Index at, Index steps) {
    return std::min({double(at + 1) / kSteps.warm_up, 1.0, 1.5 * (1 - double(at) / double(steps))});
  };
  return static_cast<float>(step < schedule.steps
                                ? cycle(step, schedule.steps)
                                : kSteps.refit_pace * cycle(step - schedule.steps, schedule.refit_steps));
}

}  // namespace

Schedule PlanSchedule(std::span<const PhotoViews> photos) {
  constexpr double kLargeShare = 0.75;  // A window is twice the size of the objects at this quantile,
  constexpr Index kContext = 6;         // and this many patches more.
  std::vector<float> sizes;
  double views = 0;
  double patches = 0;
  for (const PhotoViews& photo : photos) {
    views += static_cast<double>(photo.views.size());
    patches += static_cast<double>(photo.patches());
    for (const View& view : photo.views) {
      for (const GroundTruthBox& object : view.objects) {
        if (object.counts()) sizes.push_back(static_cast<float>(SizeOf(object.box)));
      }
    }
  }
  const Index usual = std::min(kSteps.usual_most, kSteps.least + std::lround(kSteps.per_view * views));
  const Index steps =
      std::max(usual, std::lround(kSteps.min_epochs * patches / static_cast<double>(kSteps.patches)));
  return {.steps = steps,
          .refit_steps = std::lround(kSteps.refit_steps * static_cast<double>(steps)),
          .window = std::clamp(std::lround(Quantile(sizes, kLargeShare)) + kContext, kSteps.least_window,
                               kSteps.largest_window),
          .usual_size = std::max(1.0F, Median(sizes))};
}

HeadTrainer::HeadTrainer(const HeadShape& shape, const Schedule& schedule, std::uint64_t seed)
    : schedule_(schedule),
      random_(seed),
      head_(RandomHead(shape, schedule.usual_size, random_)),
      optimiser_(shape) {}

void HeadTrainer::Train(std::span<const View* const> views, const ColumnScaling& scaling, Index last_step,
                        Progress& progress) {
  if (views.empty()) return progress.Advance(last_step - std::exchange(step_, last_step));
  const HeadShape& shape = head_.shape;
  const Sampler sampler(views, shape.classes, schedule_.window);
  std::vector<Head> gradients(kParts, Head(shape));
  for (; step_ < last_step; ++step_) {
    std::vector<Example> examples;
    std::vector<Targets> targets;
    for (Index patches = 0; patches < kSteps.patches;) {
      const Example& example = examples.emplace_back(sampler.Draw(random_));
      targets.push_back(TargetsOf(example, shape.classes));
      patches += example.window.rows * example.window.cols;
    }
    const LossScales scales = ScalesFor(targets);
    ParallelEach(kParts, [&](Index part) {
      for (Index i = part; i < std::ssize(examples); i += kParts) {
        const HeadInput input = CutInput(examples[i].view->features, examples[i].window, scaling);
        const HeadPass pass(head_, input);
        pass.Backward(LossGradient(shape, pass.output(), targets[i], scales), gradients[part]);
      }
    });
    optimiser_.Step(gradients, Pace(step_, schedule_), head_);
    progress.Advance();
  }
}

}  // namespace fewsight
