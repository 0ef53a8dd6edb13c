// Python's options pass through the command line's grammar, so that both have the same defaults and checks.
#include "bindings.h"
#include "fewsight/cli/arguments.h"
#include "fewsight/cli/console.h"
#include "fewsight/cli/program.h"

namespace fewsight::python {
namespace {

using Words = std::vector<nb::bytes>;

std::vector<std::string> AsStrings(const Words& words) {
  std::vector<std::string> strings;
  for (const nb::bytes& word : words) strings.emplace_back(word.c_str(), word.size());
  return strings;
}

void Perform(const Words& words, const Input* input, bool partial,
             const std::function<void(Invocation&, Progress&)>& work) {
  Invocation invocation = ParseArguments(AsStrings(words)).value();
  if (Source* const source = SourceOf(invocation.command); source != nullptr) {
    source->partial = partial;
    const auto open = [input, pooled = !source->groups.empty()] {
      Collection collection = input->open();
      if (pooled) collection.matrix = Matrix(collection.matrix.view());  // Pooling writes to it.
      return collection;
    };
    if (input != nullptr) source->held = open;
  }
  Console console;
  console.quiet = invocation.quiet;
  Progress progress(console.Listener());
  const std::unique_ptr<Console, void (*)(Console*)> tidy(&console, [](Console* own) { own->ClearBar(); });
  Interruptibly(progress, invocation.threads, [&] { work(invocation, progress); });
}

Run PerformJob(const Words& words, const Input* input, const std::shared_ptr<const AnyModel>& model,
               bool partial) {
  Run run;
  Perform(words, input, partial, [&](Invocation& invocation, Progress& progress) {
    if (auto* const options = std::get_if<ApplyOptions>(&invocation.command)) options->loaded = model;
    run = RunJob(invocation.command, progress);
  });
  if (input != nullptr && input->pipeline && run.model) run.model->pipeline = input->pipeline;
  return run;
}

// With a pipeline it is a batch of a larger job.
nb::tuple Describe(const Words& words, const Input* input, const std::optional<FeaturePipeline>& pipeline) {
  Items items;
  Perform(words, input, pipeline.has_value(), [&](Invocation& invocation, Progress& progress) {
    const auto& [source, features] = std::get<FeaturesCommand>(invocation.command);
    items = pipeline ? DescribeCollection(source.Open(progress), source, pipeline, progress)
                     : DescribeCollection(source.Open(progress), source, features, progress);
    items.cache.reset();
  });
  std::vector<std::string> ids;
  for (Index row = 0; row < items.listed; ++row) ids.push_back(FragmentId(items.Id(row), items.where(row)));
  return nb::make_tuple(ToArray(std::move(items.rows.values)), ids, ReasonsOf(items.collection.skipped),
                        items.pipeline);
}

// Lists the files. For `features` it also chooses the pipeline.
nb::tuple Plan(const Words& words) {
  Items items;
  Perform(words, nullptr, false, [&](Invocation& invocation, Progress& progress) {
    const Source& source = *SourceOf(invocation.command);
    items = StartItems(source.Open(progress), source, progress);
    if (!items.collection.has_images() || items.collection.images.file(0) == nullptr)
      throw InputError(
          "{}: is one file, and a cluster shares out the files of a folder. Work on it without Dask.",
          source.path.string());
    if (const FeatureOptions* const features = FeaturesOf(invocation.command))
      ChooseFeatures(items, source, *features, progress);
    items.cache.reset();
  });
  nb::list files;
  for (Index item = 0; item < items.collection.size(); ++item)
    files.append(ToBytes(*items.collection.images.file(item)));
  return nb::make_tuple(items.collection.ids, files, ReasonsOf(items.collection.skipped), items.pipeline);
}

}  // namespace

void BindCommands(nb::module_& module) {
  module.def("run_job", PerformJob, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg());
  module.def("describe", Describe, nb::arg(), nb::arg().none(), nb::arg().none());
  module.def("plan", Plan);
  module.def("execute", [](const Words& words) {
    std::string output;
    Perform(words, nullptr, false,
            [&](Invocation& invocation, Progress& progress) { output = Execute(invocation, progress); });
    return ToBytes(output);
  });
  module.def("main", [](const Words& words) {
    std::vector<const char*> pointers;
    for (const nb::bytes& word : words) pointers.push_back(word.c_str());
    return Main(static_cast<int>(pointers.size()), pointers.data());
  });
}

}  // namespace fewsight::python
