#include "bindings.h"
#include "fewsight/dataset/run_record.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/jobs/features.h"
#include "fewsight/model/as_features.h"

namespace fewsight::python {
namespace {

// A few rows take less time than starting a thread does.
template <class Work>
auto Answer(const Model& model, const Rows& rows, int threads, const Work& work) {
  if (model.kind() == ModelKind::kDetector || !model.input.vocabularies.empty())
    throw InputError("This model needs images. Give them to apply.");
  if (model.features() != rows.matrix.cols())
    throw InputError("X has {} features, and the model was learnt on {}. Give it the same features.",
                     rows.matrix.cols(), model.features());
  Progress progress;
  if (rows.matrix.rows() <= 16) return work(progress);
  decltype(work(progress)) out;
  Interruptibly(progress, threads, [&] { out = work(progress); });
  return out;
}

// The best class of each row. `rows_of_bag` may be empty.
nb::object Predict(const Model& model, const Rows& rows, const std::vector<std::vector<Index>>& rows_of_bag,
                   std::optional<float> min_confidence, int threads) {
  std::vector<Bag> bags;
  for (const std::vector<Index>& own : rows_of_bag) bags.push_back({.rows = own});
  return ToArray(Answer(model, rows, threads, [&](Progress& progress) {
    return FirstOfEach(model.Predict({.rows = &rows.matrix, .bags = bags, .min_confidence = min_confidence},
                                     progress))
        .classes;
  }));
}

nb::object Scores(const Model& model, const Rows& rows, int threads) {
  return ToArray(
      Answer(model, rows, threads, [&](Progress& progress) { return model.Scores(rows.matrix, progress); }));
}

nb::object Transform(const Model& model, const Rows& rows, int threads) {
  Matrix room;
  return ToArray(Answer(model, rows, threads, [&](Progress& progress) {
    return model.As<Tagger>().Transform(DenseView(rows.matrix, room), progress);
  }));
}

// Features that were chosen: their options, as run.json has them, and their pipeline.
void BindChosenFeatures(nb::module_& module) {
  nb::class_<FeatureOptions>(module, "ChosenFeatures")
      .def("__getstate__",
           [](FeatureOptions chosen) {
             RunRecord record;
             record.Record(ListOptions(chosen));
             ModelFile file{.manifest = {{"options", record.options}}};
             file.manifest["features"] = SavePipeline(*chosen.ready, file.arrays);
             return ToBytes(EncodeModelFile(file));
           })
      .def("__setstate__", [](FeatureOptions& chosen, const nb::bytes& state) {
        const ModelFile file = ReadModelFile(AsFile(state));
        new (&chosen)
            FeatureOptions(RunRecord{.options = file.manifest.at("options")}.Restore<FeatureOptions>());
        chosen.ready = std::make_shared<FeaturePipeline>(
            LoadPipeline(file.manifest.at("features"), file.arrays, kModelsAsFeatures));
      });
}

}  // namespace

void BindModels(nb::module_& module) {
  BindChosenFeatures(module);
  nb::class_<Model>(module, "Model")
      .def_static("load", [](const Path& path) { return LoadModel(path); })
      .def("save",
           [](const Model& model, const Path& path) {
             const std::string bytes = EncodeModel(model);
             ReplaceFiles(ModelPath(path).parent_path(),
                          std::vector<OutputFile>{{ModelPath(path).filename(), {bytes}}});
           })
      .def("info", [](const Model& model) { return model.Info().dump(); })
      .def_ro("classes", &Model::classes)
      .def("predict", Predict, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("scores", Scores)
      .def("transform", Transform)
      .def("components",
           [](const Model& model) {
             const Channel& components = model.As<TopicScorer>().parts[0].components;
             return ToArray(components.is_dense() ? components.dense : ToDense(components.sparse));
           })
      .def("__getstate__", [](const Model& model) { return ToBytes(EncodeModel(model)); })
      .def("__setstate__",
           [](Model& model, const nb::bytes& state) { new (&model) Model(LoadModel(AsFile(state))); });
}

}  // namespace fewsight::python
