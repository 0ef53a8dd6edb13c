#include "fewsight/dataset/boxes.h"

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/dataset/yolo.h"
#include "fewsight/formats/json.h"

namespace fewsight {
namespace {

using nlohmann::json;

Box FromCorners(double x0, double y0, double x1, double y1) {
  return {std::min(x0, x1), std::min(y0, y1), std::abs(x1 - x0), std::abs(y1 - y0)};
}

bool IsYes(std::string_view text) {
  const std::string word = Lower(Trim(text));
  return word == "true" || word == "yes" || ParseTypedNumber(word).value_or(0) != 0;
}

std::string Text(const json& value) {
  return value.is_string() ? std::string(Trim(value.get<std::string>()))
         : value.is_null() ? ""
                           : value.dump();
}

void ReadBoxTable(const InputFile& file, bool may_be_empty, Boxes& boxes) {
  const Table table = ReadTable(file, {kIdColumn});
  const WhereColumns where(table, /*clicks=*/true);
  if (!where.has_boxes() && !may_be_empty)
    throw InputError(
        "{}: has no boxes. It needs the columns x,y,width,height or xmin,ymin,xmax,ymax, or for clicks x,y.",
        table.name);
  const Index id = *table.Find(kIdColumn);
  const std::optional<Index> label = table.Find(kLabelColumn);
  const std::optional<Index> guess = table.Find("guess");
  const auto is_set = [&](const Record& row, std::optional<Index> column) {
    return column && IsYes(row[*column]);
  };
  const std::optional<Index> difficult =
      table.Find("difficult") ? table.Find("difficult") : table.Find("ignore");
  const std::optional<Index> crowd = table.Find("iscrowd") ? table.Find("iscrowd") : table.Find("crowd");
  for (const Record& row : table.rows) {
    const std::optional<Box> box = where.Read(row).box;
    const std::string_view name = label ? row[*label] : "";
    const std::string_view guessed = guess ? row[*guess] : "";
    // In results, a photo counts as looked at once one of its rows was changed.
    if (!guess || name != guessed) boxes.named.emplace_back(row[id]);
    if (!box) continue;
    boxes.annotations.push_back({.id = std::string(row[id]),
                                 .place = table.Place(row),
                                 .box = *box,
                                 .label = std::string(name),
                                 .difficult = is_set(row, difficult),
                                 .crowd = is_set(row, crowd),
                                 .guessed = !guessed.empty() && name == guessed,
                                 .rejected = !guessed.empty() && name.empty()});
  }
}

// Converters often write numbers as text.
double Number(const json& value, const std::string& place) {
  return value.is_number() ? value.get<double>() : Coordinate(Text(value), place);
}

Box BoxOf(const json& entry, const std::string& place) {
  const json& bbox = entry.at("bbox");
  if (!bbox.is_array() || bbox.size() < 4)
    throw InputError("{}: its bbox is not x, y, width and height. Correct it.", place);
  return {Number(bbox[0], place), Number(bbox[1], place), Number(bbox[2], place), Number(bbox[3], place)};
}

int Side(const json& image, const char* name, const std::string& place) {
  const json side = image.value(name, json());
  return side.is_null() ? 0 : static_cast<int>(std::clamp(Number(side, place), 0.0, 1e9));
}

void ReadJson(const InputFile& file, Boxes& boxes) {
  std::vector<Annotation>& out = boxes.annotations;
  constexpr double kMinConfidence = 0.2;
  try {
    const json root = ParseJson(ReadText(file), file.name());
    const bool coco = root.contains("annotations");
    if (!coco) boxes.searched.emplace();
    std::map<std::string, std::string> classes;
    for (const json& entry : root.value("categories", json())) {
      classes[Text(entry.at("id"))] = Text(entry.at("name"));
      if (entry["id"].is_number_integer()) boxes.class_numbers[Text(entry["name"])] = entry["id"];
    }
    const json categories = root.value("detection_categories", json::object());
    for (const auto& [number, name] : categories.items()) classes[number] = Text(name);
    const auto class_of = [&](const json& entry, const char* key) {
      const std::string number = Text(entry.value(key, json()));
      return classes.contains(number) ? classes[number] : number;
    };
    const auto is_set = [](const json& entry, const char* key) {
      return IsYes(Text(entry.value(key, json())));
    };
    std::map<std::string, const json*> images;
    for (const json& image : root.at("images")) {
      if (coco) {
        images[Text(image.at("id"))] = &image;
        boxes.named.push_back(image.at("file_name"));
        if (image["id"].is_number_integer()) boxes.image_numbers[boxes.named.back()] = image["id"];
        continue;
      }
      const std::string id = image.at("file");
      if (image.value("detections", json()).is_array())
        boxes.named.push_back(boxes.searched->emplace_back(id));
      const std::string place = fmt::format("{}, image {}", file.name(), Quote(id));
      for (const json& detection : image.value("detections", json())) {  // Null for an image that failed.
        if (Number(detection.value("conf", json(1)), place) >= kMinConfidence)
          out.push_back({id, place, BoxOf(detection, place), true, {}, class_of(detection, "category")});
      }
    }
    if (!coco) return;
    for (Index i = 0; const json& entry : root["annotations"]) {
      const std::string place = fmt::format("{}, annotation {}", file.name(), ++i);
      if (!entry.contains("bbox")) continue;
      const auto found = images.find(Text(entry.at("image_id")));
      if (found == images.end())
        throw InputError("{}: its image_id is not among the images. Correct it.", place);
      const json& image = *found->second;
      out.push_back({image.at("file_name"),
                     place,
                     BoxOf(entry, place),
                     false,
                     {Side(image, "width", place), Side(image, "height", place)},
                     class_of(entry, "category_id"),
                     is_set(entry, "ignore"),
                     is_set(entry, "iscrowd")});
    }
  } catch (const json::exception& error) {
    throw InputError("{}: is neither MegaDetector nor COCO JSON: {}. Export it again.", file.name(),
                     EscapeBytes(error.what()));
  }
}

// A VOC file is about the image that has its own name: the name inside it is often out of date.
void ReadXml(const InputFile& file, const std::string& own_name, Boxes& boxes) {
  const std::string bytes = file.All();
  pugi::xml_document document;
  if (const auto result = document.load_buffer(bytes.data(), bytes.size()); !result) {
    throw InputError("{}, byte {}: is not valid XML: {}. Export it again.", file.name(), result.offset,
                     result.description());
  }
  const pugi::xml_node voc = document.child("annotation");
  if (!voc && !document.child("dataset"))
    throw InputError("{}: is neither Pascal VOC nor dlib XML. Give one of those.", file.name());
  const ImageShape size{voc.child("size").child("width").text().as_int(),
                        voc.child("size").child("height").text().as_int()};
  if (voc) boxes.named.push_back(own_name);
  for (const pugi::xml_node object : voc.children("object")) {
    const auto at = [&](const char* name) {
      return Coordinate(object.child("bndbox").child_value(name), file.name());
    };
    Box box = FromCorners(at("xmin"), at("ymin"), at("xmax"), at("ymax"));
    box = {box.x - 1, box.y - 1, box.width + 1,
           box.height + 1};  // VOC counts from 1, and includes both ends.
    boxes.annotations.push_back({own_name, file.name(), box, false, size,
                                 std::string(Trim(object.child_value("name"))),
                                 IsYes(object.child_value("difficult"))});
  }
  for (const pugi::xml_node image : document.child("dataset").child("images").children("image")) {
    boxes.named.emplace_back(image.attribute("file").value());
    for (const pugi::xml_node box : image.children("box")) {
      const auto at = [&](const char* name) { return Coordinate(box.attribute(name).value(), file.name()); };
      boxes.annotations.push_back({boxes.named.back(),
                                   file.name(),
                                   {at("left"), at("top"), at("width"), at("height")},
                                   false,
                                   {},
                                   std::string(Trim(box.child_value("label"))),
                                   IsYes(box.attribute("ignore").value())});
    }
  }
}

void ReadFolder(const Path& folder, Boxes& boxes) {
  for (const char* const usual : {"Annotations", "labels"}) {  // The top of a data set has other text files.
    if (std::filesystem::is_directory(folder / usual)) return ReadFolder(folder / usual, boxes);
  }
  std::vector<Path> files(std::filesystem::recursive_directory_iterator(folder), {});
  std::ranges::sort(files);
  const bool voc = std::ranges::count(files, ".xml", Extension) > 0;
  const std::vector<std::string> names = voc ? std::vector<std::string>() : FindYoloNames(folder);
  for (Index number = 0; const std::string& name : names) boxes.class_numbers[name] = number++;
  for (const Path& path : files) {
    const std::string stem = Lower(path.stem().string());
    if (stem.starts_with('.') || Extension(path) != (voc ? ".xml" : ".txt") || stem == "classes" ||
        stem.starts_with("readme"))
      continue;
    const std::string id = EscapeBytes(path.lexically_relative(folder).replace_extension().string());
    if (voc) {
      ReadXml(InputFile(path), id, boxes);
    } else {
      ReadYolo(InputFile(path), boxes.named.emplace_back(id), names, boxes.annotations);
    }
  }
}

}  // namespace

double Coordinate(std::string_view text, const std::string& place) {
  const double value = ParseTypedNumber(Trim(text)).value_or(NAN);
  if (!std::isfinite(value))
    throw InputError("{}: {} is not a number. Write pixels or seconds like 12.5.", place, Quote(text));
  return value;
}

Boxes ReadBoxes(const TableSource& source, bool may_be_empty) {
  const Path path = source.name();
  Boxes boxes;
  const std::vector<Annotation>& annotations = boxes.annotations;
  if (std::filesystem::is_directory(source.path())) {
    ReadFolder(path, boxes);
  } else if (Extension(path) == ".json") {
    ReadJson(source.Open(), boxes);
  } else if (Extension(path) == ".xml") {
    ReadXml(source.Open(), path.stem().string(), boxes);
  } else {
    ReadBoxTable(source.Open(), may_be_empty, boxes);
  }
  if (annotations.empty() && !may_be_empty)
    throw InputError("{}: holds no boxes. Give a file with some.", path.string());
  return boxes;
}

std::optional<Table> AsEditedResults(const TableSource& source) {
  const std::string extension = Extension(source.name());
  if (std::filesystem::is_directory(source.path()) || extension == ".json" || extension == ".xml")
    return std::nullopt;
  Table table = ReadTable(source.Open(), {kIdColumn});
  return table.Find("guess") && table.Find(kLabelColumn) ? std::optional(std::move(table)) : std::nullopt;
}

WhereColumns::WhereColumns(const Table& table, bool clicks)
    : table_(table), clicks_(clicks), seconds_(table.Find("seconds")) {
  using Names = std::array<std::string_view, 4>;
  for (const Names& names : {Names{"xmin", "ymin", "xmax", "ymax"}, Names{"x", "y", "width", "height"}}) {
    if (has_boxes() ||
        !std::ranges::all_of(names, [&](std::string_view name) { return table.Find(name).has_value(); }))
      continue;
    corners_ = names[0] == "xmin";
    for (const std::string_view name : names) box_.push_back(*table.Find(name));
  }
  // With columns such as w and h, boxes were meant.
  const bool sized = table.Find("width") || table.Find("height") || table.Find("w") || table.Find("h");
  if (clicks && !has_boxes() && !sized && table.Find("x") && table.Find("y"))
    box_ = {*table.Find("x"), *table.Find("y")};
}

double WhereColumns::Number(const Record& row, Index column) const {
  return Coordinate(row[column],
                    fmt::format("{}, column {}", table_.Place(row), Quote(table_.header[column])));
}

Where WhereColumns::Read(const Record& row) const {
  Where where;
  if (seconds_ && !row[*seconds_].empty()) where.seconds = Number(row, *seconds_);
  const auto filled = [&](Index column) { return !row[column].empty(); };
  if (std::ranges::none_of(box_, filled)) return where;
  if (clicks_ && !corners_ && std::none_of(box_.begin() + 2, box_.end(), filled)) {
    where.box = {std::floor(Number(row, box_[0])), std::floor(Number(row, box_[1])), 1, 1};
  } else {
    const Box read{Number(row, box_[0]), Number(row, box_[1]), Number(row, box_[2]), Number(row, box_[3])};
    where.box = corners_ ? FromCorners(read.x, read.y, read.width, read.height) : read;
  }
  return where;
}

}  // namespace fewsight
