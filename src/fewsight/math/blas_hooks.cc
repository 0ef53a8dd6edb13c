// What the linker puts in the place of three functions of our private OpenBLAS; see CMakeLists.txt.
#include <algorithm>
#include <vector>

#include "fewsight/base/os/address_space.h"

namespace fewsight {
namespace {

// OpenBLAS's BUFFER_SIZE on x86-64 and ARM, and room for its alignment. It touches only a few megabytes.
constexpr Index kWorkspaceBytes = (128 << 20) + (64 << 10);

struct Workspace {
  Buffer memory;
  bool in_use = false;
};

// Each thread has its own, so there is no lock that a fork could leave held.
thread_local std::vector<Workspace> workspaces;

void* BorrowWorkspace() {
  auto idle = std::ranges::find(workspaces, false, &Workspace::in_use);
  if (idle == workspaces.end()) idle = workspaces.insert(idle, {MapPages(kWorkspaceBytes)});
  idle->in_use = true;
  return idle->memory.get();
}

void ReturnWorkspace(const void* memory) {
  for (Workspace& workspace : workspaces) workspace.in_use &= workspace.memory.get() != memory;
}

}  // namespace
}  // namespace fewsight

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker dictates the names.
#pragma GCC visibility push(hidden)
extern "C" {

// Threads inside OpenBLAS would fight ours, and make its sums depend on their number.
int __wrap_openblas_num_threads_env() { return 1; }

// Its own allocator tries for ever when the address space is used up. This one throws std::bad_alloc, which
// passes through its frames, as they hold no lock.
void* __wrap_blas_memory_alloc(int /*position*/) { return fewsight::BorrowWorkspace(); }
void __wrap_blas_memory_free(void* memory) { fewsight::ReturnWorkspace(memory); }
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
