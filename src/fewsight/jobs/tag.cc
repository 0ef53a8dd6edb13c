#include "fewsight/jobs/tag.h"

#include <fmt/format.h>

#include "fewsight/base/text.h"
#include "fewsight/dataset/ranked_tags.h"
#include "fewsight/jobs/tag_report.h"
#include "fewsight/learn/bags/fit.h"
#include "fewsight/model/kinds.h"
#include "fewsight/pipeline/bag_assignment.h"
#include "fewsight/pipeline/continuation.h"

namespace fewsight {
namespace {

// Photos are searched for faces by default, and an ONNX file is then a network of faces.
void ChooseRegions(TagJobOptions& options) {
  if (options.input.regions.empty() && options.bags.empty()) options.input.regions = RegionKind::kFaces;
  for (std::string& name : options.features.names) {
    if (options.input.regions.kind == RegionKind::kFaces && Extension(name) == ".onnx" &&
        !IsFaceFeatures(name))
      name.insert(0, "faces:");
  }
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

}  // namespace

void VisitOptions(TagJobOptions& options, OptionVisitor& visitor) {
  VisitOptions(options.input, visitor);
  visitor.Drop({"groups", "frames"});
  Option& tags =
      visitor.Files("tags", "TAGS", options.tags, "A table id,tags or id,label or id,caption; or embedded");
  tags.required = true;
  tags.get = [&, as_file = tags.get] {
    return options.tags.path() == kEmbeddedTags ? std::vector<OptionValue>{std::string(kEmbeddedTags)}
                                                : as_file();
  };
  visitor.Files("names", "FILE", options.names, "The names to look for in captions or keywords, one a line")
      .follows = "tags";
  visitor.Files("bags", "FILE", options.bags,
                "A table id,bag, for rows or images that share tags; TAGS is then bag,tags");
  VisitLabels(options.labels, visitor).help = "A results.csv with your corrections. May be repeated";
  VisitOptions(options.features, visitor);
  visitor.Choice("method", options.method, kMethodNames, "Our best, or MIMLCA as published");
  visitor
      .Choice("kernel", options.kernel, kKernelNames,
              "By default matern for fewer than 512 features; chi2 is for --method paper")
      .follows = "method";
  visitor
      .Number("alpha", "A", options.alpha, {.min = 0},
              "With --method paper: predict by the largest score, not the nearest centre")
      .follows = "method";
  VisitMinConfidence(options.min_confidence, visitor);
  VisitSeed(options.seed, visitor);
}

Run Tag(const TagJobOptions& options, Progress& progress) {
  std::optional<Items> items;
  return Tag(Continued("tag", options, options.labels, progress), items, progress);
}

Run Tag(TagJobOptions options, std::optional<Items>& kept, Progress& progress) {
  Validate(options);
  const TaggerOptions learning{.paper = options.method == Method::kPaper,
                               .kernel = options.kernel,
                               .alpha = options.alpha,
                               .seed = options.seed};
  learning.Check();
  Items started = kept ? Items() : StartItems(options.input.Open(progress), options.input, progress);
  const Items& opened = kept ? *kept : started;
  const bool images = opened.collection.has_images();
  if (images) ChooseRegions(options);
  bool faces = options.input.regions.kind == RegionKind::kFaces || options.features.faces();
  const Said said = GatherLabels(options.labels, options.input, opened, progress);
  if (!said.outside.empty())
    throw InputError("{}: is not in {}, and tag takes only corrections as labels. Leave it out.",
                     said.outside[0].string(), options.input.path.string());
  const BagAssignment assignment = ReadBagAssignment(options.bags, opened, progress);
  TagsByBag tags = AttachTags(options.tags, options.names, assignment, opened, progress);
  for (auto& [bag, own] : tags) {
    for (std::string& tag : own) tag = Renamed(said.renames, tag);
  }
  // Of a matrix, --features faces only says that its rows are faces.
  if (!kept)
    kept = LoadItems(std::move(started), options.input,
                     {.features = images || !faces ? options.features : FeatureOptions()}, progress);
  const Items& items = *kept;
  faces = faces || (images && items.pipeline->info().faces);
  const Training training =
      PrepareTraining(items, assignment, std::move(tags), said.Labels(progress), faces, progress);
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

  Run run = StartRun("tag", ModelKind::kTagger, options, items);
  run.LearntFrom(said);
  if (faces) run.options.try_emplace("features", "faces");
  std::vector<Index> given;
  for (const auto& [row, tag] : training.bags.given) given.push_back(row);
  run.results = ListAnswers(items, training.tags, ToFindings(answers, 0), given);
  TagFindings findings = DescribeFindings(items, training.tags, answers, faces);
  findings.unused = FindUnused(training, assignment, answers);
  findings.strangers = tagged.strangers;
  run.report = RenderTagReport(items.AsSubject(fmt::format("tag, {} method", NameOf(options.method))),
                               findings, progress);
  run.model = {.method = options.method,
               .classes = training.tags,
               .items = items.listed,
               .labels = std::ssize(training.bags.bags),
               .input = items.AsInput(options.input),
               .predictor = std::move(tagged.model)};
  if (faces && run.model->input.crops) run.model->input.regions = RegionKind::kFaces;
  return run;
}

void ApplyTagger(const Model& model, Items& items, const TableSource& bags,
                 std::optional<float> min_confidence, Run& run, Progress& progress) {
  const auto& tagger = model.As<Tagger>();
  const BagAssignment assignment = ReadBagAssignment(bags, items, progress);
  const std::vector<Bag> all = assignment.RowsOf(items);
  const AnyMatrix rows = {
      Matrix::Borrow(items.features().data(), items.features().rows(), items.features().cols())};
  const Findings findings =
      model.Predict({.rows = &rows, .bags = all, .min_confidence = min_confidence}, progress);
  const Predictions answers = FirstOfEach(findings);
  run.options["min-confidence"] = fmt::to_string(min_confidence.value_or(tagger.min_confidence));
  run.results = ListAnswers(items, model.classes, findings);
  run.report = RenderTagReport(items.AsSubject("apply"),
                               DescribeFindings(items, model.classes, answers, tagger.exclusive), progress);
  if (!tagger.exclusive && (!bags.empty() || std::ssize(all) != items.listed))
    run.tables["ranked-tags.csv"] =
        FormatRankedTags(assignment.names, model.classes, tagger.ScoreBags(items.features(), all, progress));
}

}  // namespace fewsight
