#include "fewsight/cli/commands.h"

#include "fewsight/formats/model_file.h"
#include "fewsight/jobs/apply.h"
#include "fewsight/jobs/classify.h"
#include "fewsight/jobs/detect.h"
#include "fewsight/jobs/export.h"
#include "fewsight/jobs/score_report.h"
#include "fewsight/jobs/select.h"
#include "fewsight/jobs/suggest.h"
#include "fewsight/jobs/tag.h"
#include "fewsight/jobs/topics.h"
#include "fewsight/review/server.h"

namespace fewsight {
namespace {

struct ScoreCommand {
  Path results;
  TableSource truth;
  bool json = false;
};

void VisitOptions(ScoreCommand& options, OptionVisitor& visitor) {
  visitor.Files("RESULTS", "", options.results, "A results.csv, or its folder").required = true;
  visitor.Files("truth", "TRUTH", options.truth, "The true labels, in any form that --labels takes")
      .required = true;
  visitor.Flag("json", options.json, "Print JSON");
}

struct InfoCommand {
  Path model;
  bool json = false;
};

void VisitOptions(InfoCommand& options, OptionVisitor& visitor) {
  visitor.Files("MODEL", "", options.model, "A model.fewsight").required = true;
  visitor.Flag("json", options.json, "Print JSON");
}

struct CacheCommand {
  bool clear = false;
};

void VisitOptions(CacheCommand& options, OptionVisitor& visitor) {
  visitor.Flag("clear", options.clear, "Empty it. Downloaded networks stay");
}

// execute(options, out, progress) returns the text for standard output, or nothing.
template <class Options, class Execute>
Command Declare(Command command, Execute execute) {
  const auto options = std::make_shared<Options>();
  command.declared = ListOptions(*options);
  command.execute = [=](const Path& out, Progress& progress) -> std::string {
    if constexpr (std::is_void_v<decltype(execute(*options, out, progress))>) {
      execute(*options, out, progress);
      return "";
    } else {
      return execute(*options, out, progress);
    }
  };
  return command;
}

void NoteSkipped(std::span<const Skipped> skipped, const Path& table, Progress& progress) {
  if (!skipped.empty())
    progress.Note(fmt::format("Left out {} that could not be used: see {}.", skipped.size(), table.string()));
}

std::string Summarise(const Run& run, const Path& out) {
  const std::string results = (out / kResultsFile).string();
  const std::string report = (out / "report.html").string();
  const auto guessed = [](const Answer& answer) { return !answer.guess.empty() && !answer.label.empty(); };
  if (run.command == "select") return fmt::format("See {} and {}.", (out / "selected.csv").string(), report);
  if (run.command == "suggest")
    return fmt::format(
        "Chose {} items. Label them with `fewsight review {}`, or see them in {} and fill in {}.",
        run.results.size(), out.string(), report, results);
  if (run.command == "topics")
    return fmt::format("Topics: {}. Items in none: {}. See {} and {}.", run.model->classes.size(),
                       std::ranges::count(run.results, "", &Answer::label), results, report);
  return fmt::format("The model gave {} answers, {} of them with confidence 0.9 or more. See {} and {}.",
                     std::ranges::count_if(run.results, guessed),
                     std::ranges::count_if(run.results,
                                           [&](const Answer& answer) {
                                             return guessed(answer) && answer.confidence >= kConfident;
                                           }),
                     results, report);
}

template <class Options>
Command DeclareJob(Run (*job)(const Options&, Progress&), Command command) {
  command.out_hint = "OUT";
  if (*command.out_help == 0) command.out_help = "The folder for results.csv, report.html and model.fewsight";
  return Declare<Options>(std::move(command), [job](Options options, const Path& out, Progress& progress) {
    RequireWritableFolder(out);
    std::optional<FolderLock> lock;
    if (!RunFolderOf(out / kResultsFile).empty())
      lock.emplace(out, progress);  // So that a refusal comes before the work.
    options.input.out = out;
    const Run run = job(options, progress);
    SaveRun(run, out, progress, lock ? &*lock : nullptr);
    NoteSkipped(run.skipped, out / "skipped.csv", progress);
    progress.Note(Summarise(run, out));
  });
}

void WriteFeatures(const DescribeOptions& options, const Path& out, Progress& progress) {
  RequireFeaturesPath(out, options.input.path);
  const Items items = Describe(options, progress);
  SaveFeatures(items, out, progress);
  NoteSkipped(items.collection.skipped, Path(out).replace_extension(".skipped.csv"), progress);
  progress.Note(fmt::format("Wrote {} rows to {}, and their ids to {}.", items.listed, out.string(),
                            IdsPath(out).string()));
}

std::string FormatInfo(const InfoCommand& options, const Path& /*out*/, Progress& /*progress*/) {
  const Model model = LoadModel(options.model);
  if (options.json) return model.Info().dump(2) + "\n";
  return fmt::format(
      "Kind: {}, learnt by the {} method from {} labels and {} {}.\nFeatures: {}{}.\nClasses ({}): {}\n",
      NameOf(model.kind()), NameOf(model.method), model.labels, model.items,
      model.input.crops ? "crops" : "items", model.Info()["features"].get<std::string>(),
      model.features() > 0 ? fmt::format(", {} numbers", model.features()) : "", model.classes.size(),
      fmt::join(model.classes, ", "));
}

}  // namespace

std::vector<Command> ListCommands() {
  return {
      DeclareJob(DiscoverTopics, {.name = "topics",
                                  .summary = "Find what recurs in a collection, without any labels",
                                  .examples = R"(  fewsight topics photos/ -o out/
  fewsight topics photos/ --features words -o out/              # offline; the same object or place
  fewsight topics counts.mtx --vocabulary words.txt --topics 5 -o out/
  fewsight classify photos/ --labels out/results.csv -o named/  # after you rename some topics there)"}),
      DeclareJob(Classify, {.name = "classify",
                            .summary = "Label every item from a few labelled ones, and make a model",
                            .examples = R"(  fewsight classify photos/ --labels labels.csv -o out/
  fewsight classify photos/ --labels examples/ -o out/          # examples/fox/, examples/deer/, ...
  fewsight classify photos/ --labels out/ -o out/               # again, with your corrections
  fewsight classify traps/ --regions megadetector.json --labels labels.csv -o out/
  fewsight classify vectors.npy --labels labels.csv --sparse 64 -o out/
  fewsight classify digits.npy --method paper --features pixels --signs signs.csv -o out/)"}),
      DeclareJob<SuggestOptions>(
          Suggest, {.name = "suggest",
                    .summary = "Choose the items most worth labelling",
                    .examples = R"(  fewsight suggest photos/ -n 40 -o out/
  fewsight classify photos/ --labels out/ -o out/        # after you fill in results.csv
  fewsight suggest photos/ -n 20 --labels out/ -o out/   # and so on
  fewsight suggest photos/ --audit -n 100 -o audit/    # then: fewsight score out/ --truth audit/)",
                    .out_help = "The folder for results.csv, whose labels you fill in, and report.html"}),
      DeclareJob(
          Tag,
          {.name = "tag",
           .summary = "From the names or tags of whole photos, find which face or region is which",
           .examples =
               R"(  fewsight tag photos/ --tags tags.csv -o out/                  # id,tags with ; between names
  fewsight tag photos/ --tags captions.csv --names people.txt -o out/
  fewsight tag photos/ --tags embedded -o out/                  # the photos' own XMP and IPTC
  fewsight tag photos/ --tags tags.csv --labels out/results.csv -o out/    # with your corrections
  fewsight tag photos/ --tags things.csv --regions grid -o out/
  fewsight tag rows.npy --bags bags.csv --tags tags.csv -o out/)"}),
      DeclareJob(
          Detect,
          {.name = "detect",
           .summary = "Learn to find objects from boxes on some photos, and find them in all",
           .examples =
               R"(  fewsight detect photos/ --boxes boxes.csv -o out/             # or COCO, VOC, YOLO, dlib, MegaDetector
  fewsight detect photos/ --boxes labels/ --features dinov2-small -o out/    # slower; for objects that bend
  fewsight apply out/ clip.mp4 --frames 5 -o found/)"}),
      DeclareJob(Select, {.name = "select",
                          .summary = "Find the features that a classifier needs",
                          .examples = R"(  fewsight select genes.csv --labels labels.csv -o out/
  fewsight select spectra.npy --labels labels.csv --kernel intersection --keep 50 -o out/)",
                          .out_help = "The folder for selected.csv, report.html and model.fewsight"}),
      DeclareJob(Apply, {.name = "apply",
                         .summary = "Label new items with a model",
                         .examples = R"(  fewsight apply out/model.fewsight new-photos/ -o new/
  fewsight apply out/model.fewsight new-photos/ --min-confidence 0.9 -o new/)",
                         .out_help = "The folder for results.csv and report.html"}),
      Declare<ReviewOptions>(
          {.name = "review",
           .summary = "Label and correct on a local page, while the model learns",
           .examples = R"(  fewsight review photos/ -o out/     # a collection with no labels yet
  fewsight review out/                # the results of any job)",
           .out_hint = "OUT",
           .out_help = "The folder for labels.csv and the results",
           .needs_out = false},
          [](const ReviewOptions& options, const Path& out, Progress& progress) {
            Review(options, out, Console::PrintAddress, progress);
          }),
      Declare<ExportOptions>({.name = "export",
                              .summary = "Write results in the form of another tool",
                              .examples = R"(  fewsight export out/ --to folders -o sorted/
  fewsight export out/ --to megadetector -o timelapse.json
  fewsight export out/ --to xmp --min-confidence 0.9 -o photos/    # sidecars beside the photos)",
                              .out_hint = "PATH",
                              .out_help = "The new file or folder"},
                             [](const ExportOptions& options, const Path& out, Progress& progress) {
                               Export(options, out, progress);
                             }),
      Declare<DescribeOptions>(
          {.name = "features",
           .summary = "Describe each image by a row of numbers",
           .examples = R"(  fewsight features photos/ -o features.npy         # the ids go to features.ids.csv
  fewsight classify features.npy --labels labels.csv -o out/)",
           .out_hint = "FILE.npy",
           .out_help = "The matrix to write"},
          WriteFeatures),
      Declare<ScoreCommand>({.name = "score",
                             .summary = "Compare results with the true labels",
                             .examples = R"(  fewsight score out/results.csv --truth truth.csv
  fewsight score out/ --truth train-labels-idx1-ubyte.gz --json)"},
                            [](const ScoreCommand& options, const Path&, Progress& progress) {
                              return FormatScores(Score(options.results, options.truth, progress),
                                                  options.json);
                            }),
      Declare<InfoCommand>({.name = "info",
                            .summary = "Say what a model is",
                            .examples = "  fewsight info out/model.fewsight --json"},
                           FormatInfo),
      Declare<CacheCommand>({.name = "cache",
                             .summary = "Show or clear the cache of features",
                             .examples = "  fewsight cache --clear"},
                            [](const CacheCommand& options, const Path&, Progress& progress) {
                              return DescribeCache(options.clear, progress) + "\n";
                            }),
  };
}

}  // namespace fewsight
