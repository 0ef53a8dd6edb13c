#include "fewsight/dataset/export/trees.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <set>
#include <sstream>

namespace fewsight {
namespace {

// One visible folder, whatever the label is. Different labels get different names.
std::string FolderName(std::string_view label) {
  constexpr std::size_t kLongest = 200;
  std::string name;
  for (const char c : label) {
    const bool plain = static_cast<unsigned char>(c) >= ' ' && c != '/' && c != '\\' && c != '%' &&
                       (c != '.' || !name.empty());
    const bool continues = (c & 0xC0) == 0x80;
    if (name.size() >= kLongest && !continues) return fmt::format("{}%{:08x}", name, Checksum({&label, 1}));
    name += plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return name;
}

}  // namespace

std::vector<ExportedFile> AsClassFolders(const Exported& exported) {
  std::vector<ExportedFile> files;
  for (const ExportedPhoto& photo : exported.photos) {
    std::set<std::string> labels = {""};
    for (const Answer& answer : photo.answers) {
      const bool guessed = !photo.confirmed.contains(answer.label);
      if (labels.insert(answer.label).second)
        files.push_back(
            {.path = FolderName(answer.label) / photo.below, .photo = &photo, .guessed = guessed});
    }
  }
  return files;
}

std::vector<ExportedFile> AsVoc(const Exported& exported) {
  std::vector<ExportedFile> files;
  for (const ExportedPhoto& photo : exported.photos) {
    pugi::xml_document document;
    pugi::xml_node root = document.append_child("annotation");
    root.append_child("filename").text() = photo.name.c_str();
    const auto add = [](pugi::xml_node to, std::initializer_list<std::pair<const char*, double>> values) {
      for (const auto& [name, value] : values) to.append_child(name).text() = std::lround(value);
    };
    add(root.append_child("size"), {{"width", photo.frame().width},
                                    {"height", photo.frame().height},
                                    {"depth", photo.header.shape.channels}});
    for (const Answer& answer : photo.answers) {
      if (answer.label.empty()) continue;
      pugi::xml_node object = root.append_child("object");
      object.append_child("name").text() = answer.label.c_str();
      add(object, {{"truncated", 0}, {"difficult", 0}});
      const auto [x, y, width, height] = photo.BoxOf(answer);
      add(object.append_child("bndbox"),
          {{"xmin", x + 1}, {"ymin", y + 1}, {"xmax", x + width}, {"ymax", y + height}});
    }
    std::ostringstream text;
    document.save(text, "  ");
    files.push_back({Path(photo.below).replace_extension(".xml"), text.str()});
  }
  return files;
}

std::vector<ExportedFile> AsYolo(const Exported& exported) {
  std::map<Index, std::string> names;
  for (const auto& [name, number] : exported.classes) names[number] = name;
  std::string yaml = "train: images\nval: images\nnames:\n";
  std::string list;
  for (const auto& [number, name] : names) {
    yaml += fmt::format("  {}: {}\n", number, nlohmann::json(name).dump());  // A JSON string is a YAML one.
    std::ranges::replace_copy(name, std::back_inserter(list), '\n', ' ');
    list += '\n';
  }
  std::vector<ExportedFile> files = {{"data.yaml", yaml}, {"classes.txt", list}};
  for (const ExportedPhoto& photo : exported.photos) {
    std::string lines;
    for (const Answer& answer : photo.answers) {
      const auto [x, y, width, height] = photo.RelativeBoxOf(answer);
      if (!answer.label.empty())
        lines += fmt::format("{} {:.7f} {:.7f} {:.7f} {:.7f}\n", exported.classes.at(answer.label),
                             x + width / 2, y + height / 2, width, height);
    }
    files.push_back({("labels" / photo.below).replace_extension(".txt"), std::move(lines)});
    files.push_back({.path = "images" / photo.below, .photo = &photo});
  }
  return files;
}

}  // namespace fewsight
