#include "fewsight/review/relearner.h"

namespace fewsight {

Relearner::Relearner(std::function<void(Progress&)> job)
    : job_(std::move(job)), thread_([this] { Loop(); }) {}

void Relearner::Request(std::chrono::milliseconds pause) {
  const std::lock_guard lock(mutex_);
  due_ = std::chrono::steady_clock::now() + pause;
  if (running_) running_->Cancel();
  changed_.notify_all();
}

bool Relearner::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    undone_ = due_ || running_;
    if (running_) running_->Cancel();
    changed_.notify_all();
  }
  if (thread_.joinable()) thread_.join();
  return undone_;
}

Relearner::Status Relearner::status() const {
  const std::lock_guard lock(mutex_);
  return {due_ || running_, due_ ? "" : failure_};
}

void Relearner::Loop() {
  for (std::unique_lock lock(mutex_); !stopped_;) {
    if (!due_ || std::chrono::steady_clock::now() < *due_) {
      changed_.wait_until(lock, due_.value_or(std::chrono::steady_clock::now() + std::chrono::hours(1)));
      continue;
    }
    due_.reset();
    failure_.clear();
    Progress& progress = running_.emplace();
    std::string failure;
    lock.unlock();
    try {
      job_(progress);
    } catch (const std::exception& error) {
      failure = error.what();
    }
    lock.lock();
    running_.reset();
    failure_ = std::move(failure);
  }
}

}  // namespace fewsight
