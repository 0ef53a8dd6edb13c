// A user's own network.
#include <algorithm>
#include <openvino/core/preprocess/pre_post_process.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/reduce_mean.hpp>
#include <stdexcept>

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

}  // namespace

// The features are the first output that is a vector; failing that, the first output's mean over its tokens
// or pixels.
std::shared_ptr<ov::Model> ReadOnnx(const ov::Core& core, const FewsightRequest& request) {
  const std::shared_ptr<ov::Model> model = core.read_model(request.path);
  const bool channels_last = FixInput(model, static_cast<int>(request.inputs.items[0].shape[3]));
  const ov::ResultVector& results = model->get_results();
  const auto vector = std::ranges::find_if(
      results, [](const auto& result) { return result->get_input_partial_shape(0).rank() == 2; });
  Value x = Op<ov::op::v0::Convert>((vector == results.end() ? results.at(0) : *vector)->input_value(0),
                                    ov::element::f32);
  if (x.get_partial_shape().rank() == 3) x = Op<ov::op::v1::ReduceMean>(x, Integers({1}), false);
  if (x.get_partial_shape().rank() == 4)
    x = Op<ov::op::v1::ReduceMean>(x, channels_last ? Integers({1, 2}) : Integers({2, 3}), false);
  if (x.get_partial_shape().is_dynamic())
    throw std::runtime_error("the size of its output depends on the image");
  return std::make_shared<ov::Model>(ov::OutputVector{x}, model->get_parameters());
}

}  // namespace fewsight::openvino
