#include "fewsight/math/sparse_pca.h"

#include <cmath>
#include <numeric>

#include "fewsight/base/error.h"
#include "fewsight/base/random.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

using Form = SparseFormulation;

// How far to shrink sizes, largest first, so that as a unit vector they have an L1 norm of at most `radius`.
// Negative if the largest are too many equal ones for that.
double ShrinkageForRadius(std::span<const float> sizes, double radius) {
  double sum = 0;
  double squares = 0;
  for (Index kept = 1; kept <= std::ssize(sizes); ++kept) {
    const auto m = static_cast<double>(kept);
    sum += sizes[kept - 1];
    squares += double{sizes[kept - 1]} * sizes[kept - 1];
    const double next = kept < std::ssize(sizes) ? sizes[kept] : 0;
    const double mean = sum / m;
    const double scatter = std::max(0.0, squares - sum * mean);
    const double gap = mean - next;
    if (next == sizes[0] || m * m * gap * gap <= radius * radius * (scatter + m * gap * gap) * (1 + 1e-12))
      continue;
    return sizes[kept - 1] == sizes[0] ? -1
                                       : mean - radius * std::sqrt(scatter / (m * (m - radius * radius)));
  }
  return 0;
}

float SizeOf(float value, const Form& form) { return form.non_negative ? value : std::abs(value); }

// Entries smaller than `floor` are known not to be chosen.
SparseMatrix Choose(std::span<const float> v, const Form& form, float floor) {
  const bool l0 = form.sparsity == Form::Sparsity::kL0;
  if (form.penalty > 0) floor = std::nextafter(l0 ? std::sqrt(form.penalty) : form.penalty, HUGE_VALF);
  floor = std::max(floor, 1e-30F);
  std::vector<std::pair<float, Index>> chosen;  // Minus the size, so that the largest sort first.
  for (Index j = 0; j < std::ssize(v); ++j) {
    if (SizeOf(v[j], form) >= floor) chosen.emplace_back(-std::abs(v[j]), j);
  }
  double shrinkage = l0 ? 0 : form.penalty;
  if (form.penalty <= 0 && l0 && form.nonzeros < std::ssize(chosen)) {
    std::ranges::nth_element(chosen, chosen.begin() + form.nonzeros);
    chosen.resize(form.nonzeros);
  } else if (form.penalty <= 0 && !l0) {
    std::ranges::sort(chosen);
    std::vector<float> sizes;
    for (const auto& entry : chosen) sizes.push_back(-entry.first);
    shrinkage = ShrinkageForRadius(sizes, std::sqrt(static_cast<double>(form.nonzeros)));
    if (shrinkage < 0) chosen.resize(form.nonzeros);  // As good as any others, and of length 1.
    shrinkage = std::max(shrinkage, 0.0);
  }
  std::ranges::sort(chosen, {}, &std::pair<float, Index>::second);
  double squares = 0;
  for (const auto& entry : chosen) squares += std::pow(std::max(0.0, -entry.first - shrinkage), 2);
  SparseMatrix x{.cols = std::ssize(v)};
  for (const auto& [size, j] : chosen) {
    if (-size > shrinkage)
      x.Add(j, std::copysign(static_cast<float>((-size - shrinkage) / std::sqrt(squares)), v[j]));
  }
  x.EndRow();
  return x;
}

double Norm(std::span<const float> values, bool l1) {
  double sum = 0;
  for (const double value : values) sum += l1 ? std::abs(value) : value * value;
  return l1 ? sum : std::sqrt(sum);
}

double Objective(std::span<const float> image, std::span<const float> x, const Form& form) {
  const double spread = Norm(image, form.variance == Form::Variance::kL1);
  if (form.penalty <= 0) return spread;
  if (form.sparsity == Form::Sparsity::kL0)
    return spread * spread - form.penalty * static_cast<double>(x.size());
  return spread - form.penalty * Norm(x, /*l1=*/true);
}

// The data by its columns. Vectors are rows: Forward gives A x for each, and Back gives A'y.
struct DenseColumns {
  Matrix columns;

  Index samples() const { return columns.cols(); }
  Index features() const { return columns.rows(); }
  std::span<const float> Values(Index j) const { return columns.row(j); }
  Matrix Forward(const SparseMatrix& x) const { return Product(x, columns); }
  Matrix Back(MatrixView y) const { return RowProducts(y, columns); }
};

struct SparseColumns {
  SparseMatrix columns;

  Index samples() const { return columns.cols; }
  Index features() const { return columns.rows(); }
  std::span<const float> Values(Index j) const { return columns.ValuesOf(j); }
  Matrix Forward(const SparseMatrix& x) const {
    Matrix out = Matrix::Uninitialised(x.rows(), samples());
    ParallelFor(x.rows(), 4,
                [&](Index begin, Index end) { MultiplyBlock(x, begin, columns, out.Rows(begin, end)); });
    return out;
  }
  Matrix Back(MatrixView y) const { return Transposed(Product(columns, Transposed(y))); }
};

// A less the sum of score * loadings' over what was removed, which may include the mean.
template <class Columns>
class Deflated {
 public:
  Deflated(Columns data, Index max_removed)
      : data_(std::move(data)), scores_(max_removed, data_.samples()), squares_(data_.features()) {
    for (Index j = 0; j < data_.features(); ++j) squares_[j] = Dot(data_.Values(j), data_.Values(j));
  }

  Index samples() const { return data_.samples(); }
  const std::vector<float>& squares() const { return squares_; }  // Of each column's length.

  Matrix Forward(const SparseMatrix& x) const {
    Matrix out = data_.Forward(x);
    if (loadings_.rows() == 0) return out;
    Matrix overlaps = Matrix::Uninitialised(x.rows(), loadings_.rows());
    MultiplyBlock(x, 0, by_feature_, overlaps);
    AddScaled(out, -1, Product(overlaps, scores_.Rows(0, loadings_.rows())));
    return out;
  }

  Matrix Back(MatrixView y) const {
    Matrix out = data_.Back(y);
    if (loadings_.rows() == 0) return out;
    const Matrix overlaps = RowProducts(y, scores_.Rows(0, loadings_.rows()));
    for (Index i = 0; i < out.rows(); ++i) {
      for (Index l = 0; l < loadings_.rows(); ++l) loadings_.AddRowTo(l, -overlaps(i, l), out.row(i));
    }
    return out;
  }

  void Remove(std::span<const float> score, const SparseMatrix& loadings) {
    const Matrix along = Back(AsRow(score));
    const float square = Dot(score, score);
    loadings.ForEachIn(0, [&](Index j, float x) { squares_[j] += x * (x * square - 2 * along(0, j)); });
    std::ranges::copy(score, scores_.row(loadings_.rows()).begin());
    loadings_.Append(loadings, 0, 1);
    by_feature_ = Transposed(loadings_);
  }

 private:
  Columns data_;
  Matrix scores_;
  SparseMatrix loadings_;
  SparseMatrix by_feature_;
  std::vector<float> squares_;
};

struct Start {
  SparseMatrix x;
  double objective = -HUGE_VAL;
  bool converged = false;
};

// Mostly the longest columns, which find the optimum far more often than random vectors do.
std::vector<Start> ChooseStarts(std::span<const float> squares, const SparsePcaOptions& options,
                                Random& random) {
  const Index features = std::ssize(squares);
  const Index chance = features <= options.starts ? 0 : options.starts / 4;
  std::vector<Start> starts;
  for (const Index j : Largest(squares, options.starts - chance))
    starts.push_back(
        {{.cols = features, .starts = {0, 1}, .columns = {static_cast<std::int32_t>(j)}, .values = {1}}});
  for (Index i = 0; i < chance; ++i) {
    std::vector<float> v(features);
    for (Index j = 0; j < features; ++j) v[j] = static_cast<float>(random.Uniform() - 0.5) * squares[j];
    const Form wide{.nonzeros = std::max<Index>(options.formulation.nonzeros, 50),
                    .non_negative = options.formulation.non_negative};
    starts.push_back({BestLoadings(v, wide)});
  }
  return starts;
}

// All starts that still climb share each product. One that has met an earlier one stops.
template <class Columns>
Start Climb(const Deflated<Columns>& data, std::vector<Start> starts, const SparsePcaOptions& options,
            const Progress& progress) {
  const Form& form = options.formulation;
  std::vector<Index> active = CountUpTo(std::ssize(starts));
  for (int step = 0; !active.empty(); ++step) {
    progress.ThrowIfCancelled();
    std::vector<SparseMatrix> batch;
    for (const Index i : active) batch.push_back(starts[i].x);
    Matrix y = data.Forward(Stack(batch));
    std::vector<Index> climbing;
    for (Index row = 0; row < y.rows(); ++row) {
      Start& start = starts[active[row]];
      if (step > 0) {  // A start need not meet the constraint.
        const double before = std::exchange(start.objective, Objective(y.row(row), start.x.values, form));
        start.converged = start.objective - before <= options.tolerance * std::abs(start.objective);
      }
      const bool met = step > 0 && std::ranges::any_of(climbing, [&](Index other) {
                         const Start& ahead = starts[other];
                         return ahead.x.columns == start.x.columns && ahead.objective >= start.objective &&
                                std::abs(Dot(ahead.x.values, start.x.values)) > 0.999F;
                       });
      if (start.converged || met || step == options.max_steps) continue;
      const std::span kept = y.row(std::ssize(climbing));
      if (form.variance == Form::Variance::kL1) {
        std::ranges::transform(y.row(row), kept.begin(),
                               [](float value) { return float(int{value > 0} - int{value < 0}); });
      } else {
        Normalise(y.row(row));
        if (kept.data() != y.row(row).data()) std::ranges::copy(y.row(row), kept.begin());
      }
      climbing.push_back(active[row]);
    }
    active = std::move(climbing);
    const Matrix v = data.Back(y.Rows(0, std::ssize(active)));
    ParallelFor(v.rows(), std::max<Index>(1, 16'384 / v.cols()), [&](Index begin, Index end) {
      for (Index row = begin; row < end; ++row) {
        SparseMatrix& x = starts[active[row]].x;
        float floor = form.sparsity == Form::Sparsity::kL0 && x.entries() >= form.nonzeros ? HUGE_VALF : 0;
        for (const Index j : x.columns) floor = std::min(floor, SizeOf(v(row, j), form));
        x = Choose(v.row(row), form, floor);
      }
    });
  }
  return std::ranges::max(starts, {}, &Start::objective);
}

template <class Columns>
SparsePca Fit(Columns columns, const SparsePcaOptions& options, Progress& progress) {
  const Index samples = columns.samples();
  if (samples == 0 || columns.features() == 0)
    throw InputError("Sparse PCA needs at least one row and one column.");
  if (std::min({options.components, options.starts, options.formulation.nonzeros, Index{options.max_steps}}) <
      1)
    throw InputError("Sparse PCA needs at least 1 component, non-zero, start and step.");
  SparsePca result{.mean = std::vector<float>(columns.features())};
  for (Index j = 0; j < columns.features(); ++j) {
    const std::span values = columns.Values(j);
    if (!std::isfinite(Dot(values, values)))
      throw InputError("Column {} (from 0) holds NaN or infinity. Replace it.", j);
    if (options.centre)
      result.mean[j] = static_cast<float>(std::reduce(values.begin(), values.end(), 0.0) / double(samples));
  }
  if constexpr (std::is_same_v<Columns, DenseColumns>) {  // In place, a large mean costs no precision.
    ForEachRow(columns.columns, [&](Index j) {
      for (float& value : columns.columns.row(j)) value -= result.mean[j];
    });
  }
  Deflated data(std::move(columns), options.components + 1);
  if (options.centre && std::is_same_v<Columns, SparseColumns>)
    data.Remove(std::vector<float>(samples, 1), ToSparse(AsRow(result.mean)));

  constexpr double kRounding = 1e-10;  // Of the longest column's square.
  const double nothing = kRounding * std::ranges::max(data.squares());
  Random random(options.seed);
  progress.Begin("Finding sparse components", options.components);
  for (Index component = 0; component < options.components; ++component) {
    Start best = Climb(data, ChooseStarts(data.squares(), options, random), options, progress);
    SparseMatrix& x = best.x;
    if (x.entries() > 0 && std::ranges::max(x.values, {}, [](float value) { return std::abs(value); }) < 0) {
      for (float& value : x.values) value = -value;
    }
    const Matrix score = data.Forward(x);
    const double square = std::pow(Norm(score.values(), /*l1=*/false), 2);
    if (square <= nothing) x = {.cols = x.cols, .starts = {0, 0}};
    data.Remove(score.values(), x);
    result.components.Append(x, 0, 1);
    result.explained_variance.push_back(
        square / static_cast<double>(std::max<Index>(1, samples - (options.centre ? 1 : 0))));
    result.objective.push_back(best.objective);
    result.converged &= best.converged || square <= nothing;
    progress.Advance();
  }
  return result;
}

}  // namespace

SparsePca FitSparsePca(MatrixView data, const SparsePcaOptions& options, Progress& progress) {
  return Fit(DenseColumns{Transposed(data)}, options, progress);
}

SparsePca FitSparsePca(const SparseMatrix& data, const SparsePcaOptions& options, Progress& progress) {
  return Fit(SparseColumns{Transposed(data)}, options, progress);
}

SparseMatrix BestLoadings(std::span<const float> v, const SparseFormulation& formulation) {
  return Choose(v, formulation, 0);
}

}  // namespace fewsight
