#include "fewsight/dataset/exported_guesses.h"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "fewsight/formats/canonical_path.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;
constexpr std::string_view kEnding = ".guesses.csv";

// Those of the export at `path`. If that was renamed, they are in a table beside it whose own export is gone,
// and most of which `fit`.
std::vector<Answer> ReadGuesses(const Path& path, const std::function<bool(const Answer&)>& fit,
                                Progress& progress) {
  if (path.empty()) return {};
  Path own = Canonical(path);
  if (own.filename() == "labels" && !fs::exists(ExportedGuessesPath(own)))
    own = own.parent_path();  // YOLO's.
  Path table = ExportedGuessesPath(own);
  std::error_code unreadable;
  for (fs::directory_iterator entry(own.parent_path(), unreadable);
       entry != fs::directory_iterator() && !fs::exists(table); ++entry) {
    const std::string name = entry->path().filename().string();
    if (name.size() <= kEnding.size() || name[0] != '.' || !name.ends_with(kEnding) ||
        fs::exists(own.parent_path() / name.substr(1, name.size() - kEnding.size() - 1)))
      continue;
    const std::vector<Answer> guesses = ReadAnswers(entry->path());
    if (2 * std::ranges::count_if(guesses, fit) > std::ssize(guesses)) table = entry->path();
  }
  std::vector<Answer> exported = fs::exists(table) ? ReadAnswers(table) : std::vector<Answer>();
  if (exported.empty()) return exported;
  progress.Note(
      fmt::format("{}: the guesses that were exported there, and are unchanged, are not taken for your "
                  "answers. If you have checked them all, remove {}.",
                  path.string(), table.string()));
  return exported;
}

bool IsAsGuessed(const Annotation& annotation, const Answer& guess) {
  const double across = kGuessScale / (annotation.relative ? 1 : std::max(1, annotation.stated_size.width));
  const double down = kGuessScale / (annotation.relative ? 1 : std::max(1, annotation.stated_size.height));
  const double rounding = annotation.relative ? 3 : 1.01 * std::max(across, down);  // VOC has whole pixels.
  const Box now = annotation.box.Scaled(across, down);
  const Box was = *guess.where.box;
  return guess.label == annotation.label &&
         std::max({std::abs(was.x - now.x), std::abs(was.y - now.y), std::abs(was.width - now.width),
                   std::abs(was.height - now.height)}) <= rounding;
}

std::string ClassOf(const std::string& file) { return file.substr(0, file.find('/')); }
std::string PhotoOf(const std::string& file) { return file.substr(file.find('/') + 1); }

}  // namespace

Path ExportedGuessesPath(const Path& exported) {
  return exported.parent_path() / fmt::format(".{}{}", exported.filename().string(), kEnding);
}

std::set<std::string> GuessedInTree(const Path& root, const std::set<std::string>& files,
                                    Progress& progress) {
  const std::vector<Answer> guesses =
      ReadGuesses(root, [&](const Answer& guess) { return files.contains(guess.id); }, progress);
  std::map<std::string, std::string> class_now;
  for (auto file = files.begin(); !guesses.empty() && file != files.end(); ++file)
    class_now[PhotoOf(*file)] = ClassOf(*file);
  // A class whose folder is gone has the name of the folder that holds most of its guesses.
  std::map<std::string, std::map<std::string, Index>> moves;
  for (const Answer& guess : guesses) {
    if (class_now.contains(PhotoOf(guess.id)) && !fs::exists(root / ClassOf(guess.id)))
      ++moves[ClassOf(guess.id)][class_now[PhotoOf(guess.id)]];
  }
  std::set<std::string> guessed;
  for (const Answer& guess : guesses) {
    const auto moved = moves.find(ClassOf(guess.id));
    guessed.insert(moved == moves.end() ? guess.id
                                        : std::ranges::max_element(
                                              moved->second, {},
                                              [](const auto& entry) {
                                                return entry.second;
                                              })->first +
                                              "/" + PhotoOf(guess.id));
  }
  return guessed;
}

void MarkExportedGuesses(Boxes& boxes, const Path& path, Progress& progress) {
  const std::set<std::string> named(boxes.named.begin(), boxes.named.end());
  std::unordered_multimap<std::string_view, const Annotation*> by_id;
  for (const Annotation& annotation : boxes.annotations) by_id.emplace(annotation.id, &annotation);
  const auto is_there = [&](const Answer& guess) {
    const auto [first, end] = by_id.equal_range(guess.id);
    return guess.where.box
               ? std::any_of(first, end, [&](const auto& entry) { return IsAsGuessed(*entry.second, guess); })
               : named.contains(guess.id) && first == end;
  };
  std::unordered_map<std::string, std::vector<Answer>> guesses;
  for (Answer& guess : ReadGuesses(path, is_there, progress)) {
    std::vector<Answer>& own = guesses[guess.id];
    if (guess.where.box) own.push_back(std::move(guess));
  }
  std::set<std::string> changed;
  for (Annotation& annotation : boxes.annotations) {
    if (!guesses.contains(annotation.id)) continue;
    annotation.guessed = std::erase_if(guesses[annotation.id], [&](const Answer& guess) {
                           return IsAsGuessed(annotation, guess);
                         }) > 0;
    if (!annotation.guessed) changed.insert(annotation.id);
  }
  std::erase_if(boxes.named, [&](const std::string& id) {
    return guesses.contains(id) && guesses[id].empty() && !changed.contains(id);
  });
}

}  // namespace fewsight
