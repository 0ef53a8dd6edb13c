// Lets the benchmarks call parts of the library through ctypes.
#include "fewsight/math/sparse_pca.h"
#include "fewsight/math/svm.h"
#include "fewsight/pipeline/items.h"
#include "predictors.h"

using namespace fewsight;

// `out` is components x cols.
extern "C" void sparse_pca(const float* data, int rows, int cols, int components, int nonzeros, float* out) {
  Progress progress;
  const SparsePcaOptions options{.components = components, .formulation = {.nonzeros = nonzeros}};
  std::ranges::copy(ToDense(FitSparsePca({data, rows, cols}, options, progress).components).values(), out);
}

// `out` gets the weights, then the intercept.
extern "C" void linear_svm(const float* data, int rows, int cols, const float* signs, float cost,
                           float tolerance, float* out) {
  const LinearSvm svm =
      FitLinearSvm({Matrix({data, rows, cols})}, CountUpTo(rows), {signs, std::size_t(rows)},
                   {.cost = cost, .tolerance = tolerance}, Progress());
  *std::ranges::copy(svm.weights, out).out = svm.intercept;
}

// For each of the four predictors, the share of the test photos that get their own category. The photos of a
// folder are taken in turn for learning and matching, for testing, and for learning alone.
extern "C" void predictors(const char* folder, const int* categories, const int* turns, double* out) {
  Progress progress;
  const Items items = LoadItems(OpenCollection(folder, progress), {.path = folder},
                                {.topic_words = Method::kPaper}, progress);
  std::vector<Index> rows[3];
  std::vector<int> learnt;
  for (Index i = 0; i < items.listed; ++i) {
    if (categories[i] < 0) continue;
    if (turns[i] % 3 < 2) rows[turns[i] % 3].push_back(i);
    if (turns[i] % 3 == 1) continue;
    rows[2].push_back(i);
    learnt.push_back(categories[i]);
  }
  const auto counts = [&](int role) { return Gather(items.words.counts[0], rows[role]); };
  for (int p = 0; p < 4; ++p) {
    const std::vector<Index> matches =
        MatchPhotos(CategoryPredictor(p), {counts(2), learnt, counts(0), counts(1)}, progress);
    for (std::size_t i = 0; i < matches.size(); ++i)
      out[p] += categories[rows[0][matches[i]]] == categories[rows[1][i]]
                    ? 1 / static_cast<double>(matches.size())
                    : 0;
  }
}
