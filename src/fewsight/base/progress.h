// The one channel between a running job and its caller: how far it is, what it has to say, and when to stop.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "fewsight/base/index.h"

namespace fewsight {

class Progress {
 public:
  // Calls come from any thread, one at a time. Either function may be empty.
  struct Listener {
    std::function<void(std::string_view stage, Index done, Index total)> advanced;
    std::function<void(std::string_view message)> noted;
  };

  Progress() = default;
  explicit Progress(Listener listener) : listener_(std::move(listener)) {}

  // Starts a stage of `total` steps; 0 if the number is unknown. Begin and Advance throw once cancelled.
  void Begin(std::string stage, Index total);
  void Advance(Index steps = 1);

  // Tells the user something that is not an error.
  void Note(std::string_view message);

  // Safe in a signal handler.
  void Cancel() { cancelled_ = true; }
  bool cancelled() const { return cancelled_; }
  void ThrowIfCancelled() const;

 private:
  Listener listener_;
  std::mutex mutex_;
  std::string stage_;
  Index done_ = 0;
  Index total_ = 0;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace fewsight
