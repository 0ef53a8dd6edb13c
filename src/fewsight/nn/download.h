// One file over HTTP, in spite of busy servers and cut connections.
#pragma once

#include <optional>
#include <string>

#include "fewsight/base/progress.h"
#include "fewsight/formats/file.h"

namespace fewsight {

struct DownloadRequest {
  std::string url;
  std::string token;  // A bearer token for the URL's own host, if not empty. No other host gets it.
  std::string sha256;
  Index bytes = 0;
};

struct DownloadFailure {
  std::string reason;
  int status = 0;  // Of HTTP, if the server refused.
};

// Fills `partial`, going on from what it holds. After a failure or a cancellation it stays only if it is
// worth resuming.
std::optional<DownloadFailure> Download(const DownloadRequest& request, const Path& partial,
                                        Progress& progress);

// Sleeps, but throws once cancelled.
void Pause(double seconds, const Progress& progress);

}  // namespace fewsight
