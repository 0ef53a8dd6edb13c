#include "fewsight/base/os/address_space.h"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <new>
#include <tuple>
#include <utility>

namespace fewsight {
namespace {

// More than a library asks for at once, with what it frees as it fails.
constexpr Index kAmpleRoom = 512 << 20;

void* Map(Index bytes) {
  return mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

// Safe in a signal handler.
bool HasAmpleRoom() {
  void* const room = Map(kAmpleRoom);
  return room != MAP_FAILED && munmap(room, kAmpleRoom) == 0;
}

std::string Advice(Index limit) {
  return fmt::format("ulimit allows this process only {} MB of address space. Raise that limit.",
                     limit / 1'000'000);
}

}  // namespace

std::optional<Index> AddressSpaceLimit() {
  rlim_t lowest = RLIM_INFINITY;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) lowest = std::min(lowest, limit.rlim_cur);
  }
  return std::in_range<Index>(lowest) ? std::optional(static_cast<Index>(lowest)) : std::nullopt;
}

Buffer MapPages(Index bytes) {
  void* const data = Map(bytes);
  if (data == MAP_FAILED) throw std::bad_alloc();
  return Buffer(data, {bytes});
}

std::string AddressSpaceAdvice() {
  const std::optional<Index> limit = AddressSpaceLimit();
  return limit && !HasAmpleRoom() ? Advice(*limit) : "";
}

void ExplainCrashesAtTheLimit(int status) {
  const std::optional<Index> limit = AddressSpaceLimit();
  if (!limit) return;
  mallopt(M_ARENA_MAX, 1);  // Each further one reserves 64 MB.
  static const int kStatus = status;
  static const std::string kMessage = fmt::format("fewsight: out of memory. {}\n", Advice(*limit));
  for (const int signal : {SIGABRT, SIGSEGV, SIGTRAP}) {
    std::signal(signal, [](int number) {
      if (!HasAmpleRoom()) {
        std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
        _exit(kStatus);
      }
      std::signal(number, SIG_DFL);
      std::raise(number);
    });
  }
}

}  // namespace fewsight
