// The parts of the module _core, and what they share. fewsight/_core.pyi describes it.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <functional>

#include "fewsight/pipeline/items.h"

namespace fewsight::python {

namespace nb = nanobind;

template <class T, std::size_t kAxes>
using Array = nb::ndarray<const T, nb::ndim<kAxes>, nb::c_contig, nb::device::cpu>;

// A matrix whose values are finite. Dense ones stay in the caller's array.
struct Rows {
  AnyMatrix matrix;
  Array<float, 2> owner;

  AnyMatrix Share() const;
};

// Items that are in memory, or were listed already.
struct Input {
  Path name;
  std::function<Collection()> open;
  std::optional<FeatureOptions> described;  // See Source.
};

// Runs `work` without the GIL, and cancels it if Python gets a signal such as Ctrl-C.
void Interruptibly(Progress& progress, int threads, const std::function<void()>& work);

// The array takes over the memory.
template <class Owner>
nb::object Adopt(Owner values, std::initializer_list<std::size_t> shape) {
  auto* const kept = new Owner(std::move(values));
  const nb::capsule owner(kept, [](void* pointer) noexcept { delete static_cast<Owner*>(pointer); });
  return nb::cast(
      nb::ndarray<nb::numpy, std::remove_pointer_t<decltype(kept->data())>>(kept->data(), shape, owner));
}

template <class T>
nb::object ToArray(std::vector<T> values) {
  const std::size_t size = values.size();
  values.reserve(1);  // NumPy wants an address.
  return Adopt(std::move(values), {size});
}

inline nb::object ToArray(Matrix values) {
  const auto [rows, cols] = std::pair<std::size_t, std::size_t>(values.rows(), values.cols());
  return Adopt(std::move(values), {rows, cols});
}

using Reasons = std::vector<std::pair<std::string, std::string>>;
inline Reasons ReasonsOf(std::span<const Skipped> skipped) {
  Reasons reasons;
  for (const auto& [id, reason] : skipped) reasons.emplace_back(id, reason);
  return reasons;
}

inline nb::bytes ToBytes(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }
inline InputFile AsFile(const nb::bytes& bytes) { return {"The pickle", {bytes.c_str(), bytes.size()}}; }

void BindInputs(nb::module_& module);
void BindModels(nb::module_& module);
void BindRuns(nb::module_& module);
void BindCommands(nb::module_& module);
void BindLearners(nb::module_& module);

}  // namespace fewsight::python
