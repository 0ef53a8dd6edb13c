// The pictures of a collection, wherever they are stored.
#pragma once

#include <optional>
#include <vector>

#include "fewsight/base/image.h"
#include "fewsight/io/array_file.h"
#include "fewsight/io/image_file.h"
#include "fewsight/io/video.h"

namespace fewsight {

// The rows of a stack, if there is one, followed by files.
class ImageSet {
 public:
  ImageSet() = default;
  // Images x height x width, with the channels last or second. Throws if the array has another shape.
  explicit ImageSet(ArrayFile stack);
  void Add(Path file) { files_.push_back(std::move(file)); }

  Index size() const { return stacked() + std::ssize(files_); }
  const Path* file(Index i) const { return i < stacked() ? nullptr : &files_[i - stacked()]; }

  bool is_video(Index i) const { return file(i) != nullptr && IsVideo(*file(i)); }
  Path source(Index i) const { return file(i) != nullptr ? *file(i) : Path(stack_->name()); }

  // Both are safe on any thread, and throw an input error with the reason if the image cannot be read. Not
  // for videos.
  ImageHeader Header(Index i) const;
  Image Decode(Index i, const DecodeOptions& options) const;

 private:
  Index stacked() const { return stack_ ? stack_->shape()[0] : 0; }

  std::optional<ArrayFile> stack_;
  ImageShape stored_shape_;  // Of the stack's images; 2 and 4 channels include alpha.
  bool channels_first_ = false;
  std::vector<Path> files_;
};

}  // namespace fewsight
