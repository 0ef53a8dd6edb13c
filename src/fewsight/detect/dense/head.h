// The small network that is trained: from tokens to a score for each class, and a box, in every cell.
//
//   tokens -> project -> three residual 3 x 3 layers -> patch_output
//                                                    -> split into cells -> one more -> + cell_output
#pragma once

#include <array>
#include <string_view>

#include "fewsight/base/random.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

struct Layer {
  Matrix weights;  // inputs x outputs. The inputs of a 3 x 3 layer are by row, column and channel.
  Matrix bias;     // One row.
};

struct HeadShape {
  Index token_width = 0;
  Index width = 0;       // For each patch,
  Index cell_width = 0;  // and for each cell.
  Index classes = 0;

  // A cell's outputs are a logit for each class; the logarithms of the distances, in cells, to the left, top,
  // right and bottom of its object; and for each class four corrections to those.
  Index sides() const { return classes; }
  Index sides(Index label) const { return classes + 4 * (1 + label); }
  Index outputs() const { return sides(classes); }
};

struct Head {
  enum Part { kProject, kNear, kMiddle, kFar, kSplit, kMix, kPatchOutput, kCellOutput, kParts };
  static constexpr std::string_view kNames[kParts] = {"project", "near", "middle",       "far",
                                                      "split",   "mix",  "patch_output", "cell_output"};

  explicit Head(const HeadShape& of);  // All zeros.

  HeadShape shape;
  std::array<Layer, kParts> layers;
};

// It starts with background everywhere, and with boxes of `usual_size` cells.
Head RandomHead(const HeadShape& shape, double usual_size, Random& random);

// A rectangle of patches, row by row.
struct HeadInput {
  Index rows = 0;
  Index cols = 0;
  Matrix tokens;
};

// One run of a head, on the calling thread. It refers to its arguments.
class HeadPass {
 public:
  HeadPass(const Head& head, const HeadInput& input);

  const Matrix& output() const { return output_; }  // A row for each cell.

  // Backpropagation. `by_output` is a loss's gradient by the output; that by each weight is added to `sums`.
  void Backward(const Matrix& by_output, Head& sums) const;

 private:
  const Head& head_;
  const HeadInput& input_;
  std::array<Matrix, Head::kParts> seen_;  // The input of each layer but the first.
  Matrix output_;
};

// The logarithms of a class's four distances, from a row of outputs.
std::array<float, 4> LogDistances(const HeadShape& shape, std::span<const float> outputs, int label);

}  // namespace fewsight
