#include "fewsight/dataset/export/documents.h"

#include <glib.h>

#include <cmath>
#include <memory>

#include "fewsight/base/text.h"
#include "fewsight/formats/json.h"

namespace fewsight {
namespace {

using nlohmann::json;

double Rounded(double value) { return std::round(1e7 * value) / 1e7; }
double ScoreOf(const Answer& answer) { return std::round(1e4 * answer.confidence.value_or(1)) / 1e4; }
json AsList(const Box& box) {
  return {Rounded(box.x), Rounded(box.y), Rounded(box.width), Rounded(box.height)};
}

json LabelStudioResult(const ExportedPhoto& photo, const Answer& answer, std::size_t number) {
  json result = {{"id", std::to_string(number)}, {"to_name", "image"}, {"score", ScoreOf(answer)}};
  if (!answer.where.box) {
    result.update({{"from_name", "choice"},
                   {"type", "choices"},
                   {"value", {{"choices", json::array({answer.label})}}}});
    return result;
  }
  const json box = AsList(photo.RelativeBoxOf(answer).Scaled(100, 100));
  result.update({{"from_name", "label"},
                 {"type", "rectanglelabels"},
                 {"original_width", photo.header.shape.width},
                 {"original_height", photo.header.shape.height},
                 {"image_rotation", 0},
                 {"value",
                  {{"x", box[0]},
                   {"y", box[1]},
                   {"width", box[2]},
                   {"height", box[3]},
                   {"rotation", 0},
                   {"rectanglelabels", json::array({answer.label})}}}});
  return result;
}

// Each box is a detection of its own class, and those without one are "object".
json AsDetections(const Exported& exported) {
  json root = {{"info", {{"format_version", "1.4"}, {"detector", "fewsight"}}}, {"images", json::array()}};
  for (const ExportedPhoto& photo : exported.photos) {
    json detections = json::array();
    for (const Answer& answer : photo.answers) {
      const std::string category = std::to_string(answer.label.empty() ? std::ssize(exported.classes) + 1
                                                                       : exported.classes.at(answer.label));
      root["detection_categories"][category] = answer.label.empty() ? "object" : answer.label;
      detections.push_back({{"category", category},
                            {"conf", answer.label.empty() ? 1 : ScoreOf(answer)},
                            {"bbox", AsList(photo.RelativeBoxOf(answer))}});
    }
    root["images"].push_back({{"file", photo.name}, {"detections", std::move(detections)}});
  }
  return root;
}

}  // namespace

std::string AsCoco(const Exported& exported) {
  json root = {{"info", {{"description", "fewsight"}}},
               {"images", json::array()},
               {"annotations", json::array()},
               {"categories", json::array()}};
  for (const auto& [name, number] : exported.classes)
    root["categories"].push_back({{"id", number}, {"name", name}});
  json& annotations = root["annotations"];
  for (const ExportedPhoto& photo : exported.photos) {
    root["images"].push_back({{"id", photo.number},
                              {"file_name", photo.name},
                              {"width", photo.header.shape.width},
                              {"height", photo.header.shape.height}});
    for (const Answer& answer : photo.answers) {
      if (answer.label.empty()) continue;
      annotations.push_back({{"id", annotations.size() + 1},
                             {"image_id", photo.number},
                             {"category_id", exported.classes.at(answer.label)},
                             {"bbox", AsList(photo.BoxOf(answer))},
                             {"area", Rounded(photo.BoxOf(answer).area())},
                             {"iscrowd", 0},
                             {"score", ScoreOf(answer)}});
    }
  }
  return root.dump() + "\n";
}

std::string AsLabelStudio(const Exported& exported) {
  json tasks = json::array();
  for (const ExportedPhoto& photo : exported.photos) {
    json results = json::array();
    double min_score = 1;
    for (const Answer& answer : photo.answers) {
      if (answer.label.empty()) continue;
      results.push_back(LabelStudioResult(photo, answer, results.size()));
      min_score = std::min(min_score, ScoreOf(answer));
    }
    const std::unique_ptr<char, void (*)(void*)> path(g_uri_escape_string(photo.below.c_str(), "/", FALSE),
                                                      g_free);
    const json prediction = {
        {"model_version", "fewsight"}, {"score", min_score}, {"result", std::move(results)}};
    tasks.push_back(
        {{"data", {{"image", std::string("/data/local-files/?d=") + path.get()}, {"file", photo.name}}},
         {"predictions", json::array({prediction})}});
  }
  return tasks.dump() + "\n";
}

std::string AsMegaDetector(const Exported& exported, const Path& original) {
  json root =
      original.empty() ? AsDetections(exported) : ParseJson(ReadText(InputFile(original)), original.string());
  // Classes that the file has already keep their numbers.
  json& categories = root["classification_categories"];
  std::map<std::string, std::string> numbers;
  for (const auto& [number, name] : categories.items()) numbers[name.get<std::string>()] = number;
  for (Index next = 1; const auto& [name, unused] : exported.classes) {
    while (categories.contains(std::to_string(next))) ++next;
    categories[numbers.try_emplace(name, std::to_string(next)).first->second] = name;
  }
  std::map<std::string, const ExportedPhoto*> by_name;
  for (const ExportedPhoto& photo : exported.photos) by_name[photo.name] = &photo;
  for (json& image : root["images"]) {
    const auto photo = by_name.find(image.at("file"));
    if (photo == by_name.end() || !image.contains("detections")) continue;
    for (json& detection : image["detections"]) {
      const json& bbox = detection.at("bbox");
      const Box box = Box{bbox.at(0), bbox.at(1), bbox.at(2), bbox.at(3)}.Intersection({0, 0, 1, 1});
      for (const Answer& answer : photo->second->answers) {
        if (answer.label.empty() || photo->second->RelativeBoxOf(answer).IoU(box) < 0.98) continue;
        detection["classifications"] = json::array({json::array({numbers[answer.label], ScoreOf(answer)})});
        break;
      }
    }
  }
  return root.dump() + "\n";
}

}  // namespace fewsight
