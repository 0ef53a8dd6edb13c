#include "fewsight/features/cached_pass.h"

#include "fewsight/base/error.h"
#include "fewsight/base/parallel.h"

namespace fewsight {

std::vector<Index> CachedPass::Fetch(std::span<const Index> items, Progress& progress) const {
  std::vector<Index> missing(items.begin(), items.end());
  if (!begun_) progress.Begin("Looking in the cache", std::ssize(items));
  ParallelFor(std::ssize(items), 64, [&](Index begin, Index end) {
    std::vector<std::string> keys;
    for (Index i = begin; i < end; ++i) keys.push_back(work_.key(items[i]));
    for (Index i = begin; const std::optional<std::string>& bytes : extractor_.cache.GetEach(keys)) {
      if (bytes && work_.restore(items[i], *bytes)) missing[i] = -1;
      ++i;
    }
    progress.Advance(begun_ ? 0 : end - begin);
  });
  std::erase(missing, -1);
  return missing;
}

bool CachedPass::Attempt(Index item, const std::function<void()>& work) {
  std::optional<std::string> reason = ReasonForFailure(work);
  if (!reason) return true;
  const std::lock_guard lock(mutex_);
  failures.emplace(item, std::move(*reason));
  return false;
}

void CachedPass::Run(std::span<const Index> items, Progress& progress) {
  constexpr int kSmall = 96;
  const ImageSet& images = extractor_.images;
  const bool slow = extractor_.pipeline.info().slow;
  std::vector<Index> missing = Fetch(items, progress);
  // Broken files are tried at every run, which is no reason to load a network.
  const auto is_readable = [&](Index item) {
    return Attempt(item, [&] {
      if (images.is_video(item)) VideoReader(*images.file(item), 1, kSmall).Next();
      if (!images.is_video(item)) images.Decode(item, {.min_side = kSmall});
    });
  };
  if (slow && !prepared_) missing.erase(missing.begin(), std::ranges::find_if(missing, is_readable));
  if (!missing.empty() && !std::exchange(prepared_, true)) {
    extractor_.pipeline.Prepare(progress, work_.tokens);
    begun_ = false;
  }
  const Index done = std::ssize(items) - std::ssize(missing);
  if (std::exchange(begun_, true)) {
    progress.Advance(done);
  } else {
    progress.Begin(stage_, remaining_ - done);
  }
  remaining_ -= std::ssize(items);

  const Index block =
      images.file(0) != nullptr || slow ? 1 : std::clamp<Index>(std::ssize(missing) / 64, 1, 64);
  ParallelFor(std::ssize(missing), block, [&](Index begin, Index end) {
    for (const Index item : std::span(missing).subspan(begin, end - begin)) {
      const std::string key = work_.key(item);  // Before reading, so that a change meanwhile is not missed.
      std::optional<std::string> bytes;
      Attempt(item, [&] { bytes = work_.compute(item); });
      if (bytes) extractor_.cache.Put(key, std::move(*bytes));
    }
    progress.Advance(end - begin);
  });
  if (remaining_ == 0) extractor_.cache.Flush();
}

}  // namespace fewsight
