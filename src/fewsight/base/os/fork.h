// A forked child has its parent's memory, but none of its other threads.
#pragma once

namespace fewsight {

// How many forks lie between the process that loaded this library and this one. What owns threads keeps the
// number from when it started them: under another, they are gone.
int ForkDepth();

}  // namespace fewsight
