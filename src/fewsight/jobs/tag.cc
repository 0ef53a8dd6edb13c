#include "fewsight/jobs/tag.h"

#include <fmt/format.h>

#include "fewsight/base/text.h"
#include "fewsight/dataset/ranked_tags.h"
#include "fewsight/jobs/tag_report.h"
#include "fewsight/learn/bags/fit.h"
#include "fewsight/pipeline/bag_assignment.h"

namespace fewsight {
namespace {

bool NamesFaces(const std::string& features) { return Lower(Trim(features)).starts_with("faces"); }

// Returns whether the rows are faces.
bool ChooseRegions(const Collection& collection, TagJobOptions& options) {
  std::vector<std::string>& names = options.features.names;
  if (!collection.has_images()) {
    const bool faces = names.size() == 1 && NamesFaces(names[0]);
    if (faces) names.clear();
    return faces;
  }
  if (options.input.regions.empty() && options.bags.empty()) options.input.regions = "faces";
  for (std::string& name : names) {
    if (options.input.regions == "faces" && Extension(name) == ".onnx" && !NamesFaces(name))
      name.insert(0, "faces:");
  }
  return options.input.regions == "faces" || std::ranges::any_of(names, NamesFaces);
}

void Withhold(std::span<const Bag> bags, float min_confidence, Predictions& answers) {
  for (const Bag& bag : bags) {
    for (const Index row : bag.rows) {
      if (answers.classes[row] != kNoTag && answers.confidence[row] < min_confidence)
        std::tie(answers.classes[row], answers.confidence[row]) =
            std::pair(kNoTag, 1 - answers.confidence[row]);
    }
  }
}

// A guess that a person took away stays in the guess column, so that the results can be labels again.
std::vector<Answer> ListTags(const Items& items, std::span<const std::string> tags,
                             const Predictions& answers, const std::map<Index, int>& given) {
  return ListRows(items, [&](Index row, std::vector<Answer>& out) {
    const std::string name = answers.classes[row] == kNoTag ? "" : tags[answers.classes[row]];
    out.push_back({"", name, answers.confidence[row],
                   !given.contains(row) ? name
                   : name.empty()       ? kRejected
                                        : ""});
  });
}

TagFindings DescribeFindings(const Items& items, std::span<const std::string> tags,
                             const Predictions& answers, bool faces) {
  TagFindings findings{tags, answers, faces};
  if (items.pipeline)
    findings.whole_picture = [&items](Index item, int side) {
      return items.AsExtractor().Picture(item, {}, side);
    };
  return findings;
}

std::vector<UnusedTags> FindUnused(const Training& training, const BagAssignment& assignment,
                                   const Predictions& answers) {
  std::vector<Index> first_item(assignment.names.size());
  for (Index item = std::ssize(assignment.bag_of_item) - 1; item >= 0; --item)
    first_item[assignment.bag_of_item[item]] = item;
  std::vector<UnusedTags> unused;
  for (std::size_t b = 0; b < training.origins.size(); ++b) {
    std::vector<int> tags = training.bags.bags[b].tags;
    for (const Index row : training.bags.bags[b].rows) std::erase(tags, answers.classes[row]);
    if (!tags.empty())
      unused.push_back(
          {assignment.names[training.origins[b]], first_item[training.origins[b]], std::move(tags)});
  }
  return unused;
}

void RecordOptions(const TagJobOptions& options, Run& run) {
  if (options.tags == "embedded") run.options["tags"] = "embedded";
  for (const auto& [role, path] :
       {std::pair("tags", options.tags), {"names", options.names}, {"bags", options.bags}}) {
    if (!path.empty() && !run.options.contains(role)) run.inputs.emplace(role, path);
  }
  RecordLabels(run, options.labels, {});
  run.options.insert({{"method", MethodName(options.method)},
                      {"min-confidence", fmt::to_string(options.min_confidence)},
                      {"seed", fmt::to_string(options.seed)}});
  if (options.kernel) run.options["kernel"] = kKernelNames[static_cast<int>(*options.kernel)];
  if (options.alpha) run.options["alpha"] = fmt::to_string(*options.alpha);
}

}  // namespace

Run Tag(const TagJobOptions& given, Progress& progress) {
  TagJobOptions options = given;
  const TaggerOptions learning{options.method == Method::kPaper, options.kernel, options.alpha, options.seed};
  learning.Check();
  Collection collection = options.input.Open(progress);
  const bool faces = ChooseRegions(collection, options);
  const BagAssignment assignment = ReadBagAssignment(options.bags, collection);
  TagsByBag tags = AttachTags(options.tags, options.names, assignment, collection, progress);
  const Items items = DescribeCollection(std::move(collection), options.input, options.features, progress);
  const Training training =
      PrepareTraining(items, assignment, std::move(tags), options.labels, faces, progress);
  progress.Note(fmt::format("Tags: {} different ones, for {} {}.", training.tags.size(), items.listed,
                            faces ? "faces" : "regions"));

  Tagged tagged = FitTagger(items.features(), training.bags, learning, progress);
  for (const int tag : tagged.faceless)
    progress.Note(
        fmt::format("{} goes to no face, because its photos have none in common. If it is a person, label "
                    "one of their faces.",
                    Quote(training.tags[tag])));
  Predictions& answers = tagged.answers;
  tagged.model.Predict(items.features(), training.untagged, answers, progress);
  Withhold(training.untagged, std::max(options.min_confidence, tagged.model.min_confidence), answers);
  Withhold(training.bags.bags, options.min_confidence, answers);

  Run run = StartRun("tag", options.input, items);
  RecordOptions(options, run);
  if (faces) run.options.try_emplace("features", "faces");  // Of a matrix.
  run.results = ListTags(items, training.tags, answers, training.bags.given);
  TagFindings findings = DescribeFindings(items, training.tags, answers, faces);
  findings.unused = FindUnused(training, assignment, answers);
  findings.strangers = tagged.strangers;
  run.report = RenderTagReport(items.AsSubject(fmt::format("tag, {} method", MethodName(options.method))),
                               findings, progress);
  const Path& regions = options.input.regions;
  run.model = {.method = MethodName(options.method),
               .classes = training.tags,
               .items = items.listed,
               .labels = std::ssize(training.bags.bags),
               .pipeline = items.pipeline,
               .columns = items.collection.columns,
               .learnt = std::move(tagged.model),
               .crops = !regions.empty(),
               .regions = faces && !regions.empty() ? "faces" : FoundRegions(options.input)};
  return run;
}

Run ApplyTagger(const Model& model, Collection collection, const Source& source, const Path& bags,
                std::optional<float> min_confidence, Progress& progress) {
  const auto& tagger = std::get<Tagger>(model.learnt);
  const BagAssignment assignment = ReadBagAssignment(bags, collection);
  const Items items = DescribeCollection(std::move(collection), source, model.pipeline, progress);
  const std::vector<Bag> all = assignment.RowsOf(items);
  Predictions answers;
  tagger.Predict(items.features(), all, answers, progress);
  Withhold(all, min_confidence.value_or(tagger.min_confidence), answers);

  Run run = StartRun("apply", source, items);
  if (!bags.empty()) run.inputs.emplace("bags", bags);
  run.options["min-confidence"] = fmt::to_string(min_confidence.value_or(tagger.min_confidence));
  run.results = ListTags(items, model.classes, answers, {});
  run.report = RenderTagReport(items.AsSubject("apply"),
                               DescribeFindings(items, model.classes, answers, tagger.exclusive), progress);
  if (!tagger.exclusive && (!bags.empty() || std::ssize(all) != items.listed))
    run.tables["ranked-tags.csv"] =
        FormatRankedTags(assignment.names, model.classes, tagger.ScoreBags(items.features(), all, progress));
  return run;
}

}  // namespace fewsight
