#include "fewsight/image/image_set.h"

#include <algorithm>
#include <cmath>

#include "fewsight/base/error.h"
#include "fewsight/base/limits.h"

namespace fewsight {

void ImageSet::Add(ArrayFile stack) {
  std::vector<Index> shape = stack.shape();
  if (shape.size() == 3) shape.push_back(1);
  const bool channels_first = shape.size() == 4 && shape[3] > 4;
  if (channels_first) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  if (shape.size() != 4 || shape[3] > 4 || shape[1] * shape[2] > limits::kImagePixels) {
    throw InputError(
        "{}: has the shape {}. A stack is images x height x width, with up to 4 channels; a matrix has 2 "
        "axes.",
        stack.name(), stack.ShapeText());
  }
  const ImageShape each{static_cast<int>(shape[2]), static_cast<int>(shape[1]), static_cast<int>(shape[3])};
  stacks_.push_back({std::move(stack), std::exchange(stacked_, stacked_ + shape[0]), each, channels_first});
}

ImageHeader ImageSet::Header(Index i) const {
  if (file(i) != nullptr) return ReadImageHeader(*file(i));
  const Stack& stack = StackOf(i);
  return {{stack.shape.width, stack.shape.height, stack.shape.channels >= 3 ? 3 : 1},
          stack.array.kind() != 'u' || stack.array.value_bytes() > 1};
}

Image ImageSet::Decode(Index i, const DecodeOptions& options) const {
  if (file(i) != nullptr) return DecodeImage(*file(i), options);
  const Stack& stack = StackOf(i);
  const ImageHeader header = Header(i);
  const Index area = stack.shape.area();
  const int channels = stack.shape.channels;
  Image image(stack.shape);
  stack.array.Read((i - stack.first) * area * channels, image.pixels);
  if (channels > 1 && !stack.channels_first) {
    const std::vector<float> interleaved = image.pixels;
    for (int channel = 0; channel < channels; ++channel) {
      for (Index at = 0; at < area; ++at)
        image.pixels[channel * area + at] = interleaved[at * channels + channel];
    }
  }
  if (stack.array.kind() == 'f' &&
      !std::ranges::all_of(image.pixels, [](float value) { return std::isfinite(value); })) {
    throw InputError("holds NaN or infinity; replace those values");
  }

  const DeepRange of_type{0, stack.array.kind() == 'f' || stack.array.kind() == 'b' ? 1
                             : stack.array.value_bytes() == 2                       ? 65535.0
                                                                                    : 255};
  const DeepRange range = header.deep ? options.deep_range.value_or(of_type) : of_type;
  const auto black = static_cast<float>(range.black);
  const auto gain = static_cast<float>(1 / (range.white - range.black));
  for (float& value : image.pixels) value = (value - black) * gain;

  if (channels != header.shape.channels) {  // The last is alpha.
    for (Index at = 0; at < area * header.shape.channels; ++at) {
      image.pixels[at] = std::lerp(1.0F, image.pixels[at], image.plane(channels - 1)[at % area]);
    }
    image.pixels.resize(area * header.shape.channels);
  }
  image.shape = header.shape;
  return image;
}

Fingerprint ImageSet::FingerprintOf(Index i) const {
  if (file(i) != nullptr) return FingerprintOfFile(*file(i));
  const Stack& stack = StackOf(i);
  const std::string bytes = stack.array.StoredRow(i - stack.first);
  return FingerprintOfRow(PictureKind::kStacked, std::array<std::string_view, 1>{bytes});
}

}  // namespace fewsight
