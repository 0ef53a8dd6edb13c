#include "fewsight/features/faces/finder.h"

#include <dlib/image_processing/frontal_face_detector.h>
#include <dlib/image_processing/shape_predictor.h>

#include <filesystem>
#include <sstream>

#include "fewsight/base/error.h"
#include "fewsight/image/resample.h"

namespace fewsight {

std::string SerialisedFaceDetector();  // The build makes it; see features/CMakeLists.txt.

namespace {

constexpr const char* kLandmarkModel = "/usr/share/dlib/shape_predictor_68_face_landmarks.dat";

struct Found {
  Box box;  // In pixels of the image.
  double score = 0;
};

// With `margin` repeated pixels on each side.
dlib::array2d<unsigned char> ToBytes(const Image& grey, int margin) {
  const auto [width, height, channels] = grey.shape;
  dlib::array2d<unsigned char> bytes(height + 2 * margin, width + 2 * margin);
  for (int y = 0; y < bytes.nr(); ++y) {
    const float* const row = &grey.pixels[Index{std::clamp(y - margin, 0, height - 1)} * width];
    for (int x = 0; x < bytes.nc(); ++x)
      bytes[y][x] = static_cast<unsigned char>(
          std::clamp(256 * row[std::clamp(x - margin, 0, width - 1)], 0.0F, 255.0F));
  }
  return bytes;
}

// The detector sees faces from 80 pixels of the scaled image, best first.
std::vector<Found> Detect(const Image& image, double scale, int margin, double min_score) {
  const auto scaled = [&](int length) { return std::max(1, static_cast<int>(std::lround(length * scale))); };
  const auto bytes =
      ToBytes(Resample(image, {scaled(image.shape.width), scaled(image.shape.height), 1}), margin);
  static const dlib::frontal_face_detector kTrained = [] {
    std::istringstream stream(SerialisedFaceDetector());
    dlib::frontal_face_detector trained;
    deserialize(trained, stream);
    return trained;
  }();
  thread_local dlib::frontal_face_detector detector = kTrained;  // It keeps the image's features.
  std::vector<dlib::rect_detection> detections;
  detector(bytes, detections, min_score);
  std::vector<Found> found;
  for (const auto& [score, view, box] : detections) {
    const Box pixels{double(box.left() - margin), double(box.top() - margin), double(box.width()),
                     double(box.height())};
    found.push_back({pixels.Scaled(1 / scale, 1 / scale), score});
  }
  return found;
}

const dlib::shape_predictor& Predictor() {
  static const dlib::shape_predictor kPredictor = [] {
    if (!std::filesystem::exists(kLandmarkModel))
      throw SystemError("{} is missing, which faces need. Install the package libdlib-data.", kLandmarkModel);
    dlib::shape_predictor predictor;
    dlib::deserialize(kLandmarkModel) >> predictor;
    return predictor;
  }();
  return kPredictor;
}

}  // namespace

std::vector<Box> FindFaces(const Image& image) {
  constexpr double kHead = 0.2;  // Of the face's side, on each side.
  const double width = image.shape.width;
  const double height = image.shape.height;
  std::vector<Box> faces;
  for (const auto& [box, score] :
       Detect(image, std::min(1.7, 2200 / std::max(width, height)), /*margin=*/8, /*min_score=*/-0.1)) {
    const double more = kHead * box.width;
    const Box head{box.x - more, box.y - 1.3 * more, box.width + 2 * more, box.height + 2 * more};
    faces.push_back(head.Scaled(1 / width, 1 / height).Intersection({0, 0, 1, 1}));
  }
  std::ranges::sort(faces, {}, &Box::x);
  return faces;
}

void PrepareLandmarks() { Predictor(); }

Landmarks PlaceLandmarks(const Image& grey) {
  const double width = grey.shape.width;
  const double height = grey.shape.height;
  const double side = std::min(std::sqrt(width * height), 1.3 * std::min(width, height));
  Box face{width / 2 - 0.35 * side, height / 2 - 0.31 * side, 0.7 * side, 0.7 * side};
  for (const auto& [box, score] : Detect(grey, std::min(128 / side, 256 / std::max(width, height)),
                                         /*margin=*/16, /*min_score=*/-0.7)) {
    if (box.IoU(face) < 0.3) continue;
    face = box;
    break;
  }
  const dlib::rectangle place(std::lround(face.x), std::lround(face.y), std::lround(face.x + face.width) - 1,
                              std::lround(face.y + face.height) - 1);
  const dlib::full_object_detection shape = Predictor()(ToBytes(grey, 0), place);
  Landmarks landmarks;
  for (std::size_t i = 0; i < landmarks.size(); ++i)
    landmarks[i] = {float(shape.part(i).x()), float(shape.part(i).y())};
  return landmarks;
}

}  // namespace fewsight
