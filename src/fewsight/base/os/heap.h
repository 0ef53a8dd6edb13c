// The heap keeps freed memory, which is cheaper to reuse than to ask for again.
#pragma once

namespace fewsight {

// Gives it back to the system: before a peak, for which its pieces are too small.
void ReleaseFreedMemory();

}  // namespace fewsight
