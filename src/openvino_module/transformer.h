// The pre-norm transformer block that vision and text towers share.
#pragma once

#include "openvino_module/linear.h"

namespace fewsight::openvino {

Value Reshape(const Value& x, const std::vector<std::int64_t>& shape);
Value Permute(const Value& x, const std::vector<std::int64_t>& order);
Value Tokens(const Value& x, std::int64_t begin, std::int64_t end);

// How a publisher names the weights of a block, after its prefix and its number.
struct BlockNames {
  std::string prefix;
  std::string attention_norm, query, key, value, attention_output;
  std::string mlp_norm, mlp_hidden, mlp_output;
  std::string attention_scale, mlp_scale;  // LayerScale's factors; empty if there are none.
};

// Tokens are the rows of a matrix: with an axis for the batch, OpenVINO reorders them between operations.
struct Transformer {
  static constexpr std::int64_t kHeadWidth = 64;

  Weights weights;
  BlockNames names;
  bool int8 = false;

  int blocks() const;

  // If `first_only`, the other tokens are only looked at, which saves most of the block's work.
  Value Block(const Value& x, int block, bool first_only) const;
  Value Norm(const Value& x, const std::string& name) const;

  // `scale`, one factor or one for each output, is folded into the weights.
  Value Linear(const LinearInput& x, const std::string& name, const std::vector<float>& scale = {}) const;
};

}  // namespace fewsight::openvino
