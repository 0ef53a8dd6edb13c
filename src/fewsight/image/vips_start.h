// Getting libvips ready, also in a forked child.
#pragma once

namespace fewsight {

void StartVips();  // Before each use, on any thread.

}  // namespace fewsight
