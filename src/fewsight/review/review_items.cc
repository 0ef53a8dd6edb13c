#include "fewsight/review/review_items.h"

#include <sstream>

#include "fewsight/base/text.h"
#include "fewsight/dataset/results.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/learn/propagation/quick.h"
#include "fewsight/model/any_model.h"
#include "fewsight/pipeline/detection_dataset.h"
#include "fewsight/pipeline/outcome.h"
#include "fewsight/pipeline/regions.h"
#include "fewsight/pipeline/supervision.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

Task TaskOf(const RunRecord& record) {
  if (record.command == "tag") return Task::kTag;
  if (IsOfDetector(record)) return Task::kDetect;
  return record.command == "apply" || record.command == "select" ? Task::kCorrect : Task::kClassify;
}

// What the command line leaves open is as the earlier job had it.
void Inherit(const RunRecord& record, Source& source) {
  if (source.regions.empty())
    source.regions =
        record.inputs.contains("regions") ? record.Inputs("regions")[0] : Path(record.Option("regions"));
  if (source.groups.empty() && record.inputs.contains("groups")) source.groups = record.Inputs("groups")[0];
  if (!source.frame_rate) source.frame_rate = ParseNumber(record.Option("frames"));
}

std::optional<FeaturePipeline> ModelsPipeline(const Path& path) {
  if (!fs::exists(path)) return std::nullopt;
  const AnyModel model = LoadAnyModel(InputFile(path));
  return PipelineOf(model) != nullptr ? std::optional(*PipelineOf(model)) : std::nullopt;
}

void InheritFeatures(const RunRecord& record, const Path& out, FeatureOptions& features) {
  if (!features.names.empty() || !record.options.contains("features")) return;
  const bool words = record.Option("features").find("words") != std::string::npos;
  // The words of topics are not in their pipeline.
  if (const auto pipeline =
          record.command == "topics" && words ? std::nullopt : ModelsPipeline(ModelPath(out))) {
    features.ready = std::make_shared<FeaturePipeline>(*pipeline);
    return;
  }
  std::istringstream names(record.Option("features"));
  for (std::string name; std::getline(names, name, ',');) features.names.push_back(name);
  features.parts = static_cast<int>(ParseCount(record.Option("parts")).value_or(1));
}

bool IsSame(const Path& a, const Path& b) { return fs::weakly_canonical(a) == fs::weakly_canonical(b); }

}  // namespace

ReviewItems::ReviewItems(const ReviewOptions& options, const Path& out, Progress& progress) {
  const bool reopened = IsSame(options.input.path, out);
  RunRecord record = reopened ? RecordOf(out) : ReadRunRecord(out / "results.csv");
  ReviewOptions chosen = options;
  if (reopened) chosen.input.path = InputOf(record, out, "Give its place now: fewsight review INPUT -o OUT.");
  for (const Path& earlier : record.Inputs("input")) {
    if (fs::exists(earlier) && !IsSame(earlier, chosen.input.path))
      throw InputError("{}: holds a run on {}. Give -o another folder.", out.string(), earlier.string());
  }
  Inherit(record, chosen.input);
  task = TaskOf(record);
  if (!record.command.empty()) results = ReadAnswers(ResultsPath(out));
  task == Task::kClassify ? Describe(record, chosen, out, progress)
                          : TakeResultsAsCards(chosen.input, out, progress);
  ReadTopics((record.command == "topics" ? out : out / kTopicsFolder) / "results.csv");
  if (task == Task::kClassify && record.command != "classify") {
    Run start = StartRun("review", chosen.input, items);
    start.results = ListRows(items, [](Index, std::vector<Answer>& answers) { answers.emplace_back(); });
    if (record.command.empty()) SaveRun(start, out, progress);
    for (const Answer& answer : std::exchange(results, {})) {
      if (const auto card = record.command == "suggest" ? Find(answer.id, answer.where) : std::nullopt)
        asked.push_back(*card);
    }
    record = start;
    record.command = "classify";
  }
  record.inputs.erase("input");
  record.inputs.emplace("input", chosen.input.path);
  PlanRetraining(record, out);
  if (task != Task::kDetect) return;
  std::vector<Path> boxes = retrain_options.Inputs("boxes");
  boxes.pop_back();
  for (auto& [item, own] : GivenBoxes(boxes, items.collection, progress)) {
    if (const std::optional<Index> card = Find(items.collection.ids[item], {})) given[*card] = std::move(own);
  }
}

void ReviewItems::Describe(const RunRecord& record, ReviewOptions options, const Path& out,
                           Progress& progress) {
  InheritFeatures(record, out, options.features);
  std::vector<Path> sources = record.command == "suggest" ? record.Inputs("labels") : std::vector<Path>();
  std::erase_if(sources,
                [&](const Path& path) { return !fs::exists(path) || IsSame(path, out / kLabelsFile); });
  if (!record.command.empty()) sources.push_back(ResultsPath(out));
  Collection collection = options.input.Open(progress);
  const AttachedLabels attached = AttachLabels(sources, collection, progress);
  for (const Path& folder : attached.class_folders) retrain_options.inputs.emplace("labels", folder);
  items = DescribeCollection(std::move(collection), options.input, options.features, progress);
  index_.emplace(items.collection.ids, items.collection.path, items.collection.numbered);
  const Supervision earlier = NumberClasses(items, attached.labels, {}, progress);
  for (Index i = 0; i < earlier.examples.size(); ++i) {
    const Index row = earlier.examples.rows[i];
    const std::string& name = earlier.classes[earlier.examples.classes[i]];
    row < size() ? given[row].push_back({items.Id(row), name, 1, "", items.where(row)})
                 : void(examples.emplace_back(row, name));
  }
  pool = BuildPool(items.features(), ParseCount(record.Option("seed")).value_or(0), progress);
  order = OrderBySimilarity(*pool);
  std::erase_if(order, [&](Index row) { return row >= size(); });
  items.rows.values = Matrix(items.features().rows(), 0);
}

void ReviewItems::TakeResultsAsCards(const Source& source, const Path& out, Progress& progress) {
  items = StartItems(source.Open(progress), source, progress);
  index_.emplace(items.collection.ids, items.collection.path, items.collection.numbered);
  if (items.collection.has_images()) {
    const std::vector<Path> models = RecordOf(out).Inputs("model");
    items.pipeline = ModelsPipeline(models.empty() ? ModelPath(out) : models[0]).value_or(FeaturePipeline());
  }
  const bool crops = task != Task::kDetect && std::ranges::any_of(results, [](const Answer& answer) {
                       return answer.where.box.has_value();
                     });
  std::map<Index, std::vector<Where>> pieces;
  for (const Answer& answer : results) {
    const std::vector<Index> matches = index_->Matches(answer.id);
    if (matches.size() != 1 || (crops && !answer.where.box) ||
        (task == Task::kDetect && answer.where.seconds))
      continue;
    const Where where = task == Task::kDetect ? Where() : answer.where;
    if (std::ranges::count(pieces[matches[0]], where) == 0) pieces[matches[0]].push_back(where);
  }
  for (const auto& [item, own] : pieces) {
    items.rows.item_of_row.insert(items.rows.item_of_row.end(), own.size(), item);
    items.rows.where.insert(items.rows.where.end(), own.begin(), own.end());
  }
  order = CountUpTo(items.listed = std::ssize(items.rows.where));
  if (size() == 0)
    throw InputError("{}: has no row about a photo in {}, so there is nothing to review.",
                     ResultsPath(out).string(), source.path.string());
  for (const Answer& answer : results) {
    const std::optional<Index> card = Find(answer.id, answer.where);
    if (card && task != Task::kDetect && answer.label != answer.guess)
      given[*card] = {{answer.id, answer.label, 1, answer.label.empty() ? kRejected : "", answer.where}};
  }
}

void ReviewItems::ReadTopics(const Path& table) {
  if (!fs::exists(table)) return;
  topics.resize(size());
  for (const Answer& answer : ReadAnswers(table)) {
    if (const std::optional<Index> card = Find(answer.id, answer.where); card && topics[*card].empty())
      topics[*card] = answer.guess;
  }
}

void ReviewItems::PlanRetraining(const RunRecord& record, const Path& out) {
  const Path labels = fs::absolute(out / kLabelsFile);
  const std::vector<Path> learnt_from = record.Inputs("labels");
  // Labels in the results that came from labels.csv may have been taken back since.
  if (fs::exists(labels) && learnt_from.size() == 1 + retrain_options.inputs.size() &&
      IsSame(learnt_from.back(), labels)) {
    for (const Answer& answer : results) {
      const std::optional<Index> card =
          answer.guess.empty() || answer.guess == kRejected ? Find(answer.id, answer.where) : std::nullopt;
      if (card) given.erase(*card);
    }
  }
  retrain_options.command = record.command == "apply" || record.command == "select" ? "" : record.command;
  retrain_options.options = record.options;
  for (const char* const name : {"kind", "parts"}) retrain_options.options.erase(name);
  for (const auto& [role, path] : record.inputs) {
    if (role != "labels" && role != "examples" && !IsSame(path, labels))
      retrain_options.inputs.emplace(role, path);
  }
  retrain_options.inputs.emplace(task == Task::kDetect ? "boxes" : "labels", labels);
}

std::optional<Index> ReviewItems::Find(const std::string& id, const Where& where) const {
  const std::vector<Index> matches = index_->Matches(id);
  if (matches.size() != 1) return std::nullopt;
  const auto rows = std::ranges::equal_range(items.rows.item_of_row, matches[0]);
  const Index first = rows.begin() - items.rows.item_of_row.begin();
  if (rows.empty() || (task == Task::kDetect && where.seconds)) return std::nullopt;
  if (items.rows.where.empty() || task == Task::kDetect) return first;
  const std::vector<Index> meant =
      PiecesMeant({.where = where}, std::span(items.rows.where).subspan(first, rows.size()));
  return meant.size() == 1 ? std::optional(first + meant[0]) : std::nullopt;
}

std::string ReviewItems::Jpeg(Index card, int side, bool around) const {
  if (!items.pipeline) return "";
  const Where where = around ? Where{.seconds = items.where(card).seconds} : items.where(card);
  return EncodeImage(items.AsExtractor().Picture(items.rows.item_of_row[card], where, side),
                     ImageFormat::kJpeg);
}

}  // namespace fewsight
