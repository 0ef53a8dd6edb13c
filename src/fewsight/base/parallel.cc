#include "fewsight/base/parallel.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <future>

#include "fewsight/base/os/address_space.h"
#include "fewsight/base/os/fork.h"

namespace fewsight {
namespace {

// A thread maps about half of this, for OpenBLAS's workspace, its stack and its heap.
constexpr Index kAddressSpacePerThread = 400 << 20;

// A child that was forked after the pool started has none of its threads, and may find its locks held.
bool PoolIsLost() {
  static const int kStartedAt = ForkDepth();
  return ForkDepth() != kStartedAt;
}

}  // namespace

void WithThreads(int threads, const std::function<void()>& work) {
  if (PoolIsLost()) return work();
  Index count = tbb::info::default_concurrency();
  if (threads > 0) count = std::min<Index>(count, threads);
  if (const std::optional<Index> limit = AddressSpaceLimit())
    count = std::clamp<Index>(*limit / kAddressSpacePerThread, 1, count);
  tbb::task_arena(static_cast<int>(count)).execute(work);
}

int ThreadCount() { return PoolIsLost() ? 1 : tbb::this_task_arena::max_concurrency(); }

void ParallelFor(Index count, Index block, const std::function<void(Index, Index)>& body) {
  if (count <= 0) return;
  if (count <= block) return body(0, count);
  if (PoolIsLost()) {
    for (Index i = 0; i < count; i += block) body(i, std::min(count, i + block));
    return;
  }
#if defined(__SANITIZE_THREAD__)  // It cannot see the locks inside the system's oneTBB.
  std::atomic<Index> next = 0;
  const auto work = [&] {
    for (Index i = 0; (i = next.fetch_add(block, std::memory_order_relaxed)) < count;)
      body(i, std::min(count, i + block));
  };
  std::future<void> other = std::async(std::launch::async, work);
  work();
  return other.get();
#endif
  // Isolated, so that a thread that waits for an inner loop does not start another outer block meanwhile.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(Index{0}, CeilDiv(count, block),
                      [&](Index i) { body(i * block, std::min(count, (i + 1) * block)); });
  });
}

}  // namespace fewsight
