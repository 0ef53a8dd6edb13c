// What a photo's XMP and IPTC say is in it, through Exempi. Nothing is ever written.
#pragma once

#include <string>
#include <vector>

#include "fewsight/formats/file.h"

namespace fewsight {

struct Metadata {
  std::vector<std::string> keywords;  // With the people shown, and the names of face regions.
  std::vector<std::string> captions;
};

// From the file itself, and from a sidecar NAME.xmp or NAME.jpg.xmp. Safe on any thread. Throws an input
// error if a sidecar is not XMP.
Metadata ReadMetadata(const Path& photo);

}  // namespace fewsight
