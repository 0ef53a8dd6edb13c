// Python's keywords set the options that each job declares, so they have the command line's defaults and
// checks.
#include "bindings.h"
#include "fewsight/cli/console.h"
#include "fewsight/cli/program.h"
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

namespace fewsight::python {
namespace {

// By the options' names. Each value is text or a table.
using Keywords = std::map<std::string, std::vector<std::variant<nb::bytes, TableSource>>>;

// Sets the options, and runs `work` with them.
template <class Options, class Work>
void Perform(Options& options, const Keywords& keywords, const Work& work) {
  CallOptions call;
  OptionVisitor declared = ListOptions(options);
  VisitOptions(call, declared);
  for (const auto& [name, values] : keywords) {
    if (declared.given != nullptr) declared.given->insert(name);
    for (const auto& value : values) {
      const auto* const text = std::get_if<nb::bytes>(&value);
      declared[name].set(text != nullptr ? OptionValue(std::string(text->c_str(), text->size()))
                                         : std::get<TableSource>(value));
    }
  }
  Console console;
  console.quiet = call.quiet;
  Progress progress(console.Listener());
  const std::unique_ptr<Console, void (*)(Console*)> tidy(&console, [](Console* own) { own->ClearBar(); });
  Interruptibly(progress, call.threads.value_or(0), [&] { work(progress); });
}

// `input` is null for a path. `source` must stay where it is.
void Hold(const Input* input, bool partial, Source& source) {
  source.partial = partial;
  if (input == nullptr) return;
  source.described = input->described;
  source.held = [input, &source] {
    Collection collection = input->open();
    if (!source.groups.empty())
      collection.matrix.dense = Matrix(collection.matrix.dense.view());  // Pooling writes to it.
    return collection;
  };
}

template <class Options>
Run RunWith(Run (*job)(const Options&, Progress&), Options options, const Keywords& keywords,
            const Input* input, bool partial) {
  Run run;
  Hold(input, partial, options.input);
  Perform(options, keywords, [&](Progress& progress) { run = job(options, progress); });
  return run;
}

Run RunJob(const std::string& command, const Keywords& keywords, const Input* input,
           const std::shared_ptr<const Model>& model, bool partial) {
  if (command == "topics") return RunWith(DiscoverTopics, {}, keywords, input, partial);
  if (command == "suggest") return RunWith<SuggestOptions>(Suggest, {}, keywords, input, partial);
  if (command == "classify") return RunWith<ClassifyOptions>(Classify, {}, keywords, input, partial);
  if (command == "tag") return RunWith<TagJobOptions>(Tag, {}, keywords, input, partial);
  if (command == "detect") return RunWith(Detect, {}, keywords, input, partial);
  if (command == "select") return RunWith(Select, {}, keywords, input, partial);
  Require(command == "apply", "there is no such job");
  return RunWith(Apply, {.loaded = model}, keywords, input, partial);
}

std::optional<FeatureOptions> ChosenOf(const Items& items) {
  return items.chosen.ready ? std::optional(items.chosen) : std::nullopt;
}

// With features that were chosen, it is a batch of a larger job.
nb::tuple DescribeItems(const Keywords& keywords, const Input* input,
                        const std::optional<FeatureOptions>& chosen) {
  DescribeOptions options;
  Items items;
  Hold(input, chosen.has_value(), options.input);
  options.input.fingerprinted = false;
  Perform(options, keywords, [&](Progress& progress) {
    const InputSpec spec{.pipeline = chosen ? std::optional(*chosen->ready) : std::nullopt};
    items = chosen ? LoadItems(options.input.Open(progress), options.input, {.of_model = &spec}, progress)
                   : Describe(options, progress);
    items.cache.reset();
  });
  std::vector<std::string> ids;
  for (Index row = 0; row < items.listed; ++row) ids.push_back(FragmentId(items.Id(row), items.where(row)));
  return nb::make_tuple(ToArray(std::move(items.rows.values)), ids, ReasonsOf(items.collection.skipped),
                        ChosenOf(items));
}

// Lists the files for a cluster, and with `choose` also chooses their features.
nb::tuple Plan(const Keywords& keywords, bool choose) {
  DescribeOptions options;
  Items items;
  Perform(options, keywords, [&](Progress& progress) {
    Source& source = options.input;
    source.fingerprinted = false;
    items = StartItems(source.Open(progress), source, progress);
    if (!items.collection.has_images() || items.collection.images.file(0) == nullptr)
      throw InputError(
          "{}: is one file, and a cluster shares out the files of a folder. Work on it without Dask.",
          source.path.string());
    if (choose) ChooseFeatures(items, source, {.features = options.features}, progress);
    items.cache.reset();
  });
  nb::list files;
  for (Index item = 0; item < items.collection.size(); ++item)
    files.append(ToBytes(*items.collection.images.file(item)));
  return nb::make_tuple(items.collection.ids, files, ReasonsOf(items.collection.skipped), ChosenOf(items));
}

// For a call that has no options, and says only its notes.
std::string Quietly(const std::function<std::string(Progress&)>& work) {
  Console console;
  Progress progress({.noted = [&](std::string_view note) { console.Say(note); }});
  std::string text;
  Interruptibly(progress, 0, [&] { text = work(progress); });
  return text;
}

}  // namespace

void BindCommands(nb::module_& module) {
  module.def("run_job", RunJob, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg());
  module.def("describe", DescribeItems, nb::arg(), nb::arg().none(), nb::arg().none());
  module.def("plan", Plan);
  module.def("export", [](const Keywords& keywords, const Path& to) {
    ExportOptions options;
    Perform(options, keywords, [&](Progress& progress) { Export(options, to, progress); });
  });
  module.def("review", [](const Keywords& keywords, const Path& out) {
    ReviewOptions options;
    Perform(options, keywords,
            [&](Progress& progress) { Review(options, out, Console::PrintAddress, progress); });
  });
  module.def("score", [](const Path& results, const TableSource& truth) {
    return Quietly(
        [&](Progress& progress) { return FormatScores(Score(results, truth, progress), /*as_json=*/true); });
  });
  module.def("cache", [](bool clear) {
    return ToBytes(Quietly([&](Progress& progress) { return DescribeCache(clear, progress); }));
  });
  module.def("main", [](const std::vector<nb::bytes>& words) {
    std::vector<const char*> pointers;
    for (const nb::bytes& word : words) pointers.push_back(word.c_str());
    return Main(static_cast<int>(pointers.size()), pointers.data());
  });
}

}  // namespace fewsight::python
