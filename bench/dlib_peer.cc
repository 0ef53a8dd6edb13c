// dlib's HOG detector with mirror images, one for each class, on photos scaled so that the smallest object
// fills its window.
//
//   dlib_peer train BOXES.xml SMALLEST_SIDE MODEL
//   dlib_peer scan MODEL FOLDER > results.csv
#include <dlib/data_io.h>
#include <dlib/image_processing.h>
#include <dlib/svm_threaded.h>

#include <cmath>
#include <filesystem>
#include <iostream>
#include <map>
#include <sstream>
#include <thread>

namespace {

using Scanner = dlib::scan_fhog_pyramid<dlib::pyramid_down<6>>;
using Detector = dlib::object_detector<Scanner>;
using Picture = dlib::matrix<dlib::rgb_pixel>;

constexpr double kWindow = 80;
constexpr double kCost = 30;  // At its default of 1 it trains faster, but misses most objects.

void Load(const std::string& path, double scale, Picture& picture) {
  dlib::load_image(picture, path);
  dlib::resize_image(scale, picture);
}

Detector TrainOne(const std::vector<Picture>& pictures, std::vector<std::vector<dlib::rectangle>> boxes) {
  dlib::running_stats<double> aspects;
  for (const auto& own : boxes) {
    for (const dlib::rectangle& box : own) aspects.add(std::log(double(box.width()) / double(box.height())));
  }
  const double stretch = std::exp(aspects.mean() / 2);
  Scanner scanner;
  scanner.set_detection_window_size(std::lround(kWindow * stretch), std::lround(kWindow / stretch));
  dlib::structural_object_detection_trainer<Scanner> trainer(scanner);
  trainer.set_num_threads(std::thread::hardware_concurrency());
  trainer.set_c(kCost);
  const auto refused = dlib::remove_unobtainable_rectangles(trainer, pictures, boxes);
  return trainer.train(pictures, boxes, refused);
}

void Train(const std::filesystem::path& xml, double scale, const std::string& model) {
  dlib::image_dataset_metadata::dataset data;
  dlib::image_dataset_metadata::load_image_dataset_metadata(data, xml);
  std::vector<Picture> pictures(data.images.size());
  std::map<std::string, std::vector<std::vector<dlib::rectangle>>> boxes;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    Load(xml.parent_path() / data.images[i].filename, scale, pictures[i]);
    for (const auto& box : data.images[i].boxes)
      boxes.try_emplace(box.label, pictures.size())
          .first->second[i]
          .push_back(dlib::scale_rect(box.rect, scale));
  }
  const std::size_t count = pictures.size();
  std::vector<std::string> names;
  std::vector<Detector> detectors;
  for (auto& [name, own] : boxes) {
    pictures.resize(count);
    dlib::add_image_left_right_flips(pictures, own);
    names.push_back(name);
    detectors.push_back(TrainOne(pictures, own));
  }
  dlib::serialize(model) << scale << names << detectors;
}

void Scan(const std::string& model, const std::filesystem::path& folder) {
  double scale = 1;
  std::vector<std::string> names;
  std::vector<Detector> detectors;
  dlib::deserialize(model) >> scale >> names >> detectors;
  const std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(folder), {});
  std::vector<std::ostringstream> rows(files.size());
  dlib::parallel_for(0, std::ssize(files), [&](long i) {
    Picture picture;
    Load(files[i], scale, picture);
    std::vector<dlib::rect_detection> found;
    dlib::evaluate_detectors(detectors, picture, found, -1);
    for (const auto& [score, label, box] : found) {
      rows[i] << files[i].filename().string() << ',' << names[label] << ',' << 1 / (1 + std::exp(-score));
      for (const long value : {box.left(), box.top(), long(box.width()), long(box.height())})
        rows[i] << ',' << double(value) / scale;
      rows[i] << '\n';
    }
  });
  std::cout << "id,label,confidence,x,y,width,height\n";
  for (const std::ostringstream& row : rows) std::cout << row.str();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  words.at(0) == "train" ? Train(words.at(1), kWindow / std::stod(words.at(2)), words.at(3))
                         : Scan(words.at(1), words.at(2));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
