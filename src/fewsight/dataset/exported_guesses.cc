#include "fewsight/dataset/exported_guesses.h"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

namespace fewsight {
namespace {

Path FindTable(const Path& path) {
  if (path.empty()) return {};
  const Path own = (std::filesystem::weakly_canonical(std::filesystem::absolute(path)) / "").parent_path();
  for (const Path& exported : {own, own.parent_path()}) {
    if (std::filesystem::exists(ExportedGuessesPath(exported)) &&
        (exported == own || own.filename() == "labels"))
      return ExportedGuessesPath(exported);
  }
  return {};
}

}  // namespace

Path ExportedGuessesPath(const Path& exported) {
  return exported.parent_path() / fmt::format(".{}.guesses.csv", exported.filename().string());
}

std::vector<Answer> ReadExportedGuesses(const Path& path) {
  const Path table = FindTable(path);
  return table.empty() ? std::vector<Answer>() : ReadAnswers(table);
}

bool MarkExportedGuesses(Boxes& boxes, const Path& path) {
  std::unordered_map<std::string, std::vector<Answer>> guesses;
  for (Answer& guess : ReadExportedGuesses(path)) {
    std::vector<Answer>& own = guesses[guess.id];
    if (guess.where.box) own.push_back(std::move(guess));
  }
  std::set<std::string> changed;
  for (Annotation& annotation : boxes.annotations) {
    if (!guesses.contains(annotation.id)) continue;
    const double across = kGuessScale / (annotation.relative ? 1 : std::max(1, annotation.stated_size.width));
    const double down = kGuessScale / (annotation.relative ? 1 : std::max(1, annotation.stated_size.height));
    const double rounding = annotation.relative ? 3 : 1.01 * std::max(across, down);  // VOC has whole pixels.
    const Box now = annotation.box.Scaled(across, down);
    annotation.guessed =
        std::erase_if(guesses[annotation.id], [&](const Answer& guess) {
          const Box was = *guess.where.box;
          return guess.label == annotation.label &&
                 std::max({std::abs(was.x - now.x), std::abs(was.y - now.y), std::abs(was.width - now.width),
                           std::abs(was.height - now.height)}) <= rounding;
        }) > 0;
    if (!annotation.guessed) changed.insert(annotation.id);
  }
  std::erase_if(boxes.named, [&](const std::string& id) {
    return guesses.contains(id) && guesses[id].empty() && !changed.contains(id);
  });
  return !guesses.empty();
}

void NoteExportedGuesses(const Path& path, Progress& progress) {
  progress.Note(
      fmt::format("{}: the guesses that were exported there, and are unchanged, are not taken for your "
                  "answers. If you have checked them all, remove {}.",
                  path.string(), FindTable(path).string()));
}

}  // namespace fewsight
