#include "fewsight/detect/photo.h"

#include <opencv2/imgproc.hpp>

namespace fewsight {
namespace {

// Photos are spread over our threads already. Our OpenCV is a private copy, so the process's own keeps its
// threads.
const bool kSingleThreaded = (cv::setNumThreads(0), true);

cv::Mat Wrap(const BytePlane& plane) {
  return {static_cast<int>(plane.rows()), static_cast<int>(plane.cols()), CV_8U,
          const_cast<std::uint8_t*>(plane.data())};
}

// draw(channel, out) fills each plane.
template <class Draw>
Planes MakePlanes(Index width, Index height, const Draw& draw) {
  Planes planes;
  for (int channel = 0; channel < 3; ++channel) {
    planes[channel] = BytePlane::Uninitialised(height, width);
    cv::Mat out = Wrap(planes[channel]);
    draw(channel, out);
  }
  return planes;
}

}  // namespace

Photo::Photo(const Image& image, ImageShape full) : full_(full) {
  octaves_.push_back(MakePlanes(image.shape.width, image.shape.height, [&](int channel, cv::Mat& out) {
    cv::Mat(out.size(), CV_32F, const_cast<float*>(image.plane(channel % image.shape.channels).data()))
        .convertTo(out, CV_8U, 255);
  }));
  while (std::min(octaves_.back()[0].rows(), octaves_.back()[0].cols()) >= 16) {
    const Planes& finer = octaves_.back();
    octaves_.push_back(MakePlanes(finer[0].cols() / 2, finer[0].rows() / 2, [&](int channel, cv::Mat& out) {
      cv::resize(Wrap(finer[channel]), out, out.size(), 0, 0, cv::INTER_LINEAR);
    }));
  }
}

Planes Photo::Resize(Index width, Index height) const {
  auto source = octaves_.begin();
  while (source + 1 != octaves_.end() && 10 * (*source)[0].cols() >= 17 * width) ++source;
  return MakePlanes(width, height, [&](int channel, cv::Mat& out) {
    cv::resize(Wrap((*source)[channel]), out, out.size());
  });
}

Planes Photo::Cut(const Box& box, Index width, Index height) const {
  auto source = octaves_.begin();
  const auto within = [&] {
    return box.Scaled(double((*source)[0].cols()) / full_.width, double((*source)[0].rows()) / full_.height);
  };
  while (source + 1 != octaves_.end() &&
         std::min(within().width / double(width), within().height / double(height)) > 1.5)
    ++source;
  const Box part = within();
  const double x_scale = part.width / static_cast<double>(width);
  const double y_scale = part.height / static_cast<double>(height);
  const cv::Matx23d to_source(x_scale, 0, part.x + x_scale / 2 - 0.5, 0, y_scale, part.y + y_scale / 2 - 0.5);
  return MakePlanes(width, height, [&](int channel, cv::Mat& out) {
    cv::warpAffine(Wrap((*source)[channel]), out, to_source, out.size(),
                   cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  });
}

BytePlane ToGrey(const Planes& planes) {
  BytePlane grey = BytePlane::Uninitialised(planes[0].rows(), planes[0].cols());
  for (std::size_t i = 0; i < grey.values().size(); ++i)
    grey.data()[i] = static_cast<std::uint8_t>(
        (77 * planes[0].data()[i] + 150 * planes[1].data()[i] + 29 * planes[2].data()[i]) >> 8);
  return grey;
}

Image ToImage(const Planes& planes) {
  Image image({static_cast<int>(planes[0].cols()), static_cast<int>(planes[0].rows()), 3});
  for (int channel = 0; channel < 3; ++channel)
    std::ranges::transform(planes[channel].values(), image.plane(channel).begin(),
                           [](float value) { return value / 255; });
  return image;
}

}  // namespace fewsight
