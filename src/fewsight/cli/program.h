// The whole command-line program.
#pragma once

namespace fewsight {

// Takes over the process's signals and its allocator's settings. Returns the exit status.
int Main(int argc, const char* const* argv);

}  // namespace fewsight
