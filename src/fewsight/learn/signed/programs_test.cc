#include "fewsight/learn/signed/programs.h"

#include "fewsight/learn/signed/signs.h"
#include "fewsight/learn/signed/sparsify.h"
#include "fewsight/math/product.h"
#include "fewsight/math/simplex_qp.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

// The program of one class as the paper writes it, on features that are really flipped.
Matrix Explicitly(const SignedProgram& program, Index c, MatrixView target) {
  Matrix flipped(program.rows);
  for (Index i = 0; i < flipped.rows(); ++i) {
    for (Index j = 0; j < flipped.cols(); ++j) {
      if (program.signs(c, j) < 0)
        flipped(i, j) = (program.flip == Flip::kComplement ? 1.0F : 0.0F) - flipped(i, j);
    }
  }
  Matrix q = CrossProduct(flipped, flipped);
  Matrix linear = target.empty() ? Matrix(1, q.cols()) : CrossProduct(target, flipped);
  Scale(q, target.empty() ? -1 : 1);
  Scale(linear, -2);
  return SolveByIpfp({.multiply = [&](MatrixView w) { return Product(w, q); },
                      .linear = linear,
                      .start = Matrix(1, q.cols(), 1 / static_cast<float>(q.cols())),
                      .k = program.k,
                      .max_steps = program.max_steps},
                     Progress());
}

TEST(ProgramsTest, FlippingTheWeightsEqualsFlippingTheData) {
  for (const Flip flip : {Flip::kNegate, Flip::kComplement}) {
    for (const Index each : {4, 30}) {  // Without and with the shared Gram matrix.
      Planted data = PlantBlobs({each, each, each}, 20, 1, each);
      for (float& value : data.rows.values()) value = 1 / (1 + std::exp(-value));
      const Matrix signs = SignsOf(MeanGaps(data.rows, data.classes, 3));
      const Matrix targets = OneHot(data.classes, 3);
      const SignedProgram program{.rows = data.rows, .signs = signs, .flip = flip, .k = 5, .max_steps = 8};
      const Matrix supervised = SupervisedWeights(program, targets, Progress());
      const Matrix unsupervised = UnsupervisedWeights(program, Progress());
      for (Index c = 0; c < 3; ++c) {
        EXPECT_TRUE(Near(supervised.Rows(c, c + 1), Explicitly(program, c, targets.Cols(c, c + 1)), 1e-3F));
        EXPECT_TRUE(Near(unsupervised.Rows(c, c + 1), Explicitly(program, c, {}), 1e-6F));
      }
    }
  }
}

TEST(SignsTest, ATieIsPositiveDespiteRounding) {
  const float rows[] = {0.3F, 1, 0.1F, 2, 0.5F, 3};
  EXPECT_TRUE(Near(SignsOf(MeanGaps({rows, 3, 2}, std::vector{0, 1, 1}, 2)),
                   MatrixView(std::vector<float>{1, -1, 1, 1}.data(), 2, 2), 0));
}

TEST(SparsifyTest, ChoosesThePlantedFeaturesWithTheirSigns) {
  Planted data = PlantBlobs({200, 200}, 50, 0, 0);
  for (Index i = 0; i < 200; ++i) {
    data.rows(i, 7) += 2;
    data.rows(i, 31) -= 2;
  }
  const Matrix weights = Sparsify(data.rows, data.classes, 2, 2, Progress()).scorer.weights;
  EXPECT_GT(weights(0, 7), 0);
  EXPECT_EQ(weights(0, 31), -weights(0, 7));
  EXPECT_EQ(std::ranges::count(weights.row(0), 0), 48);
}

}  // namespace
}  // namespace fewsight
