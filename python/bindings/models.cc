#include "bindings.h"
#include "fewsight/cli/printing.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/formats/output.h"
#include "fewsight/learn/topics/channel.h"
#include "fewsight/model/as_features.h"

namespace fewsight::python {
namespace {

const Model& ForRows(const AnyModel& any, const Rows& rows) {
  const auto* const model = std::get_if<Model>(&any);
  if (model == nullptr || !model->vocabularies.empty())
    throw InputError("This model needs images. Give them to apply.");
  if (model->features() != rows.matrix.cols())
    throw InputError("X has {} features, and the model was learnt on {}. Give it the same features.",
                     rows.matrix.cols(), model->features());
  return *model;
}

// A few rows take less time than starting a thread does.
void Answer(const Rows& rows, int threads, const std::function<void(Progress&)>& work) {
  Progress progress;
  rows.matrix.rows() <= 16 ? work(progress) : Interruptibly(progress, threads, [&] { work(progress); });
}

std::vector<Channel> PrepareForTopics(const TopicScorer& scorer, const Rows& rows) {
  Matrix room;
  if (scorer.parts[0].components.is_dense()) return scorer.Prepare({rows.Dense(room)});
  SparseMatrix counts = rows.matrix.is_dense() ? ToSparse(rows.matrix.dense) : rows.matrix.sparse;
  if (std::ranges::any_of(counts.values, [](float value) { return value < 0; }))
    throw InputError("Negative values in X: the model was learnt on counts. Give it counts.");
  return scorer.Prepare({.words = {std::move(counts)}});
}

// `bags` lists the rows of each. Without it, each row is alone.
nb::tuple Predict(const AnyModel& any, const Rows& rows, const std::vector<std::vector<Index>>& bags,
                  std::optional<float> min_confidence, int threads) {
  const Model& model = ForRows(any, rows);
  Predictions out;
  Answer(rows, threads, [&](Progress& progress) {
    float threshold = min_confidence.value_or(0);
    if (const auto* const classifier = std::get_if<Classifier>(&model.learnt)) {
      out = classifier->Predict(rows.matrix, progress);
    } else if (const auto* const scorer = std::get_if<TopicScorer>(&model.learnt)) {
      const TopicAnswers answers = scorer->Place(PrepareForTopics(*scorer, rows), progress);
      for (const std::vector<Membership>& shown : answers.topics)
        out.classes.push_back(shown.empty() ? -1 : shown[0].topic);
      out.confidence = answers.confidence;
    } else {
      std::vector<Bag> all;
      for (const std::vector<Index>& own : bags) all.push_back({own});
      for (Index row = 0; bags.empty() && row < rows.matrix.rows(); ++row) all.push_back({{row}});
      Matrix room;
      std::get<Tagger>(model.learnt).Predict(rows.Dense(room), all, out, progress);
      threshold = min_confidence.value_or(std::get<Tagger>(model.learnt).min_confidence);
    }
    for (std::size_t i = 0; i < out.classes.size(); ++i)
      out.classes[i] = out.confidence[i] < threshold ? -1 : out.classes[i];
  });
  return nb::make_tuple(ToArray(std::move(out.classes)), ToArray(std::move(out.confidence)));
}

// Probabilities of classes or tags, or interferences with topics.
nb::object Scores(const AnyModel& any, const Rows& rows, int threads) {
  const Model& model = ForRows(any, rows);
  Matrix out;
  Answer(rows, threads, [&](Progress& progress) {
    Matrix room;
    if (const auto* const classifier = std::get_if<Classifier>(&model.learnt)) {
      out = classifier->Probabilities(rows.Dense(room));
    } else if (const auto* const scorer = std::get_if<TopicScorer>(&model.learnt)) {
      out = scorer->Interferences(PrepareForTopics(*scorer, rows));
    } else {
      out = std::get<Tagger>(model.learnt)
                .Probabilities(rows.Dense(room), CountUpTo(rows.matrix.rows()), progress);
    }
  });
  return ToArray(std::move(out));
}

nb::object Transform(const AnyModel& any, const Rows& rows, int threads) {
  const auto& tagger = std::get<Tagger>(ForRows(any, rows).learnt);
  Matrix out;
  Answer(rows, threads, [&](Progress& progress) { out = tagger.Transform(rows.Dense(out), progress); });
  return ToArray(std::move(out));
}

std::vector<std::string> Classes(const AnyModel& any) {
  if (const auto* const model = std::get_if<Model>(&any)) return model->classes;
  std::vector<std::string> names;
  for (const ClassDetector& one : std::get<Detector>(any).classes) names.push_back(one.name);
  return names;
}

void BindPipeline(nb::module_& module) {
  nb::class_<FeaturePipeline>(module, "Recipe")
      .def_ro("name", &FeaturePipeline::name)
      .def("__getstate__",
           [](const FeaturePipeline& pipeline) {
             ModelFile file;
             file.manifest["features"] = SavePipeline(pipeline, file.arrays);
             return ToBytes(EncodeModelFile(file));
           })
      .def("__setstate__", [](FeaturePipeline& pipeline, const nb::bytes& state) {
        const ModelFile file = ReadModelFile(AsFile(state));
        new (&pipeline)
            FeaturePipeline(LoadPipeline(file.manifest.at("features"), file.arrays, kModelsAsFeatures));
      });
}

}  // namespace

void BindModels(nb::module_& module) {
  BindPipeline(module);
  nb::class_<AnyModel>(module, "Model")
      .def_static("load", [](const Path& path) { return LoadAnyModel(InputFile(ModelPath(path))); })
      .def("save",
           [](const AnyModel& model, const Path& path) {
             const std::string bytes = EncodeAnyModel(model);
             ReplaceFiles(ModelPath(path).parent_path(),
                          std::vector<OutputFile>{{ModelPath(path).filename(), {bytes}}});
           })
      .def("info",
           [](const AnyModel& model) {
             return FormatModelInfo({"The model", EncodeAnyModel(model)}, /*as_json=*/true);
           })
      .def("classes", Classes)
      .def("predict", Predict, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("scores", Scores)
      .def("transform", Transform)
      .def("components",
           [](const AnyModel& model) {
             const Channel& components =
                 std::get<TopicScorer>(std::get<Model>(model).learnt).parts[0].components;
             return ToArray(components.is_dense() ? components.dense : ToDense(components.sparse));
           })
      .def("__getstate__", [](const AnyModel& model) { return ToBytes(EncodeAnyModel(model)); })
      .def("__setstate__", [](AnyModel& model, const nb::bytes& state) {
        new (&model) AnyModel(LoadAnyModel(AsFile(state)));
      });
}

}  // namespace fewsight::python
