#include "fewsight/dataset/yolo.h"

#include <yaml-cpp/yaml.h>

#include "fewsight/base/error.h"
#include "fewsight/base/limits.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/name_list.h"

namespace fewsight {
namespace {

// `names` is a list, or a map from numbers.
std::vector<std::string> ReadYamlNames(const Path& path) {
  try {
    const YAML::Node names = YAML::Load(ReadText(InputFile(path)))["names"];
    if (!names || !names.IsMap())
      return names ? names.as<std::vector<std::string>>() : std::vector<std::string>();
    std::vector<std::string> list;
    for (const auto& entry : names) {
      const Index number = std::min(ParseCount(entry.first.as<std::string>()).value_or(0), limits::kClasses);
      while (std::ssize(list) <= number) list.push_back(std::to_string(list.size()));
      list[number] = entry.second.as<std::string>();
    }
    return list;
  } catch (const YAML::Exception& error) {
    throw InputError("{}: its names cannot be read: {}. Correct it.", path.string(),
                     EscapeBytes(error.what()));
  }
}

}  // namespace

std::vector<std::string> FindYoloNames(const Path& folder) {
  for (const char* const above : {".", "..", "../.."}) {
    for (const char* const name : {"data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names"}) {
      const Path path = folder / above / name;
      if (std::filesystem::is_regular_file(path))
        return Extension(path).starts_with(".y") ? ReadYamlNames(path) : ReadNameList(path, {}, std::nullopt);
    }
  }
  return {};
}

void ReadYolo(const InputFile& file, const std::string& id, std::span<const std::string> names,
              std::vector<Annotation>& out) {
  const std::string text = ReadText(file);
  std::string_view rest = text;
  for (Index number = 1; !rest.empty(); ++number) {
    std::string_view line = TakeLine(rest);
    const std::string_view label = TakeWord(line);
    if (label.empty()) continue;
    const Index known = ParseCount(label).value_or(std::ssize(names));
    const std::string place = fmt::format("{}, line {}", file.name(), number);
    double values[4];
    for (double& value : values) value = Coordinate(TakeWord(line), place);
    const auto [x, y, width, height] = values;
    TakeWord(line);  // A confidence.
    if (!TakeWord(line).empty())
      throw InputError("{}: holds an outline or key points. Export plain boxes.", place);
    out.push_back({id,
                   place,
                   {x - width / 2, y - height / 2, width, height},
                   true,
                   {},
                   known < std::ssize(names) ? names[known] : std::string(label)});
  }
}

}  // namespace fewsight
