// Fitting one head by stochastic gradient descent, on small windows of the views.
#pragma once

#include "fewsight/detect/dense/optimiser.h"
#include "fewsight/detect/dense/views.h"

namespace fewsight {

struct Schedule {
  Index steps = 0;        // Of all rounds, without the held-out fold,
  Index refit_steps = 0;  // and then with it.
  Index window = 0;       // Its side, in patches.
  double usual_size = 0;  // Of the objects, in cells.
};

Schedule PlanSchedule(std::span<const PhotoViews> photos);

class HeadTrainer {
 public:
  HeadTrainer(const HeadShape& shape, const Schedule& schedule, std::uint64_t seed);

  // Goes on until `last_step` of the schedule, and advances `progress` by each step. The views are described.
  void Train(std::span<const View* const> views, const ColumnScaling& scaling, Index last_step,
             Progress& progress);

  Index step() const { return step_; }
  const Head& head() const { return head_; }

 private:
  Schedule schedule_;
  Random random_;
  Head head_;
  Optimiser optimiser_;
  Index step_ = 0;
};

}  // namespace fewsight
