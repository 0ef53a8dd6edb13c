#include "fewsight/cli/commands.h"

#include <fmt/core.h>

#include <algorithm>

#include "fewsight/base/parallel.h"
#include "fewsight/cli/arguments.h"
#include "fewsight/cli/printing.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/formats/output.h"
#include "fewsight/jobs/features.h"
#include "fewsight/pipeline/outcome.h"
#include "fewsight/review/server.h"

namespace fewsight {
namespace {

struct Job {
  Progress& progress;

  Run operator()(const ClassifyOptions& options) const { return Classify(options, progress); }
  Run operator()(const TopicsOptions& options) const { return DiscoverTopics(options, progress); }
  Run operator()(const TagJobOptions& options) const { return Tag(options, progress); }
  Run operator()(const SelectJobOptions& options) const { return Select(options, progress); }
  Run operator()(const DetectOptions& options) const { return Detect(options, progress); }
  Run operator()(const SuggestOptions& options) const { return Suggest(options, progress); }
  Run operator()(const ApplyOptions& options) const { return Apply(options, progress); }
  Run operator()(const auto& /*other*/) const { throw InputError("That command gives no run."); }
};

Run Repeat(const RunRecord& record, std::shared_ptr<const FeaturePipeline> pipeline, Progress& progress) {
  std::vector<std::string> words = {record.command, "--out=unused"};
  for (const auto& [name, value] : record.options) words.push_back(fmt::format("--{}={}", name, value));
  for (const auto& [role, path] : record.inputs)
    words.push_back((role == "input" ? "" : "--" + role + "=") + std::filesystem::absolute(path).string());
  Command command = ParseArguments(words).value().command;
  FeaturesOf(command)->ready = std::move(pipeline);
  return RunJob(command, progress);
}

struct Executor {
  const Invocation& invocation;
  Progress& progress;
  std::string& output;

  void operator()(const auto& /*job*/) const { NoteAnswers(RunAndSave()); }

  void operator()(const TopicsOptions& /*options*/) const {
    const Run run = RunAndSave();
    const Index strays =
        std::ranges::count_if(run.results, [](const Answer& answer) { return answer.label.empty(); });
    progress.Note(fmt::format("Topics: {}. Items in none: {}. See {} and {}.", run.model->classes.size(),
                              strays, InOut("results.csv"), InOut("report.html")));
  }

  void operator()(const SelectJobOptions& /*options*/) const {
    RunAndSave();
    progress.Note(fmt::format("See {} and {}.", InOut("selected.csv"), InOut("report.html")));
  }

  void operator()(const SuggestOptions& /*options*/) const {
    const Run run = RunAndSave();
    progress.Note(
        fmt::format("Chose {} items. Label them with `fewsight review {}`, or see them in {} and fill in {}.",
                    run.results.size(), invocation.out.string(), InOut("report.html"), InOut("results.csv")));
  }

  void operator()(const ReviewOptions& options) const {
    const Path out = invocation.out.empty() ? options.input.path : invocation.out;
    const auto ready = [&](const std::string& address) {
      progress.Note(fmt::format("Answers go to {}. Open this address; Ctrl-C ends the review.",
                                (out / kLabelsFile).string()));
      std::puts(address.c_str());
      std::fflush(stdout);
    };
    Review(options, out, Repeat, ready, progress);
  }

  void operator()(const ExportOptions& options) const {
    const Index photos = Export(options, invocation.out, progress);
    progress.Note(fmt::format("Exported {} images to {}.", photos, invocation.out.string()));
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
    output = FormatModelInfo(InputFile(ModelPath(command.model)), invocation.json);
  }

  void operator()(const CacheCommand& command) const {
    Cache cache({}, progress);
    if (command.clear) cache.Clear();
    const auto [entries, bytes] = cache.Summarise();
    output = fmt::format("{}: {} entries, {:.1f} MB of at most {}\n", CacheFolder().string(), entries,
                         static_cast<double>(bytes) / 1e6, CacheOptions().max_bytes / 1'000'000);
  }

  std::string InOut(const char* name) const { return (invocation.out / name).string(); }

  Run RunAndSave() const {
    RequireWritableFolder(invocation.out);
    Run run = RunJob(invocation.command, progress);
    SaveRun(run, invocation.out, progress);
    NoteSkipped(run.skipped, InOut("skipped.csv"));
    const auto is_review = [&](const auto& input) {
      std::error_code absent;
      return std::filesystem::equivalent(input.second, InOut(kLabelsFile), absent);
    };
    if ((run.command == "classify" || run.command == "tag" || run.command == "detect") &&
        std::filesystem::exists(InOut(kLabelsFile)) && std::ranges::none_of(run.inputs, is_review))
      progress.Note(fmt::format("Your answers in {} were not given to this run. To use them, add it as {}.",
                                InOut(kLabelsFile), run.command == "detect" ? "--boxes" : "--labels"));
    return run;
  }

  void NoteSkipped(const std::vector<Skipped>& skipped, const std::string& table) const {
    if (!skipped.empty())
      progress.Note(fmt::format("Left out {} that could not be used: see {}.", skipped.size(), table));
  }

  void NoteAnswers(const Run& run) const {
    const Index guesses = std::ranges::count_if(
        run.results, [](const Answer& a) { return !a.guess.empty() && !a.label.empty(); });
    const Index sure = std::ranges::count_if(run.results, [](const Answer& a) {
      return !a.guess.empty() && !a.label.empty() && a.confidence >= kConfident;
    });
    progress.Note(
        fmt::format("The model gave {} answers, {} of them with confidence 0.9 or more. See {} and {}.",
                    guesses, sure, InOut("results.csv"), InOut("report.html")));
  }
};

}  // namespace

Source* SourceOf(Command& command) {
  const auto find = [](auto& options) -> Source* {
    if constexpr (requires { options.input.held; }) return &options.input;
    return nullptr;
  };
  return std::visit(find, command);
}

FeatureOptions* FeaturesOf(Command& command) {
  const auto find = [](auto& options) -> FeatureOptions* {
    if constexpr (requires { options.features; }) return &options.features;
    return nullptr;
  };
  return std::visit(find, command);
}

Run RunJob(const Command& command, Progress& progress) { return std::visit(Job{progress}, command); }

std::string Execute(const Invocation& invocation, Progress& progress) {
  std::string output;
  WithThreads(invocation.threads,
              [&] { std::visit(Executor{invocation, progress, output}, invocation.command); });
  return output;
}

}  // namespace fewsight
