#include "fewsight/cli/arguments.h"

#include <CLI/CLI.hpp>

#include "fewsight/base/error.h"
#include "fewsight/io/text.h"

namespace fewsight {
namespace {

constexpr const char* kInputHelp =
    "A folder of images, one image, a stack (IDX, .npy) or a matrix (.npy, .csv, .tsv, Matrix Market, "
    "LIBSVM)";

CLI::Validator NumberFrom(double lowest, double highest, const std::string& wanted) {
  const auto check = [=](const std::string& text) {
    const std::optional<double> value = ParseNumber(text);
    return value && *value >= lowest && *value <= highest ? ""
                                                          : fmt::format("{} is not {}", Quote(text), wanted);
  };
  return {check, ""};
}

CLI::Validator Count() { return NumberFrom(1, 1e9, "a whole number from 1"); }

class Grammar {
 public:
  Grammar() {
    app_.set_version_flag("--version", fmt::format("fewsight {}", Version()));
    app_.require_subcommand(0, 1);
    app_.footer(R"(Example: label a folder from 40 answers
  fewsight suggest photos/ -n 40 -o ask/       # then fill in the labels in ask/results.csv
  fewsight classify photos/ --labels ask/results.csv -o out/
  fewsight apply out/model.fewsight new-photos/ -o new/

`fewsight COMMAND --help` shows a command's options and examples.)");
    AddClassify();
    AddSuggest();
    AddApply();
    AddFeatures();
    AddScore();
    AddInfo();
  }

  std::optional<Invocation> Parse(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      const auto given = app_.get_subcommands();
      throw InputError("{}. See `fewsight {}--help`.", error.what(),
                       given.empty() ? "" : given[0]->get_name() + " ");
    }
    if (app_.get_subcommands().empty()) throw InputError("a command is needed.\n\n{}", app_.help());
    return invocation_;
  }

 private:
  // `options` becomes the invocation's command if this one is given.
  template <class Options>
  CLI::App& AddCommand(const char* name, const char* summary, const Options& options, const char* examples) {
    return *app_.add_subcommand(name, summary)->footer(std::string("Examples:\n") + examples)->callback([&] {
      invocation_.command = options;
    });
  }

  void AddJobOptions(CLI::App& command, const char* out_name, const char* out_help, std::uint64_t& seed) {
    command.add_option("-o,--out", invocation_.out, out_help)->required()->type_name(out_name);
    command.add_option("--seed", seed, "The same seed gives the same result")
        ->type_name("N")
        ->capture_default_str()
        ->check(NumberFrom(0, 1e19, "a whole number from 0"));
    command.add_option("--threads", invocation_.threads, "At most this many; by default one for each core")
        ->type_name("N")
        ->check(Count());
    command.add_flag("-q,--quiet", invocation_.quiet, "No progress and no messages but errors");
  }

  static void AddInput(CLI::App& command, Path& input) {
    command.add_option("INPUT", input, kInputHelp)->required()->type_name("");
  }

  static void AddLabels(CLI::App& command, std::vector<Path>& labels) {
    command
        .add_option("--labels", labels,
                    "A table id,label, a label vector (IDX, .npy), or a folder with a subfolder for each "
                    "class. May be repeated")
        ->type_name("LABELS")
        ->allow_extra_args(false);
  }

  static void AddFeatureOptions(CLI::App& command, FeatureOptions& features) {
    command
        .add_option("--features", features.names,
                    "For images: builtin (the default), pixels or hog. Several are joined")
        ->type_name("NAME[,NAME]")
        ->delimiter(',')
        ->allow_extra_args(false);
  }

  static void AddMinConfidence(CLI::App& command, float& value) {
    command.add_option("--min-confidence", value, "Give no label where the confidence is below this")
        ->type_name("P")
        ->capture_default_str()
        ->check(NumberFrom(0, 1, "a number from 0 to 1"));
  }

  void AddClassify() {
    CLI::App& command =
        AddCommand("classify", "Label every item from a few labelled ones, and make a model", classify_,
                   R"(  fewsight classify photos/ --labels labels.csv -o out/
  fewsight classify photos/ --labels examples/ -o out/          # examples/fox/, examples/deer/, ...
  fewsight classify photos/ --labels out/results.csv -o out/    # again, with your corrections
  fewsight classify vectors.npy --labels labels.csv --sparse 64 -o out/
  fewsight classify digits.npy --method paper --features pixels --signs signs.csv -o out/)");
    AddInput(command, classify_.input);
    AddLabels(command, classify_.labels);
    AddFeatureOptions(command, classify_.features);
    command
        .add_option_function<std::string>(
            "--method",
            [&](const std::string& name) {
              classify_.method = name == "paper" ? Method::kPaper : Method::kDefault;
            },
            "Our best, or the signed-feature method as published")
        ->type_name("")
        ->transform(CLI::IsMember({"default", "paper"}, CLI::ignore_case));
    command
        .add_option_function<Index>(
            "--sparse", [&](Index k) { classify_.sparse = k; },
            "A readable model of K signed features a class")
        ->type_name("K")
        ->check(Count());
    AddMinConfidence(command, classify_.min_confidence);
    AddJobOptions(command, "OUT", "The folder for results.csv, report.html and model.fewsight",
                  classify_.seed);

    const std::string group = "With --method paper";
    PaperOptions& paper = classify_.paper;
    command.add_option("--signs", classify_.signs, "A table class,feature,sign, in the place of labels")
        ->type_name("FILE")
        ->group(group);
    command.add_flag("--supervised", paper.supervised, "Choose features by the labelled items alone")
        ->group(group);
    command
        .add_option_function<std::string>(
            "--flip",
            [&](const std::string& how) { paper.flip = how == "negate" ? Flip::kNegate : Flip::kComplement; },
            "Flip by 1 - f (complement; what --flip alone means), or standardise and flip by -f (negate; the "
            "default)")
        ->expected(0, 1)
        ->option_text("[complement|negate]")
        ->transform(CLI::IsMember({"complement", "negate"}, CLI::ignore_case))
        ->group(group);
    command.add_flag("--refit", paper.refit, "Fit an SVM on the chosen features")->group(group);
  }

  void AddSuggest() {
    CLI::App& command = AddCommand("suggest", "Choose the items most worth labelling", suggest_,
                                   R"(  fewsight suggest photos/ -n 40 -o ask/
  fewsight suggest photos/ -n 20 --labels ask/results.csv -o ask-more/
  fewsight classify photos/ --labels ask/results.csv --labels ask-more/results.csv -o out/)");
    AddInput(command, suggest_.input);
    command.add_option("-n,--count", suggest_.count, "How many")
        ->type_name("N")
        ->capture_default_str()
        ->check(Count());
    AddLabels(command, suggest_.labels);
    AddFeatureOptions(command, suggest_.features);
    AddJobOptions(command, "OUT", "The folder for results.csv, whose labels you fill in, and report.html",
                  suggest_.seed);
  }

  void AddApply() {
    CLI::App& command = AddCommand("apply", "Label new items with a model", apply_,
                                   R"(  fewsight apply out/model.fewsight new-photos/ -o new/
  fewsight apply out/model.fewsight new-photos/ --min-confidence 0.9 -o new/)");
    command.add_option("MODEL", apply_.model, "A model.fewsight")->required()->type_name("");
    AddInput(command, apply_.input);
    AddMinConfidence(command, apply_.min_confidence);
    AddJobOptions(command, "OUT", "The folder for results.csv and report.html", unused_seed_);
  }

  void AddFeatures() {
    CLI::App& command =
        AddCommand("features", "Describe each image by a row of numbers", features_,
                   R"(  fewsight features photos/ -o features.npy         # the ids go to features.ids.csv
  fewsight classify features.npy --labels labels.csv -o out/)");
    AddInput(command, features_.input);
    AddFeatureOptions(command, features_.features);
    AddJobOptions(command, "FILE.npy", "The matrix to write", unused_seed_);
  }

  void AddScore() {
    CLI::App& command = AddCommand("score", "Compare results with the true labels", score_,
                                   R"(  fewsight score out/results.csv --truth truth.csv
  fewsight score out/ --truth train-labels-idx1-ubyte.gz --json)");
    command.add_option("RESULTS", score_.results, "A results.csv, or its folder")->required()->type_name("");
    command.add_option("--truth", score_.truth, "The true labels, in any form that --labels takes")
        ->required()
        ->type_name("TRUTH");
    command.add_flag("--json", invocation_.json, "Print JSON");
  }

  void AddInfo() {
    CLI::App& command =
        AddCommand("info", "Say what a model is", info_, "  fewsight info out/model.fewsight --json");
    command.add_option("MODEL", info_.model, "A model.fewsight")->required()->type_name("");
    command.add_flag("--json", invocation_.json, "Print JSON");
  }

  CLI::App app_{"fewsight recognises things in images from a few labels, on an ordinary CPU.", "fewsight"};
  Invocation invocation_;
  ClassifyOptions classify_;
  SuggestOptions suggest_;
  ApplyOptions apply_;
  FeaturesCommand features_;
  ScoreCommand score_;
  InfoCommand info_;
  std::uint64_t unused_seed_ = 0;  // Every job takes --seed, also those in which nothing is random.
};

}  // namespace

std::optional<Invocation> ParseArguments(int argc, const char* const* argv) {
  return Grammar().Parse(argc, argv);
}

}  // namespace fewsight
