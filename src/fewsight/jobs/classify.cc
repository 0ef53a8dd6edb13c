#include "fewsight/jobs/classify.h"

#include <fmt/format.h>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/dataset/labels.h"
#include "fewsight/dataset/signs_table.h"
#include "fewsight/jobs/classify_report.h"
#include "fewsight/learn/classify.h"
#include "fewsight/pipeline/supervision.h"

namespace fewsight {
namespace {

void CheckOptions(const ClassifyOptions& options) {
  if (options.labels.empty() && options.signs.empty()) {
    throw InputError(
        "classify needs --labels. If you have none yet, `fewsight suggest` chooses what to label.");
  }
  const PaperOptions& paper = options.paper;
  if (options.method != Method::kPaper &&
      (!options.signs.empty() || paper.supervised || paper.refit || paper.flip != PaperOptions().flip)) {
    throw InputError(
        "--signs, --supervised, --flip and --refit belong to the published method. Add --method paper.");
  }
}

// With a row for every class.
Matrix AlignSigns(const SignsTable& table, const Supervision& supervision, const PaperOptions& paper) {
  const std::vector<float> counts = supervision.examples.CountByClass();
  Matrix signs(std::ssize(supervision.classes), table.signs.cols());
  for (Index c = 0; c < signs.rows(); ++c) {
    const std::string& name = supervision.classes[c];
    const Index given = std::ranges::find(table.classes, name) - table.classes.begin();
    if (given < table.signs.rows()) std::ranges::copy(table.signs.row(given), signs.row(c).begin());
    if (counts[c] == 0 && (paper.supervised || paper.refit)) {
      throw InputError(
          "--supervised and --refit need labelled items of every class, and {} has none. Label one, or leave "
          "them out.",
          Quote(name));
    }
    if (given == table.signs.rows() && static_cast<Index>(counts[c]) == supervision.examples.size()) {
      throw InputError(
          "The signs of {} need labelled items of another class to compare with. Label one, or add its signs "
          "to the table.",
          Quote(name));
    }
  }
  return signs;
}

void RecordOptions(const ClassifyOptions& options, Run& run) {
  if (!options.signs.empty()) run.inputs.emplace("signs", options.signs);
  run.options.insert({{"method", MethodName(options.method)},
                      {"min-confidence", fmt::to_string(options.min_confidence)},
                      {"seed", fmt::to_string(options.seed)}});
  if (options.sparse) run.options["sparse"] = fmt::to_string(*options.sparse);
  if (options.method == Method::kPaper) {
    run.options["supervised"] = fmt::to_string(options.paper.supervised);
    run.options["refit"] = fmt::to_string(options.paper.refit);
    run.options["flip"] = options.paper.flip == Flip::kNegate ? "negate" : "complement";
  }
}

}  // namespace

Run Classify(const ClassifyOptions& options, Progress& progress) {
  CheckOptions(options);
  Collection collection = options.input.Open(progress);
  const AttachedLabels attached = AttachLabels(options.labels, collection, progress);
  if (options.signs.empty()) RequireTwoClasses(attached, {}, options.labels[0]);  // Before the slow part.

  const Items items = DescribeCollection(std::move(collection), options.input, options.features, progress);
  const Matrix& features = items.features();
  const std::vector<std::string> columns = items.FeatureNames(progress);
  SignsTable given;
  if (!options.signs.empty()) {
    given = ReadSigns(options.signs, features.cols(), columns, progress);
    RequireTwoClasses(attached, given.classes, options.signs);
  }
  Supervision supervision = NumberClasses(items, attached.labels, given.classes, progress);
  const std::vector<std::string>& classes = supervision.classes;
  if (options.sparse > features.cols()) {
    throw InputError("--sparse {} asks for more than the {} features that there are. Give a smaller number.",
                     *options.sparse, features.cols());
  }

  const Pool pool = BuildPool(features, options.seed, progress);
  const Examples& examples = supervision.examples = AddBags(pool, supervision.examples, supervision.bags);
  const Matrix signs = AlignSigns(given, supervision, options.paper);
  PaperOptions paper = options.paper;
  paper.k = options.sparse;
  Learnt learnt = options.method == Method::kPaper
                      ? LearnByPaper(features, pool, examples, signs, paper, progress)
                      : LearnByDefault(features, pool, examples, options.sparse, progress);

  Run run = StartRun("classify", options.input, items);
  RecordLabels(run, options.labels, attached);
  RecordOptions(options, run);
  run.results = ListAnswers(items, classes, learnt.predictions, examples, options.min_confidence);
  const auto places = items.pipeline ? items.pipeline->Places() : std::vector<std::optional<Place>>();
  const LearningFindings learning{pool,   examples, learnt,
                                  places, columns,  items.pipeline ? items.pipeline->parts : 1};
  run.report = RenderClassReport(items.AsSubject(fmt::format("classify, {} method", run.options["method"])),
                                 {classes, learnt.predictions, items.listed, options.min_confidence},
                                 &learning, progress);
  if (options.method == Method::kPaper) {
    run.tables["signs.csv"] = FormatSigns({classes, std::move(learnt.signs)}, columns);
  } else if (options.sparse) {
    run.tables["signs.csv"] = FormatSigns({classes, std::move(learnt.chosen)}, columns);
  }
  run.model = {run.options["method"],
               classes,
               features.rows(),
               examples.size(),
               items.pipeline,
               items.collection.columns,
               std::move(learnt.model),
               !options.input.regions.empty(),
               {},
               FoundRegions(options.input)};
  return run;
}

}  // namespace fewsight
