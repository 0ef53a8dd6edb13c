// A user's own network.
#include <algorithm>
#include <cmath>
#include <openvino/core/preprocess/pre_post_process.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/reduce_mean.hpp>
#include <stdexcept>
#include <utility>

#include "openvino_module/graphs.h"

namespace fewsight::openvino {
namespace {

bool IsChannels(const ov::Dimension& axis) { return axis == 1 || axis == 3; }

// Makes it one image of a fixed size, in planes. Returns whether the network itself has its channels last.
bool FixInput(const std::shared_ptr<ov::Model>& model, int side) {
  if (model->inputs().size() != 1) {
    throw std::runtime_error("it takes " + std::to_string(model->inputs().size()) +
                             " inputs, where one image is needed");
  }
  ov::PartialShape shape = model->input().get_partial_shape();
  if (shape.rank() != 4 || !model->input().get_element_type().is_real()) {
    throw std::runtime_error("its input is " + model->input().get_element_type().get_type_name() +
                             shape.to_string() +
                             ", where floats of [images,channels,height,width] are needed");
  }
  const bool channels_last = !IsChannels(shape[1]) && IsChannels(shape[3]);
  const std::size_t channels = channels_last ? 3 : 1;
  if (shape[channels].is_dynamic()) shape[channels] = 3;
  if (!IsChannels(shape[channels]))
    throw std::runtime_error("its input " + shape.to_string() + " has neither 1 nor 3 channels");
  shape[0] = 1;
  for (ov::Dimension& axis : shape) axis = axis.is_dynamic() ? ov::Dimension(side) : axis;
  model->reshape(shape);

  ov::preprocess::PrePostProcessor steps(model);
  steps.input().tensor().set_element_type(ov::element::f32).set_layout("NCHW");
  steps.input().model().set_layout(channels_last ? "NHWC" : "NCHW");
  steps.build();
  return channels_last;
}

bool IsOneOf(const ov::Node& node, std::initializer_list<std::string_view> types) {
  return std::ranges::count(types, node.get_type_name()) > 0;
}

// The largest size among the values of a constant, which may have been reshaped; 0 if it is none.
float Magnitude(const ov::Node* node) {
  while (IsOneOf(*node, {"Broadcast", "Convert", "Identity", "Reshape", "Unsqueeze"}))
    node = node->get_input_node_ptr(0);
  float largest = 0;
  if (const auto* const constant = ov::as_type<const ov::op::v0::Constant>(node)) {
    for (const float value : constant->cast_vector<float>()) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

// Some networks, such as SFace, begin by normalising their pixels, and the constant of that step tells what
// they expect of white. 0 if it does not.
float ExpectedWhite(const Value& pixels) {
  constexpr float kByteScale = 50;  // Means and deviations of bytes lie between this and 256.
  const auto is_of_bytes = [](float value) { return value >= kByteScale && value <= 256; };
  const std::set<ov::Input<ov::Node>> readers = pixels.get_target_inputs();
  if (readers.size() != 1) return 0;
  const ov::Node& step = *readers.begin()->get_node();
  if (IsOneOf(step, {"Convert", "Identity", "Transpose"}))
    return ExpectedWhite(readers.begin()->get_node()->output(0));
  if (!IsOneOf(step, {"Add", "Subtract", "Multiply", "Divide"})) return 0;
  const float constant = Magnitude(step.get_input_node_ptr(1 - readers.begin()->get_index()));
  if (IsOneOf(step, {"Multiply"})) return constant > 0 && is_of_bytes(1 / constant) ? 255 : 0;
  if (is_of_bytes(constant)) return 255;
  return IsOneOf(step, {"Subtract"}) && is_of_bytes(255 * constant) && constant < 1 ? 1 : 0;
}

// Whether the last axis of a feature map holds its channels. A map has the picture's proportions, or is one
// pixel. Where the shape leaves it open, the answer is `usual`.
bool HasChannelsLast(const ov::Shape& map, const ov::Shape& picture, bool usual) {
  constexpr double kMaxMisfit = 0.4;  // In the logarithm of the proportions: strides round the sides.
  const auto misfit = [&](std::size_t height, std::size_t width) {
    if (height * width == 1) return 0.0;
    return std::abs(std::log(double(height * picture[3]) / double(width * picture[2])));
  };
  const double if_last = misfit(map[1], map[2]);
  const double if_first = misfit(map[2], map[3]);
  if (map[1] == map[3] || if_last == if_first || std::min(if_last, if_first) > kMaxMisfit) return usual;
  return if_last < if_first;
}

// Whether a sequence is [1, channels, tokens]: a feature map in planes, flattened.
bool IsFlattenedPlanes(const Value& sequence, const ov::Shape& picture) {
  const ov::Node* node = sequence.get_node();
  if (!IsOneOf(*node, {"Reshape"}) || node->get_input_partial_shape(0).is_dynamic()) return false;
  const ov::Shape& map = node->get_input_shape(0);
  const ov::Shape& shape = sequence.get_shape();
  return map.size() == 4 && map[1] == shape[1] && shape[1] != shape[2] &&
         !HasChannelsLast(map, picture, /*usual=*/true);
}

// Over tokens or pixels. `wanted` gives the number of features, if a stored model has settled it.
Value Pool(const Value& output, const ov::Shape& picture, bool input_channels_last,
           const FewsightTensor& wanted) {
  Value x = Op<ov::op::v0::Convert>(output, ov::element::f32);
  const ov::PartialShape& shape = x.get_partial_shape();
  if (shape.rank() != 3 && shape.rank() != 4) return x;
  const bool is_map = shape.rank() == 4;
  bool last = !is_map || input_channels_last;
  if (shape.is_static()) {
    const ov::Shape& sizes = x.get_shape();
    last = is_map ? HasChannelsLast(sizes, picture, last) : !IsFlattenedPlanes(output, picture);
    if (wanted.rank > 0 && sizes[1] != sizes.back())
      last = std::cmp_equal(sizes.back(), wanted.shape[wanted.rank - 1]);
  }
  if (!is_map) return Op<ov::op::v1::ReduceMean>(x, Integers({last ? 1 : 2}), false);
  return Op<ov::op::v1::ReduceMean>(x, last ? Integers({1, 2}) : Integers({2, 3}), false);
}

}  // namespace

// The features are the first output that is a vector; failing that, the first output's mean over its tokens
// or pixels.
std::shared_ptr<ov::Model> ReadOnnx(const ov::Core& core, const FewsightRequest& request) {
  const std::shared_ptr<ov::Model> model = core.read_model(request.path);
  const bool channels_last = FixInput(model, static_cast<int>(request.inputs.items[0].shape[3]));
  const ov::ResultVector& results = model->get_results();
  const auto vector = std::ranges::find_if(
      results, [](const auto& result) { return result->get_input_partial_shape(0).rank() == 2; });
  const Value x = Pool((vector == results.end() ? results.at(0) : *vector)->input_value(0),
                       model->input().get_shape(), channels_last, request.outputs.items[0]);
  if (x.get_partial_shape().is_dynamic())
    throw std::runtime_error("the size of its output depends on the image");
  auto graph = std::make_shared<ov::Model>(ov::OutputVector{x}, model->get_parameters());
  graph->set_rt_info(ExpectedWhite(graph->input()), kWhite);
  return graph;
}

}  // namespace fewsight::openvino
