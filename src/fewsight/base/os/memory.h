// Large buffers, and the check that they fit.
#pragma once

#include <memory>
#include <string_view>

#include "fewsight/base/index.h"

namespace fewsight {

// Throws an input error that starts with `what` if `bytes` is more than this machine's memory. A double, so
// that callers can multiply untrusted sizes without overflow.
void RequireMemory(double bytes, std::string_view what);

struct FreeBuffer {
  static constexpr Index kBorrowed = -1;
  Index mapped_bytes = 0;  // 0 for memory from malloc.
  void operator()(void* data) const;
};
using Buffer = std::unique_ptr<void, FreeBuffer>;

// Somebody else's memory, which must outlive the buffer and is never written to.
inline Buffer BorrowBuffer(const void* data) { return {const_cast<void*>(data), {FreeBuffer::kBorrowed}}; }

// Uninitialised memory, aligned to a cache line. Large buffers ask for huge pages, which makes first use and
// scattered reads faster.
Buffer AllocateBuffer(Index bytes);

}  // namespace fewsight
