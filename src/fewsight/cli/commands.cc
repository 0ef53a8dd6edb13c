#include "fewsight/cli/commands.h"

#include <fmt/core.h>

#include <algorithm>

#include "fewsight/base/parallel.h"
#include "fewsight/cli/printing.h"
#include "fewsight/io/output.h"
#include "fewsight/jobs/features.h"

namespace fewsight {
namespace {

struct Executor {
  const Invocation& invocation;
  Progress& progress;
  std::string& output;

  void operator()(const ClassifyOptions& options) const { NoteAnswers(RunAndSave(Classify, options)); }
  void operator()(const TagJobOptions& options) const { NoteAnswers(RunAndSave(Tag, options)); }
  void operator()(const DetectOptions& options) const { NoteAnswers(RunAndSave(Detect, options)); }
  void operator()(const ApplyOptions& options) const { NoteAnswers(RunAndSave(Apply, options)); }

  void operator()(const TopicsOptions& options) const {
    const Run run = RunAndSave(DiscoverTopics, options);
    const Index strays =
        std::ranges::count_if(run.results, [](const Answer& answer) { return answer.label.empty(); });
    progress.Note(fmt::format("Topics: {}. Items in none: {}. See {} and {}.", run.model->classes.size(),
                              strays, InOut("results.csv"), InOut("report.html")));
  }

  void operator()(const SelectJobOptions& options) const {
    RunAndSave(Select, options);
    progress.Note(fmt::format("See {} and {}.", InOut("selected.csv"), InOut("report.html")));
  }

  void operator()(const SuggestOptions& options) const {
    const Run run = RunAndSave(Suggest, options);
    progress.Note(fmt::format("Chose {} items. See them in {}, and write their labels in {}.",
                              run.results.size(), InOut("report.html"), InOut("results.csv")));
  }

  void operator()(const FeaturesCommand& command) const {
    RequireFeaturesPath(invocation.out, command.input.path);
    const Items items = DescribeCollection(OpenCollection(command.input.path, progress), command.input,
                                           command.features, progress);
    SaveFeatures(items, invocation.out);
    NoteSkipped(items.collection.skipped, Path(invocation.out).replace_extension(".skipped.csv"));
    progress.Note(fmt::format("Wrote {} rows to {}, and their ids to {}.", items.listed,
                              invocation.out.string(), IdsPath(invocation.out).string()));
  }

  void operator()(const ScoreCommand& command) const {
    output = FormatScores(Score(command.results, command.truth, progress), invocation.json);
  }
  void operator()(const InfoCommand& command) const {
    output = FormatModelInfo(command.model, invocation.json);
  }

  void operator()(const CacheCommand& command) const {
    Cache cache({}, progress);
    if (command.clear) cache.Clear();
    const auto [entries, bytes] = cache.Summarise();
    output = fmt::format("{}: {} entries, {:.1f} MB of at most {}\n", CacheFolder().string(), entries,
                         static_cast<double>(bytes) / 1e6, CacheOptions().most_bytes / 1'000'000);
  }

  std::string InOut(const char* name) const { return (invocation.out / name).string(); }

  template <class Options>
  Run RunAndSave(Run (*job)(const Options&, Progress&), const Options& options) const {
    RequireWritableFolder(invocation.out);
    Run run = job(options, progress);
    SaveRun(run, invocation.out, progress);
    NoteSkipped(run.skipped, InOut("skipped.csv"));
    return run;
  }

  void NoteSkipped(const std::vector<Skipped>& skipped, const std::string& table) const {
    if (!skipped.empty())
      progress.Note(fmt::format("Skipped {} that could not be read: see {}.", skipped.size(), table));
  }

  void NoteAnswers(const Run& run) const {
    const Index guesses = std::ranges::count_if(
        run.results, [](const Answer& a) { return !a.guess.empty() && !a.label.empty(); });
    const Index sure = std::ranges::count_if(run.results, [](const Answer& a) {
      return !a.guess.empty() && !a.label.empty() && a.confidence >= kConfident;
    });
    progress.Note(fmt::format("Gave {} answers, {} of them with confidence 0.9 or more. See {} and {}.",
                              guesses, sure, InOut("results.csv"), InOut("report.html")));
  }
};

}  // namespace

std::string Execute(const Invocation& invocation, Progress& progress) {
  std::string output;
  WithThreads(invocation.threads,
              [&] { std::visit(Executor{invocation, progress, output}, invocation.command); });
  return output;
}

}  // namespace fewsight
