// Prints the source file that holds dlib's frontal face detector, for features/faces/finder.cc.
#include <dlib/image_processing/frontal_face_detector.h>

#include <cstdio>

int main() try {
  const std::string bytes = dlib::get_serialized_frontal_faces();
  std::printf("#include <string>\nnamespace fewsight {\nstd::string SerialisedFaceDetector() { return {\"");
  for (const unsigned char byte : bytes) std::printf("\\%o", byte);
  std::printf("\", %zu}; }\n}\n", bytes.size());
  return std::fflush(stdout) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
