// Files from a publisher's Hugging Face repository. This is the only thing in fewsight that goes online.
#pragma once

#include <string_view>

#include "fewsight/base/progress.h"
#include "fewsight/formats/file.h"

namespace fewsight {

struct HubFile {
  std::string_view repository;
  std::string_view revision;  // A commit.
  std::string_view name;
  std::string_view sha256;
  Index bytes = 0;
};

// The path of a copy with the right hash in the cache that Hugging Face's own tools use; downloaded if there
// is none. Honours HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_TOKEN and HF_HUB_OFFLINE. An error's message ends
// with `remedy`.
Path FetchFromHub(const HubFile& file, std::string_view remedy, Progress& progress);

}  // namespace fewsight
