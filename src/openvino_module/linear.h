// Products with constant weights, in floats or in 8-bit integers.
#pragma once

#include <optional>

#include "openvino_module/graphs.h"

namespace fewsight::openvino {

// Tokens x features, ready to be multiplied by several weights. For integers each token gets a scale of its
// own as the network runs, so no calibration data is needed, and tokens with huge values do not blur the
// others.
class LinearInput {
 public:
  enum class Precision { kFloat, kInt8, kInt8AfterGelu };

  LinearInput(const Value& x, Precision precision);

  // x weight' + bias
  Value Apply(const Tensor& weight, const Tensor& bias) const;

 private:
  Value x_;
  std::optional<Value> scale_;
};

}  // namespace fewsight::openvino
