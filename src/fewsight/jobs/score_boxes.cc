#include "fewsight/jobs/score_boxes.h"

#include <map>
#include <set>

#include "fewsight/base/text.h"
#include "fewsight/dataset/run_record.h"
#include "fewsight/detect/average_precision.h"
#include "fewsight/pipeline/regions.h"

namespace fewsight {
namespace {

struct ScoredPhoto {
  std::vector<GroundTruthBox> truth;
  std::map<std::string, std::vector<const Answer*>> found;  // By folded class, most confident first.
};

// Boxes in shares, or on a resized or unturned copy, need the photo. The run says where it is.
Box InPixels(const Annotation& annotation, const std::string& id, std::span<const TableSource> inputs) {
  if (!annotation.relative && annotation.stated_size.area() == 0) return annotation.box;
  Path file = inputs.empty() ? Path() : inputs[0].path();
  if (std::filesystem::is_directory(file)) file /= id;
  ImageHeader header;
  const bool readable = !ReasonForFailure([&] { header = ReadImageHeader(file); });
  if (!readable && annotation.relative)
    throw InputError(
        "{}: its boxes are in shares, and the photo {} is not where the run read it. Put it back, or give "
        "boxes in pixels.",
        annotation.place, Quote(id));
  const bool as_stated = header.shape.width == annotation.stated_size.width &&
                         header.shape.height == annotation.stated_size.height;
  return !readable || as_stated ? annotation.box : PlaceOnImage(annotation, header).value_or(Region()).pixels;
}

double Precision(const std::map<Index, ScoredPhoto>& photos, const ClassPrecision& of, int label,
                 double overlap, Protocol protocol) {
  std::vector<Judged> judged;
  const std::string name = Fold(of.name);
  for (const auto& [item, photo] : photos) {
    if (!photo.found.contains(name)) continue;
    std::vector<Box> boxes;
    std::vector<float> confidences;
    for (const Answer* const answer : photo.found.at(name)) {
      if (protocol == Protocol::kCoco && boxes.size() == 100) break;
      boxes.push_back(*answer->where.box);
      confidences.push_back(answer->confidence.value_or(1));
    }
    const std::vector<Verdict> verdicts = JudgeBoxes(boxes, photo.truth, label, overlap, protocol);
    for (std::size_t i = 0; i < boxes.size(); ++i) judged.push_back({confidences[i], verdicts[i]});
  }
  return AveragePrecision(PrecisionCurve(std::move(judged), of.boxes), protocol);
}

}  // namespace

std::vector<ClassPrecision> ScoreBoxes(std::span<const Answer> answers, const Path& results,
                                       const TableSource& truth, Progress& progress) {
  const Boxes read = ReadBoxes(truth);
  std::set<std::string> different;
  for (const Answer& answer : answers) different.insert(answer.id);
  const std::vector<std::string> ids(different.begin(), different.end());
  const IdIndex index(ids, results);
  std::map<Index, ScoredPhoto> photos;
  for (const std::string& id : read.named) {
    if (!index.Matches(id).empty()) photos[index.Find(id, truth.name())];
  }
  if (photos.empty())
    throw InputError("{}: names none of the photos in {}, whose ids are like {}.", truth.name(),
                     results.string(), Quote(ids[0]));

  const std::vector<TableSource> inputs = ReadRunRecord(results).Inputs("input");
  std::vector<ClassPrecision> classes;
  Index elsewhere = 0;
  for (const Annotation& annotation : read.annotations) {
    elsewhere += index.Matches(annotation.id).empty() ? 1 : 0;
    if (index.Matches(annotation.id).empty() || annotation.rejected) continue;
    const Index item = index.Find(annotation.id, annotation.place);
    const std::string name = annotation.label.empty() ? kNoClass : annotation.label;
    const auto label =
        std::ranges::find(classes, Fold(name), [](const ClassPrecision& one) { return Fold(one.name); }) -
        classes.begin();
    if (label == std::ssize(classes)) classes.push_back({name});
    const Box box = InPixels(annotation, ids[item], inputs);
    const GroundTruthBox object{box, static_cast<int>(label), annotation.difficult, annotation.crowd,
                                IsClick(box)};
    if (object.box.area() == 0) continue;
    photos[item].truth.push_back(object);
    classes[label].boxes += object.counts() ? 1 : 0;
  }
  if (elsewhere > 0)
    progress.Note(fmt::format("Not scored: {} boxes on photos that are not in the results.", elsewhere));
  for (const Answer& answer : answers) {
    const auto photo = photos.find(std::ranges::lower_bound(ids, answer.id) - ids.begin());
    if (photo != photos.end() && answer.where.box && answer.where.box->area() > 0)
      photo->second.found[Fold(answer.guess)].push_back(&answer);
  }
  for (auto& [item, photo] : photos) {
    for (auto& [name, found] : photo.found)
      std::ranges::stable_sort(found, std::greater(), &Answer::confidence);
  }

  for (int label = 0; ClassPrecision & one : classes) {
    one.voc = Precision(photos, one, label, 0.5, Protocol::kVoc);
    one.coco_half = Precision(photos, one, label, 0.5, Protocol::kCoco);
    for (int step = 0; step < 10; ++step)
      one.coco += Precision(photos, one, label, 0.5 + 0.05 * step, Protocol::kCoco) / 10;
    ++label;
  }
  std::erase_if(classes, [](const ClassPrecision& one) { return one.boxes == 0; });
  if (classes.empty())
    throw InputError("{}: has no box that counts on those photos. Give the true boxes.", truth.name());
  std::ranges::sort(classes, NaturalLess, &ClassPrecision::name);
  return classes;
}

}  // namespace fewsight
