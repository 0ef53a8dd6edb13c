// Work on each item of a collection, whose results the cache keeps.
#pragma once

#include "fewsight/features/collection_extractor.h"

namespace fewsight {

class CachedPass {
 public:
  // These are called on any thread.
  struct Work {
    std::function<std::string(Index item)> key;  // Empty if the item is not to be cached.
    std::function<bool(Index item, const std::string& bytes)> restore;  // Returns whether they could be used.
    std::function<std::optional<std::string>(Index item)> compute;      // Returns the bytes to keep, if any.
    bool tokens = false;  // Whether `compute` asks the pipeline for them.
  };

  // `total` items will come, in one call of Run or in several.
  CachedPass(const CollectionExtractor& extractor, const char* stage, Index total, Work work)
      : extractor_(extractor), stage_(stage), remaining_(total), work_(std::move(work)) {}

  // The pipeline is prepared only if something that can be read is not in the cache.
  void Run(std::span<const Index> items, Progress& progress);

  std::map<Index, std::string> failures;  // Items that could not be read, with the reason.

 private:
  std::vector<Index> Fetch(std::span<const Index> items,
                           Progress& progress) const;  // Returns those that are missing.
  bool Attempt(Index item, const std::function<void()>& work);

  CollectionExtractor extractor_;
  const char* stage_;
  Index remaining_;
  Work work_;
  bool begun_ = false;
  bool prepared_ = false;
  std::mutex mutex_;
};

}  // namespace fewsight
