#include "openvino_module/linear.h"

#include <algorithm>
#include <cmath>
#include <openvino/op/abs.hpp>
#include <openvino/op/add.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/divide.hpp>
#include <openvino/op/fake_quantize.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/maximum.hpp>
#include <openvino/op/multiply.hpp>
#include <openvino/op/reduce_max.hpp>

namespace fewsight::openvino {
namespace {

namespace op = ov::op;

Value Scalar(float value) { return Tensor{{}, {value}}.AsConstant(); }

// Integers with a step for each row, in the form that OpenVINO keeps as integers.
Value Quantise(const Tensor& weight) {
  const std::size_t width = weight.shape[1];
  std::vector<std::int8_t> integers(weight.values.size());
  Tensor steps{{weight.shape[0], 1}};
  for (std::size_t start = 0; start < integers.size(); start += width) {
    const std::span row = std::span(weight.values).subspan(start, width);
    const auto [lowest, highest] = std::ranges::minmax(row);
    const float step = steps.values.emplace_back(std::max({-lowest, highest, 1e-20F}) / 127);
    std::ranges::transform(row, &integers[start],
                           [&](float value) { return static_cast<std::int8_t>(std::lrint(value / step)); });
  }
  return Op<op::v1::Multiply>(
      Op<op::v0::Convert>(op::v0::Constant::create(ov::element::i8, weight.shape, integers),
                          ov::element::f32),
      steps.AsConstant());
}

}  // namespace

LinearInput::LinearInput(const Value& x, Precision precision) : x_(x) {
  if (precision == Precision::kFloat) return;
  const bool after_gelu = precision == Precision::kInt8AfterGelu;  // Which is never below -0.17.
  const Value largest = Op<op::v1::ReduceMax>(after_gelu ? x : Op<op::v0::Abs>(x), Integers({1}), true);
  scale_ = Op<op::v1::Maximum>(largest, Scalar(after_gelu ? 0.17F : 1e-6F));
  const Value low = Scalar(-128.0F / 127);
  const Value high = Scalar(1);
  x_ = Op<op::v0::FakeQuantize>(Op<op::v1::Divide>(x, *scale_), low, high, low, high, 256);
}

Value LinearInput::Apply(const Tensor& weight, const Tensor& bias) const {
  const Value product = Op<op::v0::MatMul>(x_, scale_ ? Quantise(weight) : weight.AsConstant(), false, true);
  return Op<op::v1::Add>(scale_ ? Op<op::v1::Multiply>(product, *scale_) : product, bias.AsConstant());
}

}  // namespace fewsight::openvino
