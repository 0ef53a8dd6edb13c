#include "fewsight/formats/model_arrays.h"

namespace fewsight {

void ModelArrays::PutWhole(const std::string& name, std::span<const int> values) {
  Put(name, std::vector<float>(values.begin(), values.end()));
}

void ModelArrays::Put(const std::string& name, const SparseMatrix& array) {
  std::vector<int> lengths(array.rows());
  for (Index i = 0; i < array.rows(); ++i) lengths[i] = static_cast<int>(array.ColumnsOf(i).size());
  PutWhole(name + ".lengths", lengths);
  PutWhole(name + ".columns", array.columns);
  Put(name + ".values", array.values);
}

ModelArrays ModelArrays::Below(const std::string& prefix) const {
  ModelArrays below;
  for (const auto& [name, array] : by_name) {
    if (name.starts_with(prefix)) below.Put(name.substr(prefix.size()), array);
  }
  return below;
}

const Matrix& ModelArrays::Get(const std::string& name, Index rows, Index cols) const {
  const auto found = by_name.find(name);
  if (found == by_name.end() || (rows != kAny && found->second.rows() != rows) ||
      (cols != kAny && found->second.cols() != cols)) {
    throw InputError("the array {} is missing or has the wrong shape", name);
  }
  return found->second;
}

std::vector<float> ModelArrays::GetVector(const std::string& name, Index size) const {
  const std::span values = Get(name, 1, size).values();
  return {values.begin(), values.end()};
}

std::vector<int> ModelArrays::GetWhole(const std::string& name, Index size, Index bound) const {
  const std::span values = Get(name, 1, size).values();
  if (!std::ranges::all_of(values,
                           [&](float value) { return value >= 0 && value < static_cast<double>(bound); }))
    throw InputError("the array {} has a value out of range", name);
  return {values.begin(), values.end()};
}

SparseMatrix ModelArrays::GetSparse(const std::string& name, Index rows, Index cols) const {
  SparseMatrix array{.cols = cols};
  for (const int length : GetWhole(name + ".lengths", rows, cols + 1))
    array.starts.push_back(array.entries() + length);
  array.columns = GetWhole(name + ".columns", array.entries(), cols);
  array.values = GetVector(name + ".values", array.entries());
  return array;
}

}  // namespace fewsight
