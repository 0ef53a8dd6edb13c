#include "fewsight/cli/arguments.h"

#include <CLI/CLI.hpp>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"

namespace fewsight {
namespace {

constexpr const char* kInputHelp =
    "A folder of images and videos, one of them, a stack (IDX, .npy) or a matrix (.npy, .csv, .tsv, Matrix "
    "Market, "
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
    app_.footer(R"(Example: label a folder from a few answers
  fewsight review photos/ -o out/              # answer on the page, until enough is confident
  fewsight export out/ --to folders -o sorted/
  fewsight apply out/model.fewsight new-photos/ -o new/

`fewsight COMMAND --help` shows a command's options and examples.)");
    AddTopics();
    AddClassify();
    AddSuggest();
    AddTag();
    AddDetect();
    AddSelect();
    AddApply();
    AddReview();
    AddExport();
    AddFeatures();
    AddScore();
    AddInfo();
    AddCache();
  }

  std::optional<Invocation> Parse(std::vector<std::string> words) {
    try {
      std::ranges::reverse(words);  // As CLI11 takes them.
      app_.parse(words);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return std::nullopt;
    } catch (const CLI::ExtrasError&) {
      const std::vector<std::string> extras = app_.remaining(/*recurse=*/true);
      throw InputError("{} was not expected. {}See `fewsight --help`.", Quote(extras.at(0)),
                       extras.size() > 2 ? "For many files, give their folder. " : "");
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

  static void AddInput(CLI::App& command, Source& input) {
    command.add_option("INPUT", input.path, kInputHelp)->required()->type_name("");
    const std::string group = "What gets a row";
    command
        .add_option("--regions", input.regions,
                    "Crops instead of whole images: faces that are found, a grid of tiles, or boxes in "
                    "MegaDetector or COCO JSON, a table, VOC, YOLO or dlib")
        ->type_name("faces|grid|BOXES")
        ->group(group);
    command.add_option("--groups", input.groups, "A table id,group: bursts that share one answer")
        ->type_name("FILE")
        ->group(group);
    command
        .add_option_function<double>(
            "--frames", [&](double rate) { input.frame_rate = rate; },
            "This many frames a second of each video, instead of its shots")
        ->type_name("RATE")
        ->check(NumberFrom(0.001, 60, "a number from 0.001 to 60"))
        ->group(group);
    command.add_flag_callback(
        "--no-cache", [&] { input.cache.enabled = false; }, "Neither read nor write the cache of features");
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
    const std::string group = "Features of images";
    const auto list = [&](const char* name, auto& values, const char* type, const char* help) {
      return command.add_option(name, values, help)
          ->type_name(type)
          ->delimiter(',')
          ->allow_extra_args(false)
          ->group(group);
    };
    NetworkOptions& network = features.network;
    list("--features", features.names, "NAME[,NAME]",
         "dinov2-small (the default, but for small grey images), builtin, resnet-50, "
         "resnet-50:probabilities, words, faces, faces:FILE.onnx, pixels, hog, curvature, "
         "FILE.onnx, MODEL.fewsight, or a folder of weights. Several are joined");
    command.add_option("--parts", features.parts, "Also describe the centre and the corners")
        ->type_name("6|11")
        ->group(group);
    command
        .add_option_function<int>(
            "--input-size", [&](int side) { network.input_size = side; }, "The side of a network's input")
        ->type_name("PIXELS")
        ->check(NumberFrom(14, 2048, "a whole number from 14 to 2048"))
        ->group(group);
    list("--mean", network.mean, "R,G,B", "For an ONNX file, on pixels from 0 to 1; by default ImageNet's")
        ->check(NumberFrom(-1e3, 1e3, "a number"));
    list("--std", network.deviation, "R,G,B", "Likewise")->check(NumberFrom(1e-6, 1e3, "a number above 0"));
    command
        .add_flag("--float32", network.float32,
                  "Run networks in full precision, also where the CPU has faster ones")
        ->group(group);
  }

  static void AddMinConfidence(CLI::App& command, float& value) {
    command.add_option("--min-confidence", value, "Give no label where the confidence is below this")
        ->type_name("P")
        ->capture_default_str()
        ->check(NumberFrom(0, 1, "a number from 0 to 1"));
  }

  static void AddMethod(CLI::App& command, Method& method, const char* help) {
    command
        .add_option_function<std::string>(
            "--method",
            [&](const std::string& name) { method = name == "paper" ? Method::kPaper : Method::kDefault; },
            help)
        ->type_name("")
        ->transform(CLI::IsMember({"default", "paper"}, CLI::ignore_case));
  }

  static void AddCount(CLI::App& command, const char* name, const char* type, std::optional<Index>& count,
                       const char* help) {
    command.add_option_function<Index>(
               name, [&](Index value) { count = value; }, help)
        ->type_name(type)
        ->check(Count());
  }

  static CLI::Option* AddNumber(CLI::App& command, const char* name, const char* type,
                                std::optional<float>& number, const char* help) {
    return command.add_option_function<float>(
                      name, [&](float value) { number = value; }, help)
        ->type_name(type);
  }

  void AddTag() {
    CLI::App& command = AddCommand(
        "tag", "From the names or tags of whole photos, find which face or region is which", tag_,
        R"(  fewsight tag photos/ --tags tags.csv -o out/                  # id,tags with ; between names
  fewsight tag photos/ --tags captions.csv --names people.txt -o out/
  fewsight tag photos/ --tags embedded -o out/                  # the photos' own XMP and IPTC
  fewsight tag photos/ --tags tags.csv --labels out/results.csv -o out/    # with your corrections
  fewsight tag photos/ --tags things.csv --regions grid -o out/
  fewsight tag rows.npy --bags bags.csv --tags tags.csv -o out/)");
    AddInput(command, tag_.input);
    command.remove_option(command.get_option("--groups"));
    command.remove_option(command.get_option("--frames"));
    command.add_option("--tags", tag_.tags, "A table id,tags or id,label or id,caption; or embedded")
        ->required()
        ->type_name("TAGS");
    command.add_option("--names", tag_.names, "The names to look for in captions or keywords, one a line")
        ->type_name("FILE");
    command
        .add_option("--bags", tag_.bags,
                    "A table id,bag, for rows or images that share tags; TAGS is then bag,tags")
        ->type_name("FILE");
    command.add_option("--labels", tag_.labels, "A results.csv with your corrections. May be repeated")
        ->type_name("LABELS")
        ->allow_extra_args(false);
    AddFeatureOptions(command, tag_.features);
    AddMethod(command, tag_.method, "Our best, or MIMLCA as published");
    command
        .add_option_function<std::string>(
            "--kernel",
            [&](const std::string& name) {
              tag_.kernel = static_cast<Kernel>(std::ranges::find(kKernelNames, name) - kKernelNames);
            },
            "By default matern for fewer than 512 features; chi2 is for --method paper")
        ->type_name("")
        ->transform(CLI::IsMember(std::vector<std::string>(std::begin(kKernelNames), std::end(kKernelNames)),
                                  CLI::ignore_case));
    AddNumber(command, "--alpha", "A", tag_.alpha,
              "With --method paper: predict by the largest score, not the nearest centre")
        ->check(NumberFrom(0, 1e6, "a number from 0"));
    AddMinConfidence(command, tag_.min_confidence);
    AddJobOptions(command, "OUT", "The folder for results.csv, report.html and model.fewsight", tag_.seed);
  }

  void AddDetect() {
    CLI::App& command = AddCommand(
        "detect", "Learn to find objects from boxes on some photos, and find them in all", detect_,
        R"(  fewsight detect photos/ --boxes boxes.csv -o out/             # or COCO, VOC, YOLO, dlib, MegaDetector
  fewsight detect photos/ --boxes labels/ --features dinov2-small -o out/    # slower; for objects that bend
  fewsight apply out/ clip.mp4 --frames 5 -o found/)");
    AddInput(command, detect_.input);
    AddFeatureOptions(command, detect_.features);
    for (const char* const name : {"--regions", "--groups", "--parts", "--mean", "--std"})
      command.remove_option(command.get_option(name));
    command.get_option("--features")->description("dinov2-small rescores and refines the boxes");
    command.get_option("--frames")->description("Scan this many frames a second of each video; by default 1");
    command
        .add_option("--boxes", detect_.boxes,
                    "All the objects in some of the photos. May be repeated; of each photo the last counts")
        ->allow_extra_args(false)
        ->required()
        ->type_name("BOXES");
    AddMethod(command, detect_.method,
              "Our best, or gradients, curvature and its self-similarity as published");
    command
        .add_option_function<std::vector<std::string>>(
            "--without",
            [&](const std::vector<std::string>& parts) {
              const auto has = [&](const char* part) { return std::ranges::count(parts, part) == 0; };
              detect_.parts = {has("curvature"), has("self-similarity"), has("selection")};
            },
            "With --method paper: leave out these parts")
        ->type_name("")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->needs("--method")
        ->transform(CLI::IsMember({"curvature", "self-similarity", "selection"}, CLI::ignore_case));
    AddNumber(command, "--min-confidence", "P", detect_.min_confidence,
              "List no detection below this; by default a threshold that is learnt")
        ->check(NumberFrom(0, 1, "a number from 0 to 1"));
    AddJobOptions(command, "OUT", "The folder for results.csv, report.html and model.fewsight", detect_.seed);
  }

  void AddSelect() {
    CLI::App& command = AddCommand("select", "Find the features that a classifier needs", select_,
                                   R"(  fewsight select genes.csv --labels labels.csv -o out/
  fewsight select spectra.npy --labels labels.csv --kernel intersection --keep 50 -o out/)");
    AddInput(command, select_.input);
    AddLabels(command, select_.labels);
    command.get_option("--labels")->required();
    AddCount(command, "--keep", "N", select_.selection.keep,
             "This many features; by default those that prove useful");
    command
        .add_option_function<std::string>(
            "--kernel", [&](const std::string& name) { select_.selection.intersection = name != "linear"; },
            "intersection lets each feature act along a curve")
        ->type_name("")
        ->transform(CLI::IsMember({"linear", "intersection"}, CLI::ignore_case));
    AddFeatureOptions(command, select_.features);
    AddJobOptions(command, "OUT", "The folder for selected.csv, report.html and model.fewsight",
                  select_.selection.seed);
  }

  void AddTopics() {
    CLI::App& command = AddCommand("topics", "Find what recurs in a collection, without any labels", topics_,
                                   R"(  fewsight topics photos/ -o out/
  fewsight topics photos/ --features words -o out/              # offline; the same object or place
  fewsight topics counts.mtx --vocabulary words.txt --topics 5 -o out/
  fewsight classify photos/ --labels out/results.csv -o named/  # after you rename some topics there)");
    AddInput(command, topics_.input);
    AddCount(command, "--topics", "N", topics_.topics, "This many; by default as many as there are");
    AddFeatureOptions(command, topics_.features);
    AddMethod(command, topics_.method, "Our best, or TOP-SPIN as published");
    AddCount(command, "--sparse", "K", topics_.sparse, "Words a topic");
    command
        .add_option("--vocabulary", topics_.vocabulary,
                    "For a matrix of counts: its columns' words, one a line")
        ->type_name("FILE");
    AddMinConfidence(command, topics_.min_confidence);
    AddJobOptions(command, "OUT", "The folder for results.csv, report.html and model.fewsight", topics_.seed);
  }

  void AddClassify() {
    CLI::App& command =
        AddCommand("classify", "Label every item from a few labelled ones, and make a model", classify_,
                   R"(  fewsight classify photos/ --labels labels.csv -o out/
  fewsight classify photos/ --labels examples/ -o out/          # examples/fox/, examples/deer/, ...
  fewsight classify photos/ --labels out/results.csv -o out/    # again, with your corrections
  fewsight classify traps/ --regions megadetector.json --labels ask/results.csv -o out/
  fewsight classify vectors.npy --labels labels.csv --sparse 64 -o out/
  fewsight classify digits.npy --method paper --features pixels --signs signs.csv -o out/)");
    AddInput(command, classify_.input);
    AddLabels(command, classify_.labels);
    AddFeatureOptions(command, classify_.features);
    AddMethod(command, classify_.method, "Our best, or the signed-feature method as published");
    AddCount(command, "--sparse", "K", classify_.sparse, "A readable model of K signed features a class");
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
  fewsight classify photos/ --labels ask/results.csv --labels ask-more/results.csv -o out/
  fewsight suggest photos/ --audit -n 100 -o audit/    # then: fewsight score out/ --truth audit/)");
    AddInput(command, suggest_.input);
    command.add_option("-n,--count", suggest_.count, "How many")
        ->type_name("N")
        ->capture_default_str()
        ->check(Count());
    command.add_flag("--audit", suggest_.audit,
                     "A random sample instead, to estimate the accuracy with score");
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
    command
        .add_option("--features", apply_.networks,
                    "Where the model's ONNX file or folder of weights is, if it has moved")
        ->type_name("PATH")
        ->delimiter(',')
        ->allow_extra_args(false);
    command.add_option("--bags", apply_.bags, "For a model of tags: a table id,bag")->type_name("FILE");
    AddNumber(command, "--min-confidence", "P", apply_.min_confidence,
              "Give no label where the confidence is below this. By default 0, or for tags what keeps names "
              "off strangers")
        ->check(NumberFrom(0, 1, "a number from 0 to 1"));
    AddJobOptions(command, "OUT", "The folder for results.csv and report.html", unused_seed_);
  }

  void AddReview() {
    CLI::App& command =
        AddCommand("review", "Label and correct on a local page, while the model learns", review_,
                   R"(  fewsight review photos/ -o out/     # a collection with no labels yet
  fewsight review out/                # the results of any job)");
    AddInput(command, review_.input);
    command.get_option("INPUT")->description("A job's output folder, or with -o a collection");
    AddFeatureOptions(command, review_.features);
    command.add_option("--port", review_.port, "By default any that is free")
        ->type_name("N")
        ->check(NumberFrom(0, 65535, "a port"));
    command.add_flag_callback("--no-browser", [&] { review_.browser = false; }, "Only print the address");
    AddJobOptions(command, "OUT", "The folder for labels.csv and the results", unused_seed_);
    command.get_option("--out")->required(false);
  }

  void AddExport() {
    CLI::App& command = AddCommand("export", "Write results in the form of another tool", export_,
                                   R"(  fewsight export out/ --to folders -o sorted/
  fewsight export out/ --to megadetector -o timelapse.json
  fewsight export out/ --to xmp --min-confidence 0.9 -o photos/    # sidecars beside the photos)");
    command.add_option("OUT", export_.results, "A job's output folder")->required()->type_name("");
    command
        .add_option_function<std::string>(
            "--to",
            [&](const std::string& name) {
              export_.format =
                  static_cast<ExportFormat>(std::ranges::find(kExportFormats, name) - kExportFormats);
            },
            "The format")
        ->required()
        ->type_name("")
        ->transform(
            CLI::IsMember(std::vector<std::string>(std::begin(kExportFormats), std::end(kExportFormats)),
                          CLI::ignore_case));
    command.add_flag("--copy", export_.copy, "Copy the photos, instead of linking to them");
    command.add_option("--input", export_.input, "Where the job's images are, if they have moved")
        ->type_name("INPUT");
    AddMinConfidence(command, export_.min_confidence);
    AddJobOptions(command, "PATH", "The new file or folder", unused_seed_);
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

  void AddCache() {
    AddCommand("cache", "Show or clear the cache of features", cache_, "  fewsight cache --clear")
        .add_flag("--clear", cache_.clear, "Empty it. Downloaded networks stay");
  }

  CLI::App app_{"fewsight recognises things in images from a few labels, on an ordinary CPU.", "fewsight"};
  Invocation invocation_;
  TopicsOptions topics_;
  ClassifyOptions classify_;
  SuggestOptions suggest_;
  TagJobOptions tag_;
  DetectOptions detect_;
  SelectJobOptions select_;
  ApplyOptions apply_;
  ReviewOptions review_;
  ExportOptions export_;
  FeaturesCommand features_;
  ScoreCommand score_;
  InfoCommand info_;
  CacheCommand cache_;
  std::uint64_t unused_seed_ = 0;  // Every job takes --seed, also those in which nothing is random.
};

}  // namespace

std::optional<Invocation> ParseArguments(std::vector<std::string> words) {
  return Grammar().Parse(std::move(words));
}

}  // namespace fewsight
