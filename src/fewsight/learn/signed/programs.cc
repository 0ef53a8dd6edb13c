#include "fewsight/learn/signed/programs.h"

#include "fewsight/math/kernels.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"
#include "fewsight/math/simplex_qp.h"

namespace fewsight {
namespace {

// Products with every class's F, without forming any: the weights are flipped instead of the data. With X the
// rows, S a class's signs and o marking those that are complemented, F = X S + 1 o'.
class FlippedFeatures {
 public:
  FlippedFeatures(const SignedProgram& program, int expected_steps)
      : rows_(program.rows), signs_(program.signs), complements_(program.flip == Flip::kComplement) {
    const Index d = rows_.cols();
    if (complements_) means_ = MeasureColumns(rows_).mean;
    if (d < rows_.rows() && d < 4 * Index{expected_steps} * signs_.rows()) gram_ = CrossProduct(rows_, rows_);
  }

  // F't / rows, for each class.
  Matrix Correlate(MatrixView targets) const {
    return FlipBack(CrossProduct(targets, rows_), MeasureColumns(targets).mean);
  }

  // F'Fw / rows, for each class.
  Matrix Multiply(MatrixView weights) const {
    Matrix flipped(weights);
    std::vector<float> constants(weights.rows());  // o'w
    for (Index c = 0; c < weights.rows(); ++c) {
      for (Index j = 0; j < weights.cols(); ++j) {
        constants[c] += signs_(c, j) < 0 ? weights(c, j) : 0;
        flipped(c, j) *= signs_(c, j);
      }
    }
    Matrix sums = gram_.empty() ? CrossProduct(RowProducts(rows_, flipped), rows_) : Product(flipped, gram_);
    std::vector<float> mean_responses(weights.rows());
    for (Index c = 0; complements_ && c < weights.rows(); ++c) {
      Axpy(constants[c] * static_cast<float>(rows_.rows()), means_, sums.row(c));
      mean_responses[c] = Dot(means_, flipped.row(c)) + constants[c];
    }
    return FlipBack(std::move(sums), mean_responses);
  }

 private:
  // From X'r and the mean of r to F'r / rows.
  Matrix FlipBack(Matrix sums, std::span<const float> means) const {
    const auto count = static_cast<float>(rows_.rows());
    for (Index c = 0; c < sums.rows(); ++c) {
      for (Index j = 0; j < sums.cols(); ++j) {
        sums(c, j) = signs_(c, j) * sums(c, j) / count + (complements_ && signs_(c, j) < 0 ? means[c] : 0);
      }
    }
    return sums;
  }

  MatrixView rows_;
  MatrixView signs_;
  bool complements_;
  std::vector<float> means_;
  Matrix gram_;  // X'X, shared by the classes, if that is cheaper than going through the rows at each step.
};

Matrix Solve(const SignedProgram& program, std::function<Matrix(MatrixView)> multiply, Matrix linear,
             const Progress& progress) {
  const MatrixView signs = program.signs;
  return SolveByIpfp(
      {.multiply = std::move(multiply),
       .linear = std::move(linear),
       .start = program.start.empty() ? BestVertices(signs, signs, signs.cols()) : Matrix(program.start),
       .allowed = signs,
       .k = program.k,
       .max_steps = program.max_steps},
      progress);
}

}  // namespace

Matrix SupervisedWeights(const SignedProgram& program, MatrixView targets, const Progress& progress) {
  const FlippedFeatures features(program, program.max_steps);
  Matrix linear = features.Correlate(targets);
  Scale(linear, -2);
  return Solve(
      program, [&](MatrixView weights) { return features.Multiply(weights); }, std::move(linear), progress);
}

Matrix UnsupervisedWeights(const SignedProgram& program, const Progress& progress) {
  const FlippedFeatures features(program, /*expected_steps=*/20);
  const auto negated = [&](MatrixView weights) {
    Matrix product = features.Multiply(weights);
    Scale(product, -1);
    return product;
  };
  return Solve(program, negated, Matrix(program.signs.rows(), program.signs.cols()), progress);
}

}  // namespace fewsight
