#include "fewsight/jobs/export.h"

#include <fstream>
#include <set>

#include "fewsight/base/error.h"
#include "fewsight/base/os/process.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"
#include "fewsight/dataset/boxes.h"
#include "fewsight/dataset/export/documents.h"
#include "fewsight/dataset/export/sidecar.h"
#include "fewsight/dataset/export/trees.h"
#include "fewsight/dataset/exported_guesses.h"
#include "fewsight/dataset/labels.h"
#include "fewsight/dataset/results.h"
#include "fewsight/dataset/topic_names.h"
#include "fewsight/formats/canonical_path.h"
#include "fewsight/jobs/features.h"
#include "fewsight/pipeline/bag_assignment.h"
#include "fewsight/pipeline/given_boxes.h"
#include "fewsight/pipeline/outcome.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

// None if their table can no longer be read. Embedded tags stay as they are in any case.
TagsByBag OwnTags(const RunRecord& record, const Items& items) {
  const std::vector<TableSource> tags = record.Inputs("tags");
  const std::vector<TableSource> names = record.Inputs("names");
  TagsByBag by_item;
  Progress silent;
  if (!tags.empty() && record.Inputs("bags").empty())
    ReasonForFailure([&] {
      by_item = AttachTags(tags[0], names.empty() ? TableSource() : names[0],
                           ReadBagAssignment({}, items, silent), items, silent);
    });
  return by_item;
}

// A person's answers replace the model's for a crop or a shot, and a detector's for a photo. Their labels are
// added to `confirmed`.
std::map<Index, std::vector<Answer>> FinalAnswers(const Source& source, const RunRecord& record, Items& items,
                                                  TagsByBag& confirmed, Progress& progress) {
  const bool detector = record.kind == ModelKind::kDetector;
  const Said said =
      detector ? GatherBoxes({}, source, items, progress) : GatherLabels({}, source, items, progress);
  const std::vector<Statement> labels = detector ? std::vector<Statement>() : said.Labels(progress);
  std::vector<Answer> results = CurrentResults(said, labels, *items.memory, progress);
  // Beside classes, topics that were not named are none.
  if (record.kind.value_or(ModelKind::kTopics) == ModelKind::kTopics &&
      fs::exists(source.out / kLabelsFile) && !labels.empty()) {
    for (Answer& answer : results)
      answer.label = IsTopicName(answer.label) && answer.label == answer.guess ? "" : answer.label;
  }
  std::set<std::string_view> listed;
  for (const Answer& answer : results) listed.insert(answer.id);
  std::vector<Answer> unlisted;  // As after suggest, whose results have only a few items.
  for (const Statement& label : labels) {
    if (!label.label.empty()) confirmed[label.item].push_back(label.label);
    if (label.item < items.collection.size() && !listed.contains(label.id))
      unlisted.push_back({.id = label.id, .where = label.where});
  }
  results.insert(results.end(), unlisted.begin(), unlisted.end());
  Overrule(results, labels);

  std::map<Index, std::vector<Answer>> answers;
  for (Answer& answer : results)
    answers[items.memory->index().Exact(answer.id).value()].push_back(std::move(answer));
  for (const auto& [item, boxes] : detector ? ResolveBoxes(said, progress) : BoxesByItem()) {
    answers[item].clear();
    std::ranges::transform(boxes, std::back_inserter(answers[item]), AsResult);
  }
  return answers;
}

// See ExportedGuessesPath. Sidecars mark their guesses themselves, and Label Studio's are never read.
void WriteGuesses(const Exported& exported, std::span<const ExportedFile> tree, ExportFormat format,
                  const Path& target) {
  const auto is_guess = [](const Answer& answer) {
    return !answer.label.empty() && answer.label == answer.guess;
  };
  std::vector<Answer> guesses;
  if (format == ExportFormat::kFolders) {
    for (const ExportedFile& file : tree) {
      if (file.guessed) guesses.push_back({.id = EscapeBytes(file.path.string())});
    }
  } else {
    for (const ExportedPhoto& photo : exported.photos) {
      const std::string id =
          tree.empty() ? photo.name : EscapeBytes(Path(photo.below).replace_extension().string());
      if (photo.answers.empty() && !photo.looked_at) guesses.push_back({.id = id});
      for (const Answer& answer : photo.answers) {
        if (is_guess(answer))
          guesses.push_back({.id = id,
                             .label = answer.label,
                             .where = {photo.RelativeBoxOf(answer).Scaled(kGuessScale, kGuessScale)}});
      }
    }
  }
  const Path path = ExportedGuessesPath(target);
  // Even an empty one, or the table of an export that was deleted might be taken for this one's.
  ReplaceFiles(path.parent_path(), AsFiles({{path.filename(), FormatAnswers(guesses)}}));
}

// The user's own boxes, whose names and numbers are kept, if they are still there.
std::pair<Path, Boxes> ReadOriginal(const RunRecord& record) {
  for (const char* const role : {"boxes", "regions"}) {
    for (const TableSource& boxes : record.Inputs(role)) {
      if (boxes.exists() && FolderContinuedBy(boxes).empty())
        return {boxes.path(), ReadBoxes(boxes, /*may_be_empty=*/true)};
    }
  }
  return {};
}

void KeepNamesAndNumbers(Exported& exported, const Collection& collection, const Boxes& original, bool json,
                         ExportFormat format) {
  const IdIndex index(collection.ids, collection.path, collection.numbered);
  std::map<Index, std::string> names;
  Index last = 0;
  for (const std::string& name : original.named) {
    if (json && index.Matches(name).size() == 1) names[index.Matches(name)[0]] = name;
    if (original.image_numbers.contains(name)) last = std::max(last, original.image_numbers.at(name));
  }
  if (format == (json ? ExportFormat::kCoco : ExportFormat::kYolo)) exported.classes = original.class_numbers;
  std::set<std::string, decltype(&NaturalLess)> labels(NaturalLess);
  for (ExportedPhoto& photo : exported.photos) {
    if (names.contains(photo.item)) photo.name = names[photo.item];
    photo.number =
        original.image_numbers.contains(photo.name) ? original.image_numbers.at(photo.name) : ++last;
    for (const Answer& answer : photo.answers) labels.insert(answer.label);
  }
  Index next = format == ExportFormat::kYolo ? 0 : 1;
  for (const auto& [name, number] : exported.classes) next = std::max(next, number + 1);
  for (const std::string& label : labels)
    next += !label.empty() && exported.classes.try_emplace(label, next).second ? 1 : 0;
}

std::vector<ExportedPhoto> ListPhotos(const ExportOptions& options, const RunRecord& record, bool faces,
                                      bool boxes, const Source& source, Items& items, Progress& progress) {
  const Collection& collection = items.collection;
  const ExportFormat format = options.format;
  const bool needs_sizes = format != ExportFormat::kFolders && (format != ExportFormat::kXmp || faces);
  const Path root = fs::is_directory(collection.path) ? collection.path : collection.path.parent_path();
  std::vector<ExportedPhoto> photos;
  std::map<Path, int> stems;
  for (Index item = 0; item < collection.size(); ++item)
    stems[Path(collection.ids[item]).replace_extension()]++;
  TagsByBag confirmed = OwnTags(record, items);
  for (auto& [item, answers] : FinalAnswers(source, record, items, confirmed, progress)) {
    for (const Answer& answer : answers) {
      if (!answer.label.empty() && answer.label != answer.guess) confirmed[item].push_back(answer.label);
    }
    const bool looked_at = answers.empty() || std::ranges::any_of(answers, [](const Answer& answer) {
                             return answer.label != answer.guess;
                           });
    for (Answer& answer : answers) {
      if (answer.confidence.value_or(1) < options.min_confidence) answer.label.clear();
    }
    std::erase_if(answers, [&](const Answer& answer) {
      return answer.label.empty() && (record.kind == ModelKind::kDetector || !answer.where.box);
    });
    if (answers.empty() && !boxes && format != ExportFormat::kXmp) continue;  // Nothing is known of it.
    const Path* const file = collection.images.file(item);
    const std::string& id = collection.ids[item];
    photos.push_back({.name = id,
                      .below = file == nullptr ? Path(std::to_string(item) + ".png")
                               : root.empty()  ? *file
                                               : file->lexically_relative(root),
                      .file = file != nullptr ? *file : Path(),
                      .shares_stem = stems[Path(id).replace_extension()] > 1,
                      .item = item,
                      .answers = std::move(answers),
                      .confirmed = {confirmed[item].begin(), confirmed[item].end()},
                      .looked_at = looked_at});
  }
  if (!needs_sizes) return photos;
  progress.Begin("Reading the sizes", std::ssize(photos));
  ParallelEach(std::ssize(photos), [&](Index i) {
    ReasonForFailure([&] { photos[i].header = collection.images.Header(photos[i].item); });
    progress.Advance();
  });
  if (const auto left =
          std::erase_if(photos, [](const ExportedPhoto& photo) { return photo.header.shape.area() == 0; });
      left > 0)
    progress.Note(fmt::format("Left out: {} videos, or photos that cannot be read.", left));
  return photos;
}

// Not through to the disk: one sync follows for all.
void Place(const ExportedFile& file, const Path& path, const ImageSet& images, bool copy) {
  fs::create_directories(path.parent_path());
  if (file.photo != nullptr && !file.photo->file.empty()) {
    if (copy) fs::copy_file(file.photo->file, path);
    if (!copy) fs::create_symlink(fs::absolute(file.photo->file), path);
    return;
  }
  std::ofstream out(path, std::ios::binary);
  out << (file.photo != nullptr ? EncodeImage(images.Decode(file.photo->item, {}), ImageFormat::kPng)
                                : file.bytes);
  out.close();
  if (!out) throw SystemError("{}: cannot be written. Check that the disk has room.", path.string());
}

// They are made in a hidden folder. That becomes `target`, or with `merge` its files move there.
void WriteTree(std::span<const ExportedFile> files, const Path& target, bool merge, const ImageSet& images,
               bool copy, Progress& progress) {
  std::set<Path> different;
  for (const ExportedFile& file : files) {
    if (!different.insert(file.path).second)
      throw InputError("Two photos would both get {}. Rename one, or export to coco.",
                       (target / file.path).string());
  }
  const Path staging =
      (merge ? target : target.parent_path()) / fmt::format(".export-{}.partial", ProcessId());
  try {
    fs::create_directories(staging);
    progress.Begin("Writing", std::ssize(files));
    ParallelEach(std::ssize(files), [&](Index i) {
      Place(files[i], staging / files[i].path, images, copy);
      progress.Advance();
    });
    Descriptor(staging).SyncFileSystem();
    if (!merge) return fs::rename(staging, target);
    for (const ExportedFile& file : files) {
      fs::create_directories((target / file.path).parent_path());
      fs::rename(staging / file.path, target / file.path);
    }
  } catch (...) {
    fs::remove_all(staging);
    throw;
  }
  fs::remove_all(staging);
}

std::vector<ExportedFile> MakeSidecars(const Exported& exported, const Path& target) {
  std::vector<ExportedFile> files = ParallelMap(std::ssize(exported.photos), 1, [&](Index i, Index) {
    const ExportedPhoto& photo = exported.photos[i];
    ExportedFile file;
    if (const auto reason = ReasonForFailure([&] { file = AsSidecar(photo, exported.faces, target); }))
      throw InputError("{}: {}", photo.name, *reason);
    return file;
  });
  std::erase_if(files, [](const ExportedFile& file) { return file.bytes.empty(); });
  return files;
}

void CheckTarget(const Path& target, ExportFormat format, const Path& input) {
  const bool tree =
      format == ExportFormat::kFolders || format == ExportFormat::kVoc || format == ExportFormat::kYolo;
  RequireWritableFolder(format == ExportFormat::kXmp ? target : target.parent_path());
  if (format != ExportFormat::kXmp && fs::exists(target) &&
      !(tree && fs::is_directory(target) && fs::is_empty(target)))
    throw InputError(
        "{}: is there already, and an export replaces nothing. Remove it, or give -o a new path.",
        target.string());
  if (tree && format != ExportFormat::kVoc &&
      *target.lexically_relative(fs::canonical(input)).begin() != "..")
    throw InputError(
        "{}: is inside the collection, which would then hold each photo twice. Give -o a path outside it.",
        target.string());
}

}  // namespace

void VisitOptions(ExportOptions& options, OptionVisitor& visitor) {
  visitor.Files("OUT", "", options.results, "A job's output folder").required = true;
  visitor.Choice("to", options.format, kExportFormats, "The format").required = true;
  visitor.Flag("copy", options.copy, "Copy the photos, instead of linking to them");
  visitor.Files("input", "INPUT", options.input, "Where the job's images are, if they have moved");
  VisitMinConfidence(options.min_confidence, visitor);
}

Index Export(const ExportOptions& options, const Path& to, Progress& progress) {
  Validate(options);
  const RunRecord record = RecordOf(options.results);
  const Path input = options.input.empty() ? InputOf(record, options.results, "Give its images with --input.")
                                           : options.input;
  const Source own{
      .path = input, .out = fs::absolute(ResultsPath(options.results)).parent_path(), .reopened = true};
  Items items = StartItems(own.Open(progress), own, progress);
  const Collection& collection = items.collection;
  if (!collection.has_images())
    throw InputError(
        "{}: is a matrix, and an export is about images. Give those with --input, or use results.csv.",
        input.string());
  const ExportFormat format = options.format;
  const bool document = format == ExportFormat::kCoco || format == ExportFormat::kLabelStudio ||
                        format == ExportFormat::kMegaDetector;
  Path target = Canonical(fs::absolute(to));
  if (document && (fs::is_directory(to) || !to.has_filename()))
    target /= fmt::format("{}.json", kExportFormats[static_cast<int>(format)]);
  CheckTarget(target, format, input);

  const auto [source, features] = record.Restore<DescribeOptions>();
  const bool faces = source.regions.kind == RegionKind::kFaces || features.faces();
  const bool boxes = record.kind == ModelKind::kDetector || !source.regions.empty();
  Exported exported{.photos = ListPhotos(options, record, faces, boxes, own, items, progress),
                    .faces = faces};
  if (exported.photos.empty())
    throw InputError("{}: has no labelled photo to export. Label some with `fewsight review`.",
                     options.results.string());
  const auto [original_path, original] = ReadOriginal(record);
  KeepNamesAndNumbers(exported, collection, original, Extension(original_path) == ".json", format);
  if (document) {
    const std::string text =
        format == ExportFormat::kCoco ? AsCoco(exported)
        : format == ExportFormat::kLabelStudio
            ? AsLabelStudio(exported)
            : AsMegaDetector(exported, original.searched && record.kind != ModelKind::kDetector
                                           ? original_path
                                           : Path());
    if (format != ExportFormat::kLabelStudio) WriteGuesses(exported, {}, format, target);
    ReplaceFiles(target.parent_path(), std::vector<OutputFile>{{target.filename(), {text}}});
  } else {
    const std::vector<ExportedFile> files = format == ExportFormat::kFolders ? AsClassFolders(exported)
                                            : format == ExportFormat::kVoc   ? AsVoc(exported)
                                            : format == ExportFormat::kYolo  ? AsYolo(exported)
                                                                             : MakeSidecars(exported, target);
    if (format != ExportFormat::kXmp) WriteGuesses(exported, files, format, target);
    WriteTree(files, target, /*merge=*/format == ExportFormat::kXmp, collection.images, options.copy,
              progress);
  }
  progress.Note(fmt::format("Exported {} images to {}.", exported.photos.size(), to.string()));
  return std::ssize(exported.photos);
}

}  // namespace fewsight
