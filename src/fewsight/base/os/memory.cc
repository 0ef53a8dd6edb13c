#include "fewsight/base/os/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <new>

#include "fewsight/base/error.h"

namespace fewsight {

namespace {

// A container or a batch system may allow less than the machine has.
double UsableMemory() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA, RLIMIT_RSS}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  std::string group;
  for (std::ifstream groups("/proc/self/cgroup"); std::getline(groups, group) && !group.starts_with("0::");)
    continue;
  for (std::filesystem::path path = group.erase(0, 3); !path.empty();
       path = path.has_relative_path() ? path.parent_path() : "") {
    if (double limit = 0; std::ifstream("/sys/fs/cgroup" + path.string() + "/memory.max") >> limit)
      bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace

void RequireMemory(double bytes, std::string_view what) {
  static const double installed = UsableMemory();
  if (bytes > installed) {
    throw InputError(
        "{} needs {:.1f} GB of memory, and this process may use {:.1f} GB. Work on a part of the data.", what,
        bytes / 1e9, installed / 1e9);
  }
}

void FreeBuffer::operator()(void* data) const {
  if (mapped_bytes > 0) {
    munmap(data, mapped_bytes);
  } else if (mapped_bytes != kBorrowed) {
    std::free(data);
  }
}

Buffer AllocateBuffer(Index bytes) {
  constexpr Index kCacheLine = 64;
  constexpr Index kHugePage = 2 << 20;
  const Index alignment = bytes >= 2 * kHugePage ? kHugePage : kCacheLine;
  const Index size = RoundUp(std::max<Index>(bytes, 1), alignment);
  // The largest buffers stay out of the heap, where they would leave holes that count against the peak.
  constexpr Index kTooLargeForHeap = 200 << 20;
  Buffer buffer;
  if (size < kTooLargeForHeap) {
    buffer.reset(std::aligned_alloc(alignment, size));
  } else if (void* const data =
                 mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
             data != MAP_FAILED) {
    buffer = Buffer(data, {size});
  }
  if (!buffer) throw std::bad_alloc();
  if (alignment == kHugePage) madvise(buffer.get(), size, MADV_HUGEPAGE);  // Only a hint.
  return buffer;
}

}  // namespace fewsight
