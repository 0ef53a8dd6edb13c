#include "fewsight/io/name_list.h"

#include <algorithm>

#include "fewsight/io/csv.h"
#include "fewsight/io/table.h"
#include "fewsight/io/text.h"

namespace fewsight {

std::vector<std::string> ReadNameList(const Path& path, std::initializer_list<std::string_view> headings,
                                      std::optional<Index> expected) {
  const InputFile file(path);
  const std::string text = ReadText(file);
  std::vector<std::string> names;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = Trim(TakeLine(rest));
    const std::size_t last = line.find_last_not_of(",;\t");
    if (line.empty() || (last == std::string_view::npos && !expected)) continue;
    if (last != std::string_view::npos) line = Trim(line.substr(0, last + 1));
    if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) {
      const std::vector<Record> quoted = FirstRecords({file.name(), line});
      if (quoted.size() == 1 && quoted[0].cells.size() == 1) {
        names.push_back(quoted[0].cells[0]);
        continue;
      }
    }
    names.emplace_back(line);
  }
  if (std::ssize(names) == expected) return names;
  const auto top = names.begin() + std::min<Index>(5, std::ssize(names));
  const auto heading =
      std::find_if(names.begin(), top, [&](const std::string& name) { return IsNamed(name, headings); });
  if (heading != top) names.erase(names.begin(), heading + 1);
  return names;
}

}  // namespace fewsight
