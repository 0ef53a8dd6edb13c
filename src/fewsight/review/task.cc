#include "fewsight/review/task.h"

#include "fewsight/base/text.h"
#include "fewsight/dataset/results.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/jobs/classify.h"
#include "fewsight/jobs/detect.h"
#include "fewsight/jobs/tag.h"
#include "fewsight/learn/propagation/quick.h"
#include "fewsight/pipeline/given_boxes.h"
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

double Hundredths(double pixels) { return std::round(100 * pixels) / 100; }  // As the store has them.

// The earlier run, and the options with which its items are reviewed.
struct Opening {
  Path out;
  RunRecord record;
  DescribeOptions options;
  const FolderLock& lock;

  template <class Options>
  Options Restore() const {
    Options restored{.input = options.input, .features = options.features};
    Options defaults;
    record.Restore(ListOptions(restored), ListOptions(defaults),
                   [](const Option& option) { return option.inherited; });
    return restored;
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
    if (record.command == "classify") return;
    for (const Answer& answer : std::exchange(cards.results, {})) {
      if (const auto card = record.command == "suggest" ? cards.Find(answer.id, answer.where) : std::nullopt)
        cards.asked.push_back(*card);
    }
    if (!record.command.empty()) return;
    Run start = StartRun("review", ModelKind::kClassifier, opening.options, cards.items);
    start.results = ListAnswers(cards.items, {}, {});
    SaveRun(start, out_, progress, &opening.lock);
  }

  const char* name() const override { return "classify"; }
  Relearning relearning() const override { return Relearning::kAfterAnswers; }

  Run Relearn(Progress& progress) override {
    Run run = Classify(retrain_options_, cards.items, *cards.pool, progress);
    if (RecordOf(out_).kind != ModelKind::kTopics) return run;
    fs::create_directories(out_ / kTopicsFolder);
    for (const char* const file : {kResultsFile, kPicturesFile, "model.fewsight", "report.html",
                                   "duplicates.csv", "words.csv", "run.json"}) {
      if (fs::exists(out_ / file))
        fs::copy_file(out_ / file, out_ / kTopicsFolder / file, fs::copy_options::overwrite_existing);
    }
    return run;
  }

 private:
  void LoadCards(const Opening& opening, Progress& progress) {
    const auto& [source, features] = opening.options;
    Items started = StartItems(source.Open(progress), source, progress);
    said = GatherLabels({}, source, started, progress);
    const std::vector<Statement> labels = said.Labels(progress);
    if (!opening.record.command.empty())
      cards.results = CurrentResults(said, labels, *started.memory, progress);
    cards.items =
        LoadItems(std::move(started), source, {.features = features, .examples = said.outside}, progress);
    cards.pool = BuildPool(cards.items.features(), retrain_options_.seed, progress);

    const Supervision supervision = NumberClasses(cards.items, labels, {}, progress);
    const Examples examples = AddBags(*cards.pool, supervision.examples, supervision.bags);
    for (Index i = 0; i < examples.size(); ++i) {
      const Index row = examples.rows[i];
      if (row >= cards.size() || !std::ranges::binary_search(supervision.examples.rows, row))
        cards.examples.emplace_back(row, supervision.classes[examples.classes[i]]);
    }
    cards.order = OrderBySimilarity(*cards.pool);
    std::erase_if(cards.order, [&](Index row) { return row >= cards.size(); });
  }

  void ReadTopics(const Path& table) {
    if (!fs::exists(table)) return;
    cards.topics.resize(cards.size());
    Progress silent;
    std::vector<Statement> rows = AnswerStore(table.parent_path(), /*may_set_aside=*/true, silent).Results();
    cards.items.memory->Find(rows);
    for (const Statement& answer : rows) {
      if (const std::optional<Index> card = cards.Find(answer.item, answer.where);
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
    Items& items = cards.items = StartItems(source.Open(progress), source, progress);
    said = of_boxes ? GatherBoxes({}, source, items, progress) : GatherLabels({}, source, items, progress);
    cards.results = CurrentResults(said, of_boxes ? std::vector<Statement>() : said.Labels(progress),
                                   *items.memory, progress);
    if (items.collection.has_images()) items.pipeline = features.ready ? *features.ready : FeaturePipeline();

    const bool crops = !of_boxes && std::ranges::any_of(cards.results, [](const Answer& answer) {
      return answer.where.box.has_value();
    });
    std::map<Index, std::vector<Where>> pieces;
    for (const Answer& answer : cards.results) {
      const std::optional<Index> item = items.memory->index().Exact(answer.id);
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
  }

  const char* name() const override { return "correct"; }
  Relearning relearning() const override { return Relearning::kNever; }
  Run Relearn(Progress& /*progress*/) override { throw InputError("There is no job to run again."); }
};

class TagsTask : public CorrectionsTask {
 public:
  TagsTask(const Opening& opening, Progress& progress)
      : CorrectionsTask(opening, /*of_boxes=*/false, progress),
        retrain_options_(opening.Restore<TagJobOptions>()) {}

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
    if (opening.record.command == "detect") retrain_options_ = opening.Restore<DetectOptions>();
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
                         .where = {.box = Box{Hundredths(box[0]), Hundredths(box[1]), Hundredths(box[2]),
                                              Hundredths(box[3])}}});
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

std::unique_ptr<ReviewTask> OpenTask(const ReviewOptions& options, const Path& out, const FolderLock& lock,
                                     Progress& progress) {
  Opening opening{.out = out, .record = ReadRunRecord(out / kResultsFile), .options = options, .lock = lock};
  const bool reopened = IsSame(options.input.path, out) && !opening.record.command.empty();
  const RunRecord& record = opening.record;
  Source& source = opening.options.input;
  if (reopened) source.path = InputOf(record, out, "Give its place now: fewsight review INPUT -o OUT.");
  for (const TableSource& earlier : record.Inputs("input")) {
    if (earlier.exists() && !IsSame(earlier.path(), source.path))
      throw InputError("{}: holds a run on {}. Give -o another folder.", out.string(), earlier.name());
  }
  std::tie(source.out, source.reopened) = std::pair(out, true);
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
