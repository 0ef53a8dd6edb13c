// Living under `ulimit -v` or `ulimit -d`, which count memory that is mapped and never touched.
#pragma once

#include <optional>
#include <string>

#include "fewsight/base/os/memory.h"

namespace fewsight {

std::optional<Index> AddressSpaceLimit();  // In bytes.

// Pages that take memory only once they are touched. Throws std::bad_alloc.
Buffer MapPages(Index bytes);

// If the limit is nearly reached, a sentence that names it and the remedy. Otherwise empty.
std::string AddressSpaceAdvice();

// For a program, not a library. GLib, oneTBB and oneDNN abort or crash when they get no memory or no thread.
// Near the limit, the program then says so and exits with `status`.
void ExplainCrashesAtTheLimit(int status);

}  // namespace fewsight
