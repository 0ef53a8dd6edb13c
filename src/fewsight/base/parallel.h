// The one thread pool. Work is cut into blocks whose bounds do not depend on the number of threads, so
// results are the same bytes on any number.
#pragma once

#include <functional>
#include <vector>

#include "fewsight/base/index.h"

namespace fewsight {

// Runs `work` with at most `threads` threads for its parallel loops. 0 means one for each core.
void WithThreads(int threads, const std::function<void()>& work);

// How many threads the parallel loops have here.
int ThreadCount();

// Calls body(begin, end) for consecutive ranges of `block` that cover [0, count). If calls throw, one of
// their exceptions is rethrown. Loops may nest.
void ParallelFor(Index count, Index block, const std::function<void(Index, Index)>& body);

// Calls body(i) for each i in [0, count).
inline void ParallelEach(Index count, const std::function<void(Index)>& body) {
  ParallelFor(count, 1, [&](Index i, Index /*end*/) { body(i); });
}

// The values of body(begin, end) in the order of their blocks, ready for an ordered sum.
template <class Body>
auto ParallelMap(Index count, Index block, const Body& body) {
  std::vector<decltype(body(count, count))> parts(CeilDiv(count, block));
  ParallelFor(count, block, [&](Index begin, Index end) { parts[begin / block] = body(begin, end); });
  return parts;
}

}  // namespace fewsight
