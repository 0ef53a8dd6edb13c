#include "fewsight/io/image_set.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fewsight/base/error.h"
#include "fewsight/base/limits.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/random.h"

namespace fewsight {
namespace {

// Grey pictures are often stored in three channels, which compression makes differ a little.
bool IsColoured(const Image& image) {
  if (image.shape.channels == 1) return false;
  double colour = 0;
  double light = 0;
  for (Index i = 0; i < image.shape.area(); ++i) {
    const float green = image.plane(1)[i];
    colour += std::abs(image.plane(0)[i] - green) + std::abs(image.plane(2)[i] - green);
    light += std::abs(green);
  }
  return colour > 0.005 * light;
}

// Images that fill the range of their type keep it. Others, such as 12 bits in 16, get the range that they
// use.
DeepRange ChooseRange(double lowest, double highest) {
  for (const double white : {1.0, 255.0, 65535.0}) {
    if (lowest >= 0 && lowest < 0.25 * white && highest > 0.6 * white && highest <= white) return {0, white};
  }
  return {lowest, highest > lowest ? highest : lowest + 1};
}

}  // namespace

ImageSet::ImageSet(ArrayFile stack) : stack_(std::move(stack)) {
  std::vector<Index> shape = stack_->shape();
  if (shape.size() == 3) shape.push_back(1);
  channels_first_ = shape.size() == 4 && shape[3] > 4;
  if (channels_first_) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  if (shape.size() != 4 || shape[3] > 4 || shape[1] * shape[2] > limits::kImagePixels) {
    throw InputError(
        "{}: has the shape {}. A stack is images x height x width, with up to 4 channels; a matrix has 2 "
        "axes.",
        stack_->name(), stack_->ShapeText());
  }
  stored_shape_ = {static_cast<int>(shape[2]), static_cast<int>(shape[1]), static_cast<int>(shape[3])};
}

ImageHeader ImageSet::Header(Index i) const {
  if (file(i) != nullptr) return ReadImageHeader(*file(i));
  return {{stored_shape_.width, stored_shape_.height, stored_shape_.channels >= 3 ? 3 : 1},
          stack_->kind() != 'u' || stack_->value_bytes() > 1};
}

Image ImageSet::Decode(Index i, const DecodeOptions& options) const {
  if (file(i) != nullptr) return DecodeImage(*file(i), options);
  const ImageHeader header = Header(i);
  const Index area = stored_shape_.area();
  const int channels = stored_shape_.channels;
  Image image(stored_shape_);
  stack_->Read(i * area * channels, image.pixels);
  if (channels > 1 && !channels_first_) {
    const std::vector<float> interleaved = image.pixels;
    for (int channel = 0; channel < channels; ++channel) {
      for (Index at = 0; at < area; ++at)
        image.pixels[channel * area + at] = interleaved[at * channels + channel];
    }
  }
  if (stack_->kind() == 'f' &&
      !std::ranges::all_of(image.pixels, [](float value) { return std::isfinite(value); })) {
    throw InputError("holds NaN or infinity; replace those values");
  }

  const DeepRange of_type{0, stack_->kind() == 'f' || stack_->kind() == 'b' ? 1
                             : stack_->value_bytes() == 2                   ? 65535.0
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

ImageSurvey SurveyImages(const ImageSet& images, Progress& progress) {
  constexpr Index kHeaders = 256;
  constexpr Index kDecoded = 32;  // For their colour. Deep images are all decoded, for their range.
  struct Seen {
    ImageShape shape;  // Empty if the image is unreadable, which describing it will report.
    std::optional<bool> coloured;
    std::optional<std::pair<float, float>> deep_extremes;
  };
  const std::vector<Index> sample = Random(0).Sample(images.size(), kHeaders);
  std::vector<Seen> seen(sample.size());
  progress.Begin("Surveying images", std::ssize(sample));
  ParallelEach(std::ssize(sample), [&](Index i) {
    progress.Advance();
    ReasonForFailure([&] {
      const ImageHeader header = images.Header(sample[i]);
      if (header.deep || i < kDecoded) {
        const Image image = images.Decode(sample[i], {.least_side = 64, .deep_range = DeepRange{0, 1}});
        const auto [lowest, highest] = std::ranges::minmax(image.pixels);
        if (header.deep) seen[i].deep_extremes = {lowest, highest};
        seen[i].coloured = IsColoured(image);
      }
      seen[i].shape = header.shape;
    });
  });
  std::erase_if(seen, [](const Seen& image) { return image.shape.area() == 0; });
  if (seen.empty()) return {.median = {1, 1, 1}};

  const auto median = [&](int ImageShape::* side) {
    const auto middle = seen.begin() + std::ssize(seen) / 2;
    std::ranges::nth_element(seen, middle, {}, [&](const Seen& image) { return image.shape.*side; });
    return middle->shape.*side;
  };
  const auto count = [&](bool coloured) {
    return std::ranges::count(seen, std::optional(coloured), &Seen::coloured);
  };
  ImageSurvey survey{.median = {median(&ImageShape::width), median(&ImageShape::height),
                                10 * count(true) > count(false) ? 3 : 1}};

  float lowest = std::numeric_limits<float>::infinity();
  float highest = -lowest;
  for (const Seen& image : seen) {
    if (!image.deep_extremes) continue;
    lowest = std::min(lowest, image.deep_extremes->first);
    highest = std::max(highest, image.deep_extremes->second);
  }
  if (lowest <= highest) survey.deep_range = ChooseRange(lowest, highest);
  return survey;
}

}  // namespace fewsight
