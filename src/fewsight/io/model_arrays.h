// The named arrays of a model file.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "fewsight/base/error.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

struct ModelArrays {
  static constexpr Index kAny = -1;

  std::map<std::string, Matrix> by_name;  // Without ".npy". Finite.

  void Put(const std::string& name, MatrixView array) { by_name.insert_or_assign(name, Matrix(array)); }
  void Put(const std::string& name, std::span<const float> vector) { Put(name, AsRow(vector)); }

  // Those whose names start with `prefix`, without it.
  ModelArrays Below(const std::string& prefix) const {
    ModelArrays below;
    for (const auto& [name, array] : by_name) {
      if (name.starts_with(prefix)) below.Put(name.substr(prefix.size()), array);
    }
    return below;
  }

  // These throw if the array is missing or has another shape.
  const Matrix& Get(const std::string& name, Index rows, Index cols) const {
    const auto found = by_name.find(name);
    if (found == by_name.end() || (rows != kAny && found->second.rows() != rows) ||
        (cols != kAny && found->second.cols() != cols)) {
      throw InputError("the array {} is missing or has the wrong shape", name);
    }
    return found->second;
  }
  std::vector<float> GetVector(const std::string& name, Index size) const {
    const std::span values = Get(name, 1, size).values();
    return {values.begin(), values.end()};
  }
};

}  // namespace fewsight
