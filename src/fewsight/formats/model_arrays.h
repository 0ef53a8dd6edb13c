// The named arrays of a model file.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "fewsight/base/error.h"
#include "fewsight/math/sparse.h"

namespace fewsight {

struct ModelArrays {
  static constexpr Index kAny = -1;

  std::map<std::string, Matrix> by_name;  // Without ".npy". Finite.

  void Put(const std::string& name, MatrixView array) { by_name.insert_or_assign(name, Matrix(array)); }
  void Put(const std::string& name, std::span<const float> vector) { Put(name, AsRow(vector)); }
  void PutWhole(const std::string& name, std::span<const int> values);  // From 0 to 2^24, which floats hold.
  void Put(const std::string& name, const SparseMatrix& array);

  // Those whose names start with `prefix`, without it.
  ModelArrays Below(const std::string& prefix) const;

  // These throw if the array is missing, has another shape, or has a value that is not below the bound.
  const Matrix& Get(const std::string& name, Index rows, Index cols) const;
  std::vector<float> GetVector(const std::string& name, Index size) const;
  std::vector<int> GetWhole(const std::string& name, Index size, Index bound) const;
  SparseMatrix GetSparse(const std::string& name, Index rows, Index cols) const;
};

}  // namespace fewsight
