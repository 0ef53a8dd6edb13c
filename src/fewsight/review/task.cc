#include "fewsight/review/task.h"

#include "fewsight/base/text.h"
#include "fewsight/dataset/results.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/jobs/classify.h"
#include "fewsight/jobs/detect.h"
#include "fewsight/jobs/tag.h"
#include "fewsight/learn/propagation/quick.h"
#include "fewsight/pipeline/detection_dataset.h"
#include "fewsight/pipeline/outcome.h"
#include "fewsight/pipeline/supervision.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr const char* kTopicsFolder = "topics";  // Where they are kept once classes take their place.

bool IsSame(const Path& a, const Path& b) { return fs::weakly_canonical(a) == fs::weakly_canonical(b); }

std::string CheckedLabel(const json& row, const char* key) {
  constexpr std::size_t kLongest = 500;
  const std::string label = Compose(Trim(row.value(key, "")));
  if (label.size() > kLongest || std::ranges::any_of(label, [](unsigned char c) { return c < ' '; }))
    throw InputError("The label {} is longer than {} bytes, or more than one line. Shorten it.", Quote(label),
                     kLongest);
  return label;
}

// The earlier run, and the options with which its items are reviewed.
struct Opening {
  Path out;
  RunRecord record;
  DescribeOptions options;

  Path labels() const { return fs::absolute(out / kLabelsFile); }

  template <class Options>
  Options Restore() const {
    return record.Restore(Options{.input = options.input, .features = options.features});
  }

  // Labels in the results that came from labels.csv may have been taken back since.
  void DropTakenBack(std::size_t class_folders, ReviewItems& cards) const {
    const std::vector<TableSource> learnt_from = record.Inputs("labels");
    if (!fs::exists(labels()) || learnt_from.size() != 1 + class_folders ||
        !IsSame(learnt_from.back().path(), labels()))
      return;
    for (const Answer& answer : cards.results) {
      const std::optional<Index> card = answer.guess.empty() || answer.guess == kRejected
                                            ? cards.Find(answer.id, answer.where)
                                            : std::nullopt;
      if (card) cards.given.erase(*card);
    }
  }
};

// Also for the results of suggest and topics, and for a collection that has none.
class ClassesTask : public ReviewTask {
 public:
  ClassesTask(const Opening& opening, Progress& progress)
      : out_(opening.out),
        retrain_options_{.input = opening.options.input, .features = opening.options.features} {
    const RunRecord& record = opening.record;
    if (record.command == "classify") retrain_options_ = opening.Restore<ClassifyOptions>();
    if (record.options.contains("seed")) ListOptions(retrain_options_)["seed"].set(record.options.at("seed"));
    LoadCards(opening, progress);
    ReadTopics((record.kind == ModelKind::kTopics ? out_ : out_ / kTopicsFolder) / kResultsFile);
    if (record.command == "classify") {
      opening.DropTakenBack(retrain_options_.labels.size() - 1, cards);
      return;
    }
    for (const Answer& answer : std::exchange(cards.results, {})) {
      if (const auto card = record.command == "suggest" ? cards.Find(answer.id, answer.where) : std::nullopt)
        cards.asked.push_back(*card);
    }
    if (!record.command.empty()) return;
    Run start = StartRun("review", ModelKind::kClassifier, opening.options, cards.items);
    start.results = ListAnswers(cards.items, {}, {});
    SaveRun(start, out_, progress);
  }

  const char* name() const override { return "classify"; }
  Relearning relearning() const override { return Relearning::kAfterAnswers; }

  Run Relearn(Progress& progress) override {
    Run run = Classify(retrain_options_, cards.items, *cards.pool, progress);
    if (RecordOf(out_).kind != ModelKind::kTopics) return run;
    fs::create_directories(out_ / kTopicsFolder);
    for (const char* const file :
         {kResultsFile, "model.fewsight", "report.html", "duplicates.csv", "words.csv", "run.json"}) {
      if (fs::exists(out_ / file))
        fs::copy_file(out_ / file, out_ / kTopicsFolder / file, fs::copy_options::overwrite_existing);
    }
    return run;
  }

 private:
  void LoadCards(const Opening& opening, Progress& progress) {
    const auto& [source, features] = opening.options;
    std::vector<TableSource> earlier =
        opening.record.command == "suggest" ? opening.record.Inputs("labels") : std::vector<TableSource>();
    std::erase_if(earlier, [&](const TableSource& table) {
      return !table.exists() || IsSame(table.path(), opening.labels());
    });
    if (!opening.record.command.empty()) {
      earlier.emplace_back(ResultsPath(out_));
      cards.results = ReadAnswers(ResultsPath(out_));
    }
    Collection collection = source.Open(progress);
    const AttachedLabels attached = AttachLabels(earlier, collection, progress);
    retrain_options_.labels.assign(attached.class_folders.begin(), attached.class_folders.end());
    retrain_options_.labels.emplace_back(opening.labels());
    cards.SetItems(LoadItems(std::move(collection), source,
                             {.features = features, .examples = attached.outside}, progress));

    const Items& items = cards.items;
    const auto [classes, examples, bags] = NumberClasses(items, attached.labels, {}, progress);
    for (Index i = 0; i < examples.size(); ++i) {
      const Index row = examples.rows[i];
      const std::string& label = classes[examples.classes[i]];
      if (row < cards.size()) {
        cards.given[row].push_back(
            {.id = items.Id(row), .label = label, .confidence = 1, .where = items.where(row)});
      } else {
        cards.examples.emplace_back(row, label);
      }
    }
    cards.pool = BuildPool(items.features(), retrain_options_.seed, progress);
    cards.order = OrderBySimilarity(*cards.pool);
    std::erase_if(cards.order, [&](Index row) { return row >= cards.size(); });
  }

  void ReadTopics(const Path& table) {
    if (!fs::exists(table)) return;
    cards.topics.resize(cards.size());
    for (const Answer& answer : ReadAnswers(table)) {
      if (const std::optional<Index> card = cards.Find(answer.id, answer.where);
          card && cards.topics[*card].empty())
        cards.topics[*card] = answer.guess;
    }
  }

  Path out_;
  ClassifyOptions retrain_options_;
};

// Its cards are the rows of the results. Those of select, and of apply but with a detector, are only
// corrected.
class CorrectionsTask : public ReviewTask {
 public:
  CorrectionsTask(const Opening& opening, bool of_boxes, Progress& progress) {
    const auto& [source, features] = opening.options;
    cards.of_boxes = of_boxes;
    cards.results = ReadAnswers(ResultsPath(opening.out));
    cards.SetItems(StartItems(source.Open(progress), source, progress));
    Items& items = cards.items;
    if (items.collection.has_images()) items.pipeline = features.ready ? *features.ready : FeaturePipeline();

    const bool crops = !of_boxes && std::ranges::any_of(cards.results, [](const Answer& answer) {
      return answer.where.box.has_value();
    });
    std::map<Index, std::vector<Where>> pieces;
    for (const Answer& answer : cards.results) {
      const std::optional<Index> item = cards.FindItem(answer.id);
      if (!item || (crops && !answer.where.box) || (of_boxes && answer.where.seconds)) continue;
      const Where where = of_boxes ? Where() : answer.where;
      if (std::ranges::count(pieces[*item], where) == 0) pieces[*item].push_back(where);
    }
    for (const auto& [item, own] : pieces) {
      items.rows.item_of_row.insert(items.rows.item_of_row.end(), own.size(), item);
      items.rows.where.insert(items.rows.where.end(), own.begin(), own.end());
    }
    cards.order = CountUpTo(items.listed = std::ssize(items.rows.where));
    if (cards.size() == 0)
      throw InputError("{}: has no row about a photo in {}, so there is nothing to review.",
                       ResultsPath(opening.out).string(), source.path.string());
    for (const Answer& answer : cards.results) {
      const std::optional<Index> card = cards.Find(answer.id, answer.where);
      if (card && !of_boxes && answer.label != answer.guess)
        cards.given[*card] = {{.id = answer.id,
                               .label = answer.label,
                               .confidence = 1,
                               .guess = answer.label.empty() ? kRejected : "",
                               .where = answer.where}};
    }
    opening.DropTakenBack(/*class_folders=*/0, cards);
  }

  const char* name() const override { return "correct"; }
  Relearning relearning() const override { return Relearning::kNever; }
  Run Relearn(Progress& /*progress*/) override { throw InputError("There is no job to run again."); }
};

class TagsTask : public CorrectionsTask {
 public:
  TagsTask(const Opening& opening, Progress& progress)
      : CorrectionsTask(opening, /*of_boxes=*/false, progress),
        retrain_options_(opening.Restore<TagJobOptions>()) {
    retrain_options_.labels = {opening.labels()};
  }

  const char* name() const override { return "tag"; }
  Relearning relearning() const override { return Relearning::kAfterAnswers; }
  Run Relearn(Progress& progress) override { return Tag(retrain_options_, described_, progress); }

 private:
  TagJobOptions retrain_options_;
  std::optional<Items> described_;
};

class BoxesTask : public CorrectionsTask {
 public:
  BoxesTask(const Opening& opening, Progress& progress)
      : CorrectionsTask(opening, /*of_boxes=*/true, progress) {
    if (opening.record.command != "detect") return;
    std::vector<TableSource>& boxes = retrain_options_.emplace(opening.Restore<DetectOptions>()).boxes;
    std::erase_if(boxes, [&](const TableSource& table) { return IsSame(table.path(), opening.labels()); });
    for (auto& [item, own] : GivenBoxes(boxes, cards.items.collection, progress)) {
      if (const std::optional<Index> card = cards.Find(cards.items.collection.ids[item], {}))
        cards.given[*card] = std::move(own);
    }
    boxes.emplace_back(opening.labels());
  }

  const char* name() const override { return "detect"; }
  Relearning relearning() const override {
    return retrain_options_ ? Relearning::kOnRequest : Relearning::kNever;
  }
  Run Relearn(Progress& progress) override { return Detect(retrain_options_.value(), progress); }

  std::vector<Answer> ReadRows(Index card, const json& rows) const override {
    const std::string id = cards.items.Id(card);
    std::vector<Answer> answers;
    for (const json& row : rows) {
      const std::array<double, 4> box = row.at("box");
      if (!std::ranges::all_of(box, [](double value) { return value >= 0 && value < 1e9; }) ||
          std::min(box[2], box[3]) < 1)
        throw InputError("A box needs an area, and must lie on its photo.");
      answers.push_back({.id = id,
                         .label = CheckedLabel(row, "label"),
                         .confidence = std::clamp(row.value("confidence", 1.0F), 0.0F, 1.0F),
                         .guess = CheckedLabel(row, "guess"),
                         .where = {.box = Box{box[0], box[1], box[2], box[3]}}});
    }
    if (answers.empty())
      answers.push_back({.id = id, .confidence = 1, .guess = kRejected});  // Nothing is in it.
    return answers;
  }

 private:
  std::optional<DetectOptions> retrain_options_;
};

// A model knows its features even if their files have moved. The visual words of topics are not among them.
std::shared_ptr<const FeaturePipeline> PipelineOfModel(const Path& path) {
  if (!fs::exists(path)) return nullptr;
  const InputSpec input = LoadModel(path).input;
  const bool visual = std::ranges::any_of(input.vocabularies,
                                          [](const Vocabulary& words) { return words.kind != &kPatchWords; });
  return input.pipeline && !visual ? std::make_shared<FeaturePipeline>(*input.pipeline) : nullptr;
}

}  // namespace

std::vector<Answer> ReviewTask::ReadRows(Index card, const json& rows) const {
  const std::string label = CheckedLabel(rows.at(0), "label");
  return {{.id = cards.items.Id(card),
           .label = label,
           .confidence = 1,
           .guess = label.empty() ? kRejected : "",
           .where = cards.items.where(card)}};
}

std::unique_ptr<ReviewTask> OpenTask(const ReviewOptions& options, const Path& out, Progress& progress) {
  const bool reopened = IsSame(options.input.path, out);
  Opening opening{
      .out = out, .record = reopened ? RecordOf(out) : ReadRunRecord(out / kResultsFile), .options = options};
  const RunRecord& record = opening.record;
  Source& source = opening.options.input;
  if (reopened) source.path = InputOf(record, out, "Give its place now: fewsight review INPUT -o OUT.");
  for (const TableSource& earlier : record.Inputs("input")) {
    if (earlier.exists() && !IsSame(earlier.path(), source.path))
      throw InputError("{}: holds a run on {}. Give -o another folder.", out.string(), earlier.name());
  }
  source.open_cache = std::make_shared<Cache>(source.cache, progress);
  opening.options = record.Restore(opening.options);
  if (options.features == FeatureOptions() && !record.command.empty()) {
    const std::vector<TableSource> applied = record.Inputs("model");
    opening.options.features.ready = PipelineOfModel(applied.empty() ? ModelPath(out) : applied[0].path());
  }

  if (record.kind == ModelKind::kDetector) return std::make_unique<BoxesTask>(opening, progress);
  if (record.command == "apply" || record.command == "select")
    return std::make_unique<CorrectionsTask>(opening, /*of_boxes=*/false, progress);
  if (record.kind == ModelKind::kTagger) return std::make_unique<TagsTask>(opening, progress);
  return std::make_unique<ClassesTask>(opening, progress);
}

}  // namespace fewsight
