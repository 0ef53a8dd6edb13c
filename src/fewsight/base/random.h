// Seeded random numbers. The distributions are ours because the standard's differ between libraries.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "fewsight/base/index.h"

namespace fewsight {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double Uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }  // In [0, 1).
  Index Below(Index bound) { return static_cast<Index>(engine_() % bound); }
  float Normal();

  // Generators for parallel work are seeded with this.
  std::uint64_t Bits() { return engine_(); }

  // min(count, population) different numbers below `population`, in random order.
  std::vector<Index> Sample(Index population, Index count);

 private:
  std::mt19937_64 engine_;
};

}  // namespace fewsight
