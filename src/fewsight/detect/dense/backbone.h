// The frozen network that describes each patch of a tile, and the cache of its answers.
#pragma once

#include <atomic>
#include <map>

#include "fewsight/detect/dense/tiles.h"
#include "fewsight/features/cache.h"
#include "fewsight/nn/catalogue.h"
#include "fewsight/nn/runtime.h"

namespace fewsight {

// Tokens come from this many evenly spaced blocks. The early ones know edges, and the late ones things.
inline constexpr Index kDepths = 4;

// In bytes, so that training can keep hundreds of tiles.
struct TileFeatures {
  Index rows = 0;  // Of patches.
  Index cols = 0;
  BasicMatrix<std::int8_t> tokens;  // A row for each patch, with its depths side by side,
  Matrix steps;                     // and for each depth the value of a 1.

  void GetToken(Index patch, std::span<float> out) const;
};

// A job's use of the cache. A tile takes 2 MB, so a job stores only its first ones: those of a large
// collection would push out all else, and then each other.
class TokenCache {
 public:
  explicit TokenCache(Cache& cache) : cache_(cache) {}

  std::optional<std::string> Get(const std::string& key) { return cache_.Get(key); }
  void Put(const std::string& key, std::string value);

 private:
  Cache& cache_;
  std::atomic<Index> room_ = CacheOptions().max_bytes / 2;
};

class Backbone {
 public:
  static bool CanBe(const NetworkSpec& spec) { return spec.architecture == "dinov2"; }

  Backbone(const NetworkSpec& spec, bool float32) : spec_(spec), float32_(float32) {}

  const NetworkSpec& spec() const { return spec_; }
  bool float32() const { return float32_; }
  Index token_width() const { return kDepths * spec_.width; }

  // For tiles of this side, whatever their shape.
  void Prepare(int side, Progress& progress);

  // Safe on any thread. `cache` may be null.
  TileFeatures Describe(const Photo& photo, const Tile& tile, TokenCache* cache) const;

 private:
  Precisions precisions() const { return float32_ ? Precisions() : FastPrecisions(); }
  std::string Key(const Planes& picture, const Tile& tile) const;
  void RunNetwork(const Planes& picture, int side, TileFeatures& features) const;

  const NetworkSpec& spec_;
  bool float32_;
  std::mutex preparing_;
  std::map<int, Network> networks_;  // By side.
};

}  // namespace fewsight
