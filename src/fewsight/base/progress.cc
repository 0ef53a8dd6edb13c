#include "fewsight/base/progress.h"

#include "fewsight/base/error.h"

namespace fewsight {

void Progress::Begin(std::string stage, Index total) {
  {
    const std::lock_guard lock(mutex_);
    stage_ = std::move(stage);
    done_ = 0;
    total_ = total;
  }
  Advance(0);
}

void Progress::Advance(Index steps) {
  ThrowIfCancelled();
  const std::lock_guard lock(mutex_);
  done_ += steps;
  if (listener_.advanced) listener_.advanced(stage_, done_, total_);
}

void Progress::Note(std::string_view message) {
  const std::lock_guard lock(mutex_);
  if (listener_.noted) listener_.noted(message);
}

void Progress::ThrowIfCancelled() const {
  if (cancelled_) throw Error(Error::Kind::kInterrupted, "Interrupted.");
}

}  // namespace fewsight
