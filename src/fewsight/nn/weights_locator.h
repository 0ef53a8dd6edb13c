// Where the weights of networks are. Models name them by their SHA-256.
#pragma once

#include "fewsight/nn/catalogue.h"

namespace fewsight {

// The user's own copies: known to this process, and linked from the cache folder for later ones.
class WeightsLocator {
 public:
  static std::string Remember(const Path& file);           // Returns its hash, which covers external data.
  static std::optional<Path> Find(std::string_view hash);  // Nothing if the file has changed since.

  // Of a folder with the publisher's files. Throws unless they are a network of the catalogue.
  static const NetworkSpec& RememberFolder(const Path& folder);

  static Path Obtain(const HubFile& file, Progress& progress);  // The user's copy, or else the hub's.
};

}  // namespace fewsight
