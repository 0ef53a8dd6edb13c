// Arrays in NumPy's .npy and in IDX, the format of MNIST.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fewsight/formats/file.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

class ArrayFile {
 public:
  static bool Recognises(const InputFile& file);

  // Reads the header, and checks that the file holds as many values as it says.
  explicit ArrayFile(InputFile file, bool may_be_empty = false);

  // Values in row-major order without a header. `type` is as NumPy writes it, such as "<f4".
  ArrayFile(InputFile values, const std::string& type, std::vector<Index> shape);

  const std::string& name() const { return file_.name(); }
  Path path() const { return file_.path(); }
  const std::vector<Index>& shape() const { return shape_; }
  std::string ShapeText() const;
  char kind() const { return kind_; }  // NumPy's: 'b', 'i', 'u', 'f', or 'S' and 'U' for text.
  Index value_bytes() const { return value_bytes_; }

  // Values from position `first` on, in row-major order. Safe on any thread.
  void Read(Index first, std::span<float> out) const;

  // The first axis gives the rows, and the others together the columns.
  Matrix ReadMatrix() const;

  std::string StoredRow(Index row) const;  // Along the first axis, as the file has it.

  // Every value as text. A NaN is empty.
  std::vector<std::string> ReadStrings() const;

 private:
  void Interpret(const std::string& type, bool may_be_empty);
  // Both return the type.
  std::string ParseNpyHeader();
  std::string ParseIdxHeader();
  void MakeRowMajor();
  Index count() const;
  template <class T>
  void ReadAs(Index first, std::span<T> out) const;

  InputFile file_;
  Index offset_ = 0;
  std::vector<Index> shape_;
  char kind_ = 0;
  Index value_bytes_ = 0;
  bool big_endian_ = false;
  bool column_major_ = false;
};

// A .npy file of float32 is NpyHeader followed by NpyValues.
std::string NpyHeader(const Matrix& matrix, std::string_view type = "<f4");
std::string_view NpyValues(const Matrix& matrix);

}  // namespace fewsight
