#include "fewsight/base/parallel.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <future>

namespace fewsight {

void WithThreads(int threads, const std::function<void()>& work) {
  const int cores = tbb::info::default_concurrency();
  tbb::task_arena(threads > 0 ? std::min(threads, cores) : cores).execute(work);
}

int ThreadCount() { return tbb::this_task_arena::max_concurrency(); }

void ParallelFor(Index count, Index block, const std::function<void(Index, Index)>& body) {
  if (count <= 0) return;
  if (count <= block) return body(0, count);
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
