// The pictures of a collection, wherever they are stored.
#pragma once

#include <vector>

#include "fewsight/base/image.h"
#include "fewsight/formats/array_file.h"
#include "fewsight/image/fingerprint.h"
#include "fewsight/image/image_file.h"
#include "fewsight/image/video.h"

namespace fewsight {

// The rows of any stacks, followed by files.
class ImageSet {
 public:
  // Images x height x width, with the channels last or second. Throws if the array has another shape.
  void Add(ArrayFile stack);
  void Add(Path file) { files_.push_back(std::move(file)); }

  Index size() const { return stacked_ + std::ssize(files_); }
  const Path* file(Index i) const { return i < stacked_ ? nullptr : &files_[i - stacked_]; }

  bool is_video(Index i) const { return file(i) != nullptr && IsVideo(*file(i)); }
  // Where it is stored. Empty for an array in memory.
  Path source(Index i) const { return file(i) != nullptr ? *file(i) : StackOf(i).array.path(); }

  Fingerprint FingerprintOf(Index i) const;

  // Both are safe on any thread, and throw an input error with the reason if the image cannot be read. Not
  // for videos.
  ImageHeader Header(Index i) const;
  Image Decode(Index i, const DecodeOptions& options) const;

 private:
  struct Stack {
    ArrayFile array;
    Index first = 0;
    ImageShape shape;  // 2 and 4 channels include alpha.
    bool channels_first = false;
  };

  const Stack& StackOf(Index i) const {
    return *(std::ranges::upper_bound(stacks_, i, {}, &Stack::first) - 1);
  }

  std::vector<Stack> stacks_;
  Index stacked_ = 0;
  std::vector<Path> files_;
};

}  // namespace fewsight
