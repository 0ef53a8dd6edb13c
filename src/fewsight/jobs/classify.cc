#include "fewsight/jobs/classify.h"

#include <fmt/format.h>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/dataset/labels.h"
#include "fewsight/dataset/signs_table.h"
#include "fewsight/jobs/classify_report.h"
#include "fewsight/learn/classify.h"
#include "fewsight/pipeline/continuation.h"
#include "fewsight/pipeline/supervision.h"

namespace fewsight {
namespace {

void CheckOptions(const ClassifyOptions& options) {
  Validate(options);

  const PaperOptions& paper = options.paper;
  if (options.method != Method::kPaper &&
      (!options.signs.empty() || paper.supervised || paper.refit || paper.flip != PaperOptions().flip)) {
    throw InputError(
        "--signs, --supervised, --flip and --refit belong to the published method. Add --method paper.");
  }
}

// With a row for every class.
Matrix AlignSigns(const SignsTable& table, std::span<const std::string> classes, const Examples& examples,
                  const PaperOptions& paper) {
  const std::vector<float> counts = examples.CountByClass();
  Matrix signs(std::ssize(classes), table.signs.cols());
  for (Index c = 0; c < signs.rows(); ++c) {
    const std::string& name = classes[c];
    const Index given = std::ranges::find(table.classes, name) - table.classes.begin();
    if (given < table.signs.rows()) std::ranges::copy(table.signs.row(given), signs.row(c).begin());
    if (counts[c] == 0 && (paper.supervised || paper.refit)) {
      throw InputError(
          "--supervised and --refit need labelled items of every class, and {} has none. Label one, or leave "
          "them out.",
          Quote(name));
    }
    if (given == table.signs.rows() && static_cast<Index>(counts[c]) == examples.size()) {
      throw InputError(
          "The signs of {} need labelled items of another class to compare with. Label one, or add its signs "
          "to the table.",
          Quote(name));
    }
  }
  return signs;
}

std::vector<Statement> EnoughLabels(const ClassifyOptions& options, const Said& said, Progress& progress) {
  std::vector<Statement> labels = said.Labels(progress);
  if (!options.signs.empty()) return labels;
  if (options.labels.empty() && labels.empty())
    throw InputError(
        "classify needs --labels. If you have none yet, `fewsight suggest` chooses what to label.");
  RequireTwoClasses(labels, {}, options.labels.empty() ? options.input.out / kLabelsFile : options.labels[0]);
  return labels;
}

Run Learn(const ClassifyOptions& options, const Items& items, const Said& said,
          std::span<const Statement> labels, const Pool& pool, Progress& progress) {
  const Matrix& features = items.features();
  const std::vector<std::string> columns = items.FeatureNames(progress);
  SignsTable given;
  if (!options.signs.empty()) {
    given = ReadSigns(options.signs, features.cols(), columns, progress);
    RequireTwoClasses(labels, given.classes, options.signs);
  }
  const Supervision supervision = NumberClasses(items, labels, given.classes, progress);
  const std::vector<std::string>& classes = supervision.classes;
  if (options.sparse > features.cols()) {
    throw InputError("--sparse {} asks for more than the {} features that there are. Give a smaller number.",
                     *options.sparse, features.cols());
  }

  const Examples examples = AddBags(pool, supervision.examples, supervision.bags);
  const Matrix signs = AlignSigns(given, classes, examples, options.paper);
  PaperOptions paper = options.paper;
  paper.k = options.sparse;
  Learnt learnt = options.method == Method::kPaper
                      ? LearnByPaper(features, pool, examples, signs, paper, progress)
                      : LearnByDefault(features, pool, examples, options.sparse, progress);

  Run run = StartRun("classify", ModelKind::kClassifier, options, items);
  run.LearntFrom(said);
  run.results = supervision.Results(items, ToFindings(learnt.predictions, options.min_confidence));
  const auto places = items.pipeline ? items.pipeline->Places() : std::vector<std::optional<Place>>();
  const LearningFindings learning{.pool = pool,
                                  .examples = examples,
                                  .learnt = learnt,
                                  .places = places,
                                  .feature_names = columns,
                                  .parts = items.pipeline ? items.pipeline->parts : 1};
  run.report = RenderClassReport(items.AsSubject(fmt::format("classify, {} method", NameOf(options.method))),
                                 {classes, learnt.predictions, items.listed, options.min_confidence},
                                 &learning, progress);
  if (options.method == Method::kPaper) {
    run.tables["signs.csv"] = FormatSigns({classes, std::move(learnt.signs)}, columns);
  } else if (options.sparse) {
    run.tables["signs.csv"] = FormatSigns({classes, std::move(learnt.chosen)}, columns);
  }
  run.model = {.method = options.method,
               .classes = classes,
               .items = features.rows(),
               .labels = examples.size(),
               .input = items.AsInput(options.input),
               .predictor = std::move(learnt.model)};
  return run;
}

}  // namespace

void VisitOptions(ClassifyOptions& options, OptionVisitor& visitor) {
  static constexpr std::string_view kFlips[] = {"negate", "complement"};
  VisitOptions(options.input, visitor);
  VisitLabels(options.labels, visitor);
  VisitOptions(options.features, visitor);
  visitor.Choice("method", options.method, kMethodNames,
                 "Our best, or the signed-feature method as published");
  visitor.Number("sparse", "K", options.sparse, kCount, "A readable model of K signed features a class");
  VisitMinConfidence(options.min_confidence, visitor);
  VisitSeed(options.seed, visitor);
  visitor.group = "With --method paper";
  visitor.Files("signs", "FILE", options.signs, "A table class,feature,sign, in the place of labels");
  visitor.Flag("supervised", options.paper.supervised, "Choose features by the labelled items alone");
  visitor
      .Choice("flip", options.paper.flip, kFlips,
              "Standardise and flip by -f, or flip by 1 - f, which --flip alone means")
      .bare = "complement";
  visitor.Flag("refit", options.paper.refit, "Fit an SVM on the chosen features");
  for (Option& option : visitor.options) {
    if (option.group == visitor.group) option.follows = "method";
  }
  visitor.group.clear();
}

Run Classify(const ClassifyOptions& given, Progress& progress) {
  const ClassifyOptions options = Continued("classify", given, given.labels, progress);
  CheckOptions(options);
  Items items = StartItems(options.input.Open(progress), options.input, progress);
  const Said said = GatherLabels(options.labels, options.input, items, progress);
  const std::vector<Statement> labels = EnoughLabels(options, said, progress);  // Before the slow part.
  items = LoadItems(std::move(items), options.input, {.features = options.features, .examples = said.outside},
                    progress);
  return Learn(options, items, said, labels, BuildPool(items.features(), options.seed, progress), progress);
}

Run Classify(const ClassifyOptions& options, const Items& items, const Pool& pool, Progress& progress) {
  CheckOptions(options);
  const Said said = GatherLabels(options.labels, options.input, items, progress);
  return Learn(options, items, said, EnoughLabels(options, said, progress), pool, progress);
}

}  // namespace fewsight
