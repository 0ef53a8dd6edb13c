#include "fewsight/base/os/heap.h"

#include <malloc.h>

namespace fewsight {

void ReleaseFreedMemory() { malloc_trim(0); }

}  // namespace fewsight
