// Inputs past these limits are refused before anything large is allocated. docs/formats.md lists them.
#pragma once

#include "fewsight/base/index.h"

namespace fewsight::limits {

inline constexpr Index kNesting = 100;  // Of JSON.
inline constexpr Index kRequestBytes = 64 << 20;
inline constexpr Index kItems = 500'000'000;  // Neighbour graphs count items in 32 bits.
inline constexpr Index kColumns = 10'000'000;
inline constexpr Index kClasses = 20'000;
inline constexpr Index kImagePixels = 1'000'000'000;

}  // namespace fewsight::limits
