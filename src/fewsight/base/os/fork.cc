#include "fewsight/base/os/fork.h"

#include <pthread.h>

namespace fewsight {
namespace {

int depth = 0;  // Changes only while the process has one thread.
const int kRegistered = pthread_atfork(nullptr, nullptr, [] { ++depth; });

}  // namespace

int ForkDepth() { return depth; }

}  // namespace fewsight
