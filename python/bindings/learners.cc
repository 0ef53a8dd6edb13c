// What the estimators fit. Classes and tags count from 0, and -1 is none.
#include "bindings.h"
#include "fewsight/learn/bags/fit.h"
#include "fewsight/learn/classify.h"
#include "fewsight/learn/selection/select.h"
#include "fewsight/math/sparse_pca.h"

namespace fewsight::python {
namespace {

// What all estimators give besides their options.
struct Fitting {
  std::vector<std::string> classes;
  std::vector<std::string> columns;
  std::uint64_t seed = 0;
  int threads = 0;

  void Run(const std::function<void(Progress&)>& work) const {
    Progress progress;
    Interruptibly(progress, threads, [&] { work(progress); });
  }

  Model Wrap(Predictor learnt, bool paper, const Rows& rows, Index labels) const {
    return {.method = paper ? Method::kPaper : Method::kDefault,
            .classes = classes,
            .items = rows.matrix.rows(),
            .labels = labels,
            .input = {.columns = columns},
            .predictor = std::move(learnt)};
  }

  Examples AsExamples(const Rows& rows, const Array<std::int32_t, 1>& of_row) const {
    Require(Index(of_row.size()) == rows.matrix.rows(), "each row needs a class");
    Examples examples{.class_count = static_cast<int>(classes.size())};
    for (Index row = 0; row < rows.matrix.rows(); ++row) {
      if (of_row(row) >= 0) examples.Add(row, of_row(row));
    }
    return examples;
  }
};

nb::tuple FitClassifier(const Fitting& fitting, const Rows& rows, const Array<std::int32_t, 1>& classes,
                        std::optional<Index> sparse, std::optional<PaperOptions> paper, const Rows* signs) {
  const Examples examples = fitting.AsExamples(rows, classes);
  if (sparse && (*sparse < 1 || *sparse > rows.matrix.cols()))
    throw InputError(
        "{} signed features a class were asked for, and X has {} feature(s). Give a number from 1 to that.",
        *sparse, rows.matrix.cols());
  Require(signs == nullptr ||
              (signs->matrix.rows() == examples.class_count && signs->matrix.cols() == rows.matrix.cols()),
          "signs must be classes x features");
  if (paper) paper->k = sparse;
  Learnt learnt;
  fitting.Run([&](Progress& progress) {
    Matrix room;
    const MatrixView features = DenseView(rows.matrix, room);
    const Pool pool = BuildPool(features, fitting.seed, progress);
    learnt =
        paper ? LearnByPaper(features, pool, examples,
                             signs != nullptr ? signs->matrix.dense.view() : MatrixView(), *paper, progress)
              : LearnByDefault(features, pool, examples, sparse, progress);
  });
  return nb::make_tuple(fitting.Wrap(std::move(learnt.model), paper.has_value(), rows, examples.size()),
                        ToArray(std::move(learnt.predictions.classes)),
                        ToArray(std::move(learnt.predictions.confidence)), ToArray(std::move(learnt.signs)),
                        ToArray(std::move(learnt.chosen)));
}

nb::tuple FitSelection(const Fitting& fitting, const Rows& rows, const Array<std::int32_t, 1>& classes,
                       SelectOptions options) {
  const Examples examples = fitting.AsExamples(rows, classes);
  if (options.keep && (*options.keep < 1 || *options.keep > rows.matrix.cols()))
    throw InputError("keep is {}, and X has {} feature(s). Give a number from 1 to that.", *options.keep,
                     rows.matrix.cols());
  options.seed = fitting.seed;
  Selection selection;
  fitting.Run([&](Progress& progress) {
    AnyMatrix dense;
    if (!rows.matrix.is_dense() && !MayStaySparse(rows.matrix.sparse, options))
      DenseView(rows.matrix, dense.dense);
    selection = SelectFeatures(dense.is_dense() ? dense : rows.matrix, examples, options, progress);
  });
  std::map<Index, double> curve;
  for (const auto& [kept, right] : selection.curve) curve[kept] = right.share();
  return nb::make_tuple(fitting.Wrap(std::move(selection.model), /*paper=*/true, rows, examples.size()),
                        ToArray(std::move(selection.features)), ToArray(std::move(selection.weights)), curve);
}

nb::tuple FitTags(const Fitting& fitting, const Rows& rows,
                  const std::vector<std::pair<std::vector<Index>, std::vector<int>>>& tagged_rows,
                  bool exclusive, bool paper, const std::optional<std::string>& kernel_name,
                  std::optional<float> alpha) {
  Bags bags{.tag_count = static_cast<int>(fitting.classes.size()), .exclusive = exclusive};
  for (const auto& [own, tags] : tagged_rows) bags.bags.push_back({own, tags});
  std::optional<Kernel> kernel;
  if (kernel_name)
    kernel = static_cast<Kernel>(OptionVisitor::CheckChoice("kernel", *kernel_name, kKernelNames));
  Tagged tagged;
  fitting.Run([&](Progress& progress) {
    Matrix room;
    tagged = FitTagger(DenseView(rows.matrix, room), bags, {paper, kernel, alpha, fitting.seed}, progress);
  });
  return nb::make_tuple(fitting.Wrap(std::move(tagged.model), paper, rows, std::ssize(bags.bags)),
                        ToArray(std::move(tagged.answers.classes)),
                        ToArray(std::move(tagged.answers.confidence)));
}

nb::tuple FitComponents(const Fitting& fitting, const Rows& rows, SparsePcaOptions options) {
  options.seed = fitting.seed;
  SparsePca pca;
  fitting.Run([&](Progress& progress) {
    pca = rows.matrix.is_dense() ? FitSparsePca(rows.matrix.dense, options, progress)
                                 : FitSparsePca(rows.matrix.sparse, options, progress);
  });
  return nb::make_tuple(ToArray(ToDense(pca.components)), ToArray(std::move(pca.mean)),
                        ToArray(std::move(pca.explained_variance)), pca.converged);
}

void BindOptions(nb::module_& module) {
  nb::class_<Fitting>(module, "Fitting")
      .def(nb::init<std::vector<std::string>, std::vector<std::string>, std::uint64_t, int>());
  nb::enum_<Flip>(module, "Flip").value("negate", Flip::kNegate).value("complement", Flip::kComplement);
  nb::class_<PaperOptions>(module, "PaperOptions")
      .def(nb::init<>())
      .def_rw("supervised", &PaperOptions::supervised)
      .def_rw("flip", &PaperOptions::flip)
      .def_rw("refit", &PaperOptions::refit);
  nb::class_<SelectOptions>(module, "SelectOptions")
      .def(nb::init<>())
      .def_rw("intersection", &SelectOptions::intersection)
      .def_rw("keep", &SelectOptions::keep, nb::arg().none());
  using Formulation = SparseFormulation;
  nb::enum_<Formulation::Variance>(module, "Variance")
      .value("l2", Formulation::Variance::kL2)
      .value("l1", Formulation::Variance::kL1);
  nb::enum_<Formulation::Sparsity>(module, "Sparsity")
      .value("l0", Formulation::Sparsity::kL0)
      .value("l1", Formulation::Sparsity::kL1);
  nb::class_<Formulation>(module, "Formulation")
      .def_rw("variance", &Formulation::variance)
      .def_rw("sparsity", &Formulation::sparsity)
      .def_rw("nonzeros", &Formulation::nonzeros)
      .def_rw("penalty", &Formulation::penalty)
      .def_rw("non_negative", &Formulation::non_negative);
  nb::class_<SparsePcaOptions>(module, "SparsePcaOptions")
      .def(nb::init<>())
      .def_rw("components", &SparsePcaOptions::components)
      .def_rw("formulation", &SparsePcaOptions::formulation)
      .def_rw("centre", &SparsePcaOptions::centre)
      .def_rw("starts", &SparsePcaOptions::starts);
}

}  // namespace

void BindLearners(nb::module_& module) {
  BindOptions(module);
  const nb::arg any;
  const auto or_none = nb::arg().none();
  module.def("fit_classifier", FitClassifier, any, any, any, or_none, or_none, or_none);
  module.def("fit_selection", FitSelection);
  module.def("fit_tags", FitTags, any, any, any, any, any, or_none, or_none);
  module.def("fit_components", FitComponents);
}

}  // namespace fewsight::python
