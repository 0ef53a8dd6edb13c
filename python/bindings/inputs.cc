#include "bindings.h"
#include "fewsight/base/error.h"

namespace fewsight::python {

AnyMatrix Rows::Share() const {
  return {Matrix::Borrow(matrix.dense.data(), matrix.dense.rows(), matrix.dense.cols()), matrix.sparse};
}

namespace {

using Ids = std::vector<std::string>;

Rows Checked(Rows rows) {
  if (rows.matrix.rows() == 0 || rows.matrix.cols() == 0)
    throw InputError("X is empty. Give at least one row and one column.");
  RequireFinite(rows.matrix, "X");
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
               const std::optional<FeatureOptions>& described) {
  Require(ids.empty() || std::ssize(ids) == rows->matrix.rows(), "each row needs an id");
  const auto open = [=] {
    Collection collection{.path = name, .ids = ids, .matrix = rows->Share(), .columns = columns};
    CheckAndNumber(collection);
    return collection;
  };
  return {name, open, described};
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
  nb::class_<TableSource>(module, "Table")
      .def_static("path", [](const Path& path) { return TableSource(path); })
      .def_static("content",
                  [](const Path& name, const nb::bytes& bytes) {
                    return TableSource::InMemory(name, {bytes.c_str(), bytes.size()});
                  })
      .def_static("rows", [](const Path& name, const std::vector<std::vector<std::string>>& rows) {
        std::string csv;
        for (const std::vector<std::string>& row : rows) {
          if (!row.empty()) AppendCsvRow(csv, std::vector<std::string_view>(row.begin(), row.end()));
        }
        return TableSource::InMemory(name, std::move(csv));
      });
  nb::class_<Rows>(module, "Rows").def_static("dense", DenseRows).def_static("sparse", SparseRows);
  nb::class_<Input>(module, "Input")
      .def_ro("name", &Input::name)
      .def_static("rows", FromRows, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def_static("images", FromImages)
      .def_static("files", FromFiles);
}

}  // namespace fewsight::python
