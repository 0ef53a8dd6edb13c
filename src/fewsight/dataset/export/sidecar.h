// Labels as XMP keywords, and faces as regions of the Metadata Working Group.
#pragma once

#include "fewsight/dataset/export/exported.h"

namespace fewsight {

// It keeps all that the photo's sidecar in `folder`, or else the one beside the photo, holds, but for what an
// earlier export added. It has no bytes if there is nothing to say.
ExportedFile AsSidecar(const ExportedPhoto& photo, bool faces, const Path& folder);

}  // namespace fewsight
