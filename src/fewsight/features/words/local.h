// The kinds of visual word, and their descriptors in a picture.
#pragma once

#include <string_view>

#include "fewsight/base/image.h"
#include "fewsight/features/extractor.h"
#include "fewsight/features/words/descriptors.h"
#include "fewsight/math/similarity_traits.h"

namespace fewsight {

struct WordKind {
  std::string_view name;
  Index width = 0;                 // Of a descriptor. A network's tokens have their own.
  Index max_words = 0;             // In its vocabulary,
  Index descriptors_per_word = 0;  // and how many of the collection's each needs.
  WordTraits traits;
  Descriptors (*find)(const Image&) = nullptr;  // Null for the tokens of a network.
};

extern const WordKind kKeypointWords;  // RootSIFT at blobs: the same thing from another side or distance.
extern const WordKind kDenseWords;     // RootSIFT on a grid: shapes and textures.
extern const WordKind kColourWords;
extern const WordKind kMserWords;  // SIFT at maximally stable regions, as in TOP-SPIN.
extern const WordKind kPatchWords;

// The means of 2 x 2 patches.
Descriptors PoolPatches(const TokenGrid& grid);

// Throws an input error if there is none of that name.
const WordKind& FindWordKind(std::string_view name);

// A picture need not be decoded larger than this on its shorter side.
inline constexpr int kWordsMinSide = 400;

}  // namespace fewsight
