#include "fewsight/detect/dense/head.h"

#include "fewsight/detect/dense/parameters.h"
#include "fewsight/detect/dense/tiles.h"
#include "fewsight/math/product.h"

namespace fewsight {
namespace {

using enum Head::Part;
using enum Layout;

constexpr Index kCellsInPatch = kCellsAcross * kCellsAcross;

// The 3 x 3 layers on patches, and how far apart their taps are. Together they see 15 patches across.
constexpr std::pair<Head::Part, Index> kContext[] = {{kNear, 1}, {kMiddle, 2}, {kFar, 4}};

// Rows are short, so a loop that the compiler inlines beats a call of a kernel.
void Add(std::span<const float> from, std::span<float> to) {
  for (std::size_t j = 0; j < from.size(); ++j) to[j] += from[j];
}

Matrix Rectified(const Matrix& x) {
  Matrix out = Matrix::Uninitialised(x.rows(), x.cols());
  std::ranges::transform(x.values(), out.data(), [](float value) { return std::max(value, 0.0F); });
  return out;
}

// Adds a gradient where a ReLU let its value through.
void AddIfActive(std::span<const float> from, std::span<const float> rectified, std::span<float> to) {
  for (std::size_t j = 0; j < from.size(); ++j) {
    const float value = from[j];
    to[j] += rectified[j] > 0 ? value : 0.0F;
  }
}

void AddBias(const Layer& layer, Matrix& out) {
  for (Index i = 0; i < out.rows(); ++i) Add(layer.bias.values(), out.row(i));
}

void AddBiasGradient(const Matrix& by_out, Layer& sums) {
  for (Index i = 0; i < by_out.rows(); ++i) Add(by_out.row(i), sums.bias.values());
}

Matrix Linear(const Layer& layer, const Matrix& x) {
  Matrix out = Matrix::Uninitialised(x.rows(), layer.weights.cols());
  MultiplyBlock(x, kAsIs, layer.weights, kAsIs, out);
  AddBias(layer, out);
  return out;
}

void AddWeightGradient(const Matrix& x, const Matrix& by_out, Layer& sums) {
  MultiplyBlock(x, kTransposed, by_out, kAsIs, sums.weights, Into::kAdd);
  AddBiasGradient(by_out, sums);
}

// Returns the gradient by `x`.
Matrix LinearBackward(const Layer& layer, const Matrix& x, const Matrix& by_out, Layer& sums) {
  AddWeightGradient(x, by_out, sums);
  Matrix by_x = Matrix::Uninitialised(x.rows(), x.cols());
  MultiplyBlock(by_out, kAsIs, layer.weights, kTransposed, by_x);
  return by_x;
}

// x += convolution(ReLU(x)), on a grid that has zeros around it. Each place is first unfolded: put between
// its left and right neighbours. A row of the kernel is then one product, on a range of whole rows of the
// grid.
class Residual {
 public:
  Residual(const Layer& layer, Index cols, Index dilation)
      : layer_(layer), cols_(cols), dilation_(dilation) {}

  // Returns the unfolded input.
  Matrix Forward(Matrix& x) const {
    Matrix unfolded(x.rows(), 3 * x.cols());
    EachNeighbour(x, [&](Index place, Index neighbour, Index offset) {
      std::ranges::transform(x.row(neighbour), &unfolded(place, offset),
                             [](float value) { return std::max(value, 0.0F); });
    });
    EachKernelRow(x, [&](Index begin, Index end, Index shift, Index first) {
      MultiplyBlock(unfolded.Rows(begin + shift, end + shift), kAsIs,
                    layer_.weights.Rows(first, first + unfolded.cols()), kAsIs, x.Rows(begin, end),
                    Into::kAdd);
    });
    AddBias(layer_, x);
    return unfolded;
  }

  // `by_x` is the gradient by its output, and becomes that by its input.
  void Backward(const Matrix& unfolded, Matrix& by_x, Layer& sums) const {
    AddBiasGradient(by_x, sums);
    Matrix by_unfolded(unfolded.rows(), unfolded.cols());
    EachKernelRow(by_x, [&](Index begin, Index end, Index shift, Index first) {
      const Index last = first + unfolded.cols();
      MultiplyBlock(unfolded.Rows(begin + shift, end + shift), kTransposed, by_x.Rows(begin, end), kAsIs,
                    sums.weights.Rows(first, last), Into::kAdd);
      MultiplyBlock(by_x.Rows(begin, end), kAsIs, layer_.weights.Rows(first, last), kTransposed,
                    by_unfolded.Rows(begin + shift, end + shift), Into::kAdd);
    });
    EachNeighbour(by_x, [&](Index place, Index neighbour, Index offset) {
      AddIfActive(by_unfolded.row(place).subspan(offset, by_x.cols()), unfolded.row(place).subspan(offset),
                  by_x.row(neighbour));
    });
  }

 private:
  // `offset` is where the neighbour's channels are in the place's unfolded row.
  template <class Visit>
  void EachNeighbour(const Matrix& x, const Visit& visit) const {
    for (Index start = 0; start < x.rows(); start += cols_) {
      for (Index tap = 0; tap < 3; ++tap) {
        const Index shift = (tap - 1) * dilation_;
        for (Index col = std::max<Index>(0, -shift); col < std::min(cols_, cols_ - shift); ++col)
          visit(start + col, start + col + shift, tap * x.cols());
      }
    }
  }

  // The places from `begin` to `end` see those `shift` further on, through the weights from row `first` on.
  template <class Visit>
  void EachKernelRow(const Matrix& x, const Visit& visit) const {
    for (Index tap = 0; tap < 3; ++tap) {
      const Index shift = (tap - 1) * dilation_ * cols_;
      if (std::abs(shift) < x.rows())
        visit(std::max<Index>(0, -shift), std::min(x.rows(), x.rows() - shift), shift, tap * 3 * x.cols());
    }
  }

  const Layer& layer_;
  Index cols_;
  Index dilation_;
};

// Calls visit(cell, its patch, which of that patch's cells it is).
template <class Visit>
void EachCell(const HeadInput& input, const Visit& visit) {
  for (Index y = 0, cell = 0; y < kCellsAcross * input.rows; ++y) {
    for (Index x = 0; x < kCellsAcross * input.cols; ++x, ++cell)
      visit(cell, y / kCellsAcross * input.cols + x / kCellsAcross,
            y % kCellsAcross * kCellsAcross + x % kCellsAcross);
  }
}

}  // namespace

Head::Head(const HeadShape& of) : shape(of) {
  const auto make = [&](Part part, Index inputs, Index outputs) {
    layers[part] = {Matrix(inputs, outputs), Matrix(1, outputs)};
  };
  make(kProject, of.token_width, of.width);
  for (const auto& [part, dilation] : kContext) make(part, 9 * of.width, of.width);
  make(kSplit, of.width, kCellsInPatch * of.cell_width);
  make(kMix, 9 * of.cell_width, of.cell_width);
  make(kPatchOutput, of.width, of.outputs());
  make(kCellOutput, of.cell_width, of.outputs());
}

Head RandomHead(const HeadShape& shape, double usual_size, Random& random) {
  constexpr double kOutputGain = 0.1;  // So that the first answers are the biases.
  Head head(shape);
  for (int part = 0; part < Head::kParts; ++part) {
    Matrix& weights = head.layers[part].weights;
    const double bound = (part < kPatchOutput ? 1 : kOutputGain) / std::sqrt(weights.rows());
    for (float& weight : weights.values()) weight = static_cast<float>(bound * (2 * random.Uniform() - 1));
  }
  const std::span bias = head.layers[kCellOutput].bias.values();
  std::ranges::fill(bias.first(shape.classes), kHeads.first_logit);
  std::ranges::fill(bias.subspan(shape.sides(), 4), static_cast<float>(std::log(usual_size / 2)));
  return head;
}

HeadPass::HeadPass(const Head& head, const HeadInput& input) : head_(head), input_(input) {
  const auto& layers = head.layers;
  Matrix patches = Linear(layers[kProject], input.tokens);
  for (const auto& [part, dilation] : kContext)
    seen_[part] = Residual(layers[part], input.cols, dilation).Forward(patches);
  seen_[kSplit] = Rectified(patches);
  seen_[kPatchOutput] = std::move(patches);

  const Matrix split = Linear(layers[kSplit], seen_[kSplit]);
  Matrix cells(kCellsInPatch * split.rows(), head.shape.cell_width);
  EachCell(input, [&](Index cell, Index patch, Index which) {
    Add(split.row(patch).subspan(which * cells.cols(), cells.cols()), cells.row(cell));
  });
  seen_[kMix] = Residual(layers[kMix], kCellsAcross * input.cols, 1).Forward(cells);
  seen_[kCellOutput] = Rectified(cells);

  output_ = Linear(layers[kCellOutput], seen_[kCellOutput]);
  const Matrix of_patches = Linear(layers[kPatchOutput], seen_[kPatchOutput]);
  EachCell(input, [&](Index cell, Index patch, Index) { Add(of_patches.row(patch), output_.row(cell)); });
}

void HeadPass::Backward(const Matrix& by_output, Head& sums) const {
  const auto through = [&](Head::Part part, const Matrix& by_out) {
    return LinearBackward(head_.layers[part], seen_[part], by_out, sums.layers[part]);
  };
  const Index cell_width = head_.shape.cell_width;
  Matrix by_cells(by_output.rows(), cell_width);
  AddIfActive(through(kCellOutput, by_output).values(), seen_[kCellOutput].values(), by_cells.values());
  Residual(head_.layers[kMix], kCellsAcross * input_.cols, 1)
      .Backward(seen_[kMix], by_cells, sums.layers[kMix]);

  Matrix by_split(input_.tokens.rows(), kCellsInPatch * cell_width);
  Matrix by_patch_output(input_.tokens.rows(), by_output.cols());
  EachCell(input_, [&](Index cell, Index patch, Index which) {
    Add(by_cells.row(cell), by_split.row(patch).subspan(which * cell_width));
    Add(by_output.row(cell), by_patch_output.row(patch));
  });
  Matrix by_patches = through(kPatchOutput, by_patch_output);
  AddIfActive(through(kSplit, by_split).values(), seen_[kSplit].values(), by_patches.values());
  for (Index i = std::ssize(kContext) - 1; i >= 0; --i) {
    const auto [part, dilation] = kContext[i];
    Residual(head_.layers[part], input_.cols, dilation).Backward(seen_[part], by_patches, sums.layers[part]);
  }
  AddWeightGradient(input_.tokens, by_patches, sums.layers[kProject]);
}

std::array<float, 4> LogDistances(const HeadShape& shape, std::span<const float> outputs, int label) {
  constexpr float kLimit = 6;  // Beyond any tile. It keeps areas finite and above 0.
  std::array<float, 4> logs{};
  for (int side = 0; side < 4; ++side)
    logs[side] =
        std::clamp(outputs[shape.sides() + side] + outputs[shape.sides(label) + side], -kLimit, kLimit);
  return logs;
}

}  // namespace fewsight
