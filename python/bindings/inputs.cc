#include "bindings.h"
#include "fewsight/base/error.h"

namespace fewsight::python {

MatrixView Rows::Dense(Matrix& room) const {
  if (matrix.is_dense()) return matrix.dense;
  RequireMemory(4.0 * static_cast<double>(matrix.rows()) * static_cast<double>(matrix.cols()),
                "X, as a dense matrix,");
  return room = ToDense(matrix.sparse);
}

AnyMatrix Rows::Share() const {
  return {Matrix::Borrow(matrix.dense.data(), matrix.dense.rows(), matrix.dense.cols()), matrix.sparse};
}

namespace {

using Ids = std::vector<std::string>;

Rows Checked(Rows rows) {
  if (rows.matrix.rows() == 0 || rows.matrix.cols() == 0)
    throw InputError("X is empty. Give at least one row and one column.");
  RequireFinite(rows.matrix.dense, rows.matrix.sparse, "X");
  return rows;
}

Rows DenseRows(const Array<float, 2>& values) {
  return Checked({{Matrix::Borrow(values.data(), Index(values.shape(0)), Index(values.shape(1)))}, values});
}

// SciPy's compressed rows, which it has checked.
Rows SparseRows(const Array<Index, 1>& starts, const Array<std::int32_t, 1>& columns,
                const Array<float, 1>& values, Index cols) {
  return Checked({{.sparse = {cols,
                              {starts.data(), starts.data() + starts.size()},
                              {columns.data(), columns.data() + columns.size()},
                              {values.data(), values.data() + values.size()}}}});
}

Input FromRows(const Path& name, const std::shared_ptr<const Rows>& rows, const Ids& ids, const Ids& columns,
               const std::optional<FeaturePipeline>& pipeline) {
  Require(ids.empty() || std::ssize(ids) == rows->matrix.rows(), "each row needs an id");
  const auto open = [=] {
    AnyMatrix shared = rows->Share();
    Collection collection{.path = name,
                          .ids = ids,
                          .matrix = std::move(shared.dense),
                          .sparse = std::move(shared.sparse),
                          .columns = columns};
    CheckAndNumber(collection);
    return collection;
  };
  return {name, open, pipeline};
}

// Each stack comes with NumPy's name for its type.
Input FromImages(
    const Path& name,
    const std::vector<std::pair<nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>, std::string>>& stacks) {
  const auto open = [=] {
    Collection collection{.path = name};
    for (const auto& [array, type] : stacks)
      collection.images.Add(ArrayFile(InputFile(name, BorrowBuffer(array.data()), Index(array.nbytes())),
                                      type, {array.shape_ptr(), array.shape_ptr() + array.ndim()}));
    CheckAndNumber(collection);
    return collection;
  };
  return {name, open};
}

Input FromFiles(const Path& name, const Ids& ids, const std::vector<Path>& files) {
  const auto open = [=] {
    Collection collection{.path = name, .ids = ids};
    for (const Path& file : files) collection.images.Add(file);
    CheckAndNumber(collection);
    return collection;
  };
  return {name, open};
}

}  // namespace

void BindInputs(nb::module_& module) {
  nb::class_<Rows>(module, "Rows").def_static("dense", DenseRows).def_static("sparse", SparseRows);
  nb::class_<Input>(module, "Input")
      .def_ro("name", &Input::name)
      .def_static("rows", FromRows, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def_static("images", FromImages)
      .def_static("files", FromFiles);
}

}  // namespace fewsight::python
