// Runs a job in the background, once the answers pause.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "fewsight/base/progress.h"

namespace fewsight {

class Relearner {
 public:
  explicit Relearner(std::function<void(Progress&)> job);
  Relearner(const Relearner&) = delete;
  Relearner& operator=(const Relearner&) = delete;
  ~Relearner() { Stop(); }

  // Cancels a job that is running, and starts anew after the pause.
  void Request(std::chrono::milliseconds pause);

  // Returns whether a request was left undone.
  bool Stop();

  struct Status {
    bool busy = false;
    std::string failure;  // Of the last job.
  };
  Status status() const;

 private:
  void Loop();

  std::function<void(Progress&)> job_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<std::chrono::steady_clock::time_point> due_;
  std::optional<Progress> running_;
  std::string failure_;
  bool stopped_ = false;
  bool undone_ = false;
  std::thread thread_;
};

}  // namespace fewsight
