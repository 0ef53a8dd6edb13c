#include "fewsight/detect/dense/head.h"

#include "fewsight/detect/dense/optimiser.h"
#include "fewsight/math/decompose.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

constexpr HeadShape kShape{.token_width = 7, .width = 6, .cell_width = 3, .classes = 2};

HeadInput NoiseInput(Index rows, Index cols) {
  return {rows, cols, Noise(rows * cols, kShape.token_width, 1)};
}

Head NoiseHead() {
  Head head(kShape);
  for (std::uint64_t seed = 10; auto& [weights, bias] : head.layers) {
    weights = Noise(weights.rows(), weights.cols(), ++seed);
    Scale(weights, 1 / std::sqrt(static_cast<float>(weights.rows())));
    bias = Noise(1, bias.cols(), ++seed);
  }
  return head;
}

// The head again, in doubles and plain loops.
class PlainHead {
 public:
  using Grid = BasicMatrix<double>;

  explicit PlainHead(const Head& head) : layers_(head.layers) {}

  Grid Run(const HeadInput& input) const {
    Grid patches = Linear(Head::kProject, Widened(input.tokens));
    for (const auto& [part, dilation] : {std::pair(Head::kNear, 1), {Head::kMiddle, 2}, {Head::kFar, 4}})
      patches = Residual(part, patches, input.cols, dilation);
    const Grid split = Linear(Head::kSplit, Rectified(patches));
    Grid cells(4 * split.rows(), kShape.cell_width);
    const Index cols = 2 * input.cols;
    const auto patch_of = [&](Index i) { return i / cols / 2 * input.cols + i % cols / 2; };
    for (Index i = 0; i < cells.rows(); ++i) {
      for (Index j = 0; j < cells.cols(); ++j)
        cells(i, j) += split(patch_of(i), (i / cols % 2 * 2 + i % 2) * cells.cols() + j);
    }
    Grid out = Linear(Head::kCellOutput, Rectified(Residual(Head::kMix, cells, cols, 1)));
    const Grid of_patches = Linear(Head::kPatchOutput, patches);
    for (Index i = 0; i < out.rows(); ++i) {
      for (Index j = 0; j < out.cols(); ++j) out(i, j) += of_patches(patch_of(i), j);
    }
    return out;
  }

 private:
  static Grid Widened(const Matrix& x) {
    Grid out(x.rows(), x.cols());
    std::ranges::copy(x.values(), out.data());
    return out;
  }

  static Grid Rectified(Grid x) {
    for (double& value : x.values()) value = std::max(value, 0.0);
    return x;
  }

  Grid Linear(Head::Part part, const Grid& x) const {
    const auto& [weights, bias] = layers_[part];
    Grid out(x.rows(), weights.cols());
    for (Index i = 0; i < out.rows(); ++i) {
      for (Index j = 0; j < out.cols(); ++j) {
        out(i, j) = bias(0, j);
        for (Index k = 0; k < x.cols(); ++k) out(i, j) += x(i, k) * weights(k, j);
      }
    }
    return out;
  }

  Grid Residual(Head::Part part, const Grid& x, Index cols, Index dilation) const {
    Grid around(x.rows(), 9 * x.cols());
    for (Index i = 0; i < x.rows(); ++i) {
      for (Index tap = 0; tap < 9; ++tap) {
        const Index row = i / cols + (tap / 3 - 1) * dilation;
        const Index col = i % cols + (tap % 3 - 1) * dilation;
        if (row >= 0 && row < x.rows() / cols && col >= 0 && col < cols)
          std::ranges::copy(x.row(row * cols + col), &around(i, tap * x.cols()));
      }
    }
    Grid out = Linear(part, Rectified(around));
    for (std::size_t i = 0; i < out.values().size(); ++i) out.data()[i] += x.data()[i];
    return out;
  }

  const std::array<Layer, Head::kParts>& layers_;
};

// Rows and columns of patches; some are fewer than a layer's taps span.
class HeadTest : public testing::TestWithParam<std::pair<int, int>> {};
INSTANTIATE_TEST_SUITE_P(Grids, HeadTest, testing::Values(std::pair(5, 6), std::pair(1, 3), std::pair(4, 1)));

TEST_P(HeadTest, AnswersAsPlainLoopsDo) {
  const Head head = NoiseHead();
  const HeadInput input = NoiseInput(GetParam().first, GetParam().second);
  const PlainHead::Grid plain = PlainHead(head).Run(input);
  Matrix expected(plain.rows(), plain.cols());
  std::ranges::copy(plain.values(), expected.data());
  EXPECT_TRUE(Near(HeadPass(head, input).output(), expected, 1e-4F));
}

TEST_P(HeadTest, GradientsAreTheFiniteDifferences) {
  Head head = NoiseHead();
  const HeadInput input = NoiseInput(GetParam().first, GetParam().second);
  const Matrix by_output = Noise(4 * input.tokens.rows(), kShape.outputs(), 3);
  Head gradient(kShape);
  HeadPass(head, input).Backward(by_output, gradient);

  const auto loss = [&] {
    const PlainHead::Grid out = PlainHead(head).Run(input);
    return std::inner_product(out.values().begin(), out.values().end(), by_output.data(), 0.0);
  };
  const double before = loss();
  Random random(4);
  for (int part = 0; part < Head::kParts; ++part) {
    for (Matrix Layer::* const array : {&Layer::weights, &Layer::bias}) {
      const std::span values = (head.layers[part].*array).values();
      for (const Index i : random.Sample(std::ssize(values), 30)) {
        const float old = std::exchange(values[i], values[i] + 1e-6F);
        const double slope = (loss() - before) / (double{values[i]} - old);
        values[i] = old;
        ASSERT_NEAR((gradient.layers[part].*array).data()[i], slope, 2e-3) << Head::kNames[part] << " " << i;
      }
    }
  }
}

TEST(MuonTest, EvensOutTheSingularValuesAndKeepsTheVectors) {
  const Matrix left = OrthonormalColumns(Noise(40, 4, 1));
  const Matrix right = OrthonormalColumns(Noise(9, 4, 2));
  Matrix scaled = left;
  ScaleColumns(scaled, std::vector{100.0F, 30.0F, 10.0F, 3.0F});
  const Matrix tall = PlainProduct(scaled, Transposed(right));
  const Matrix singular = PlainProduct(PlainProduct(Transposed(left), Orthogonalised(tall)), right);
  for (Index i = 0; i < 4; ++i) {
    for (Index j = 0; j < 4; ++j) EXPECT_NEAR(singular(i, j), i == j ? 0.95 : 0, i == j ? 0.3 : 1e-3);
  }
  EXPECT_EQ(Orthogonalised(Transposed(tall)), Transposed(Orthogonalised(tall)));
}

}  // namespace
}  // namespace fewsight
