// The one matrix type: dense, row-major, a row an item.
#pragma once

#include <algorithm>
#include <span>
#include <type_traits>
#include <utility>

#include "fewsight/base/index.h"
#include "fewsight/base/os/memory.h"

namespace fewsight {

// A rectangle of values that somebody else owns. Rows are `stride` values apart.
template <class T>
class BasicView {
 public:
  BasicView() = default;
  BasicView(T* data, Index rows, Index cols, Index stride)
      : data_(data), rows_(rows), cols_(cols), stride_(stride) {}
  BasicView(T* data, Index rows, Index cols) : BasicView(data, rows, cols, cols) {}

  template <class U>
    requires std::is_same_v<const U, T>
  BasicView(const BasicView<U>& other)
      : BasicView(other.data(), other.rows(), other.cols(), other.stride()) {}

  T* data() const { return data_; }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index stride() const { return stride_; }
  bool empty() const { return rows_ == 0 || cols_ == 0; }

  T& operator()(Index row, Index col) const { return data_[row * stride_ + col]; }
  std::span<T> row(Index i) const { return {data_ + i * stride_, static_cast<std::size_t>(cols_)}; }

  BasicView Rows(Index begin, Index end) const {
    return {data_ + begin * stride_, end - begin, cols_, stride_};
  }
  BasicView Cols(Index begin, Index end) const { return {data_ + begin, rows_, end - begin, stride_}; }

 private:
  T* data_ = nullptr;
  Index rows_ = 0;
  Index cols_ = 0;
  Index stride_ = 0;
};

template <class T>
class BasicMatrix {
 public:
  BasicMatrix() = default;
  BasicMatrix(Index rows, Index cols, T value = {}) : BasicMatrix(Uninitialised(rows, cols)) {
    std::ranges::fill(values(), value);
  }
  explicit BasicMatrix(BasicView<const T> view) : BasicMatrix(Uninitialised(view.rows(), view.cols())) {
    for (Index i = 0; i < rows_; ++i) std::ranges::copy(view.row(i), row(i).begin());
  }

  // For a result that is about to be written whole: its pages are first touched by the threads that fill it.
  static BasicMatrix Uninitialised(Index rows, Index cols) {
    BasicMatrix matrix;
    matrix.buffer_ = AllocateBuffer(rows * cols * Index{sizeof(T)});
    matrix.rows_ = matrix.room_ = rows;
    matrix.cols_ = cols;
    return matrix;
  }

  // See BorrowBuffer.
  static BasicMatrix Borrow(const T* values, Index rows, Index cols) {
    BasicMatrix matrix;
    matrix.buffer_ = BorrowBuffer(values);
    matrix.rows_ = rows;
    matrix.cols_ = cols;
    return matrix;
  }

  BasicMatrix(const BasicMatrix& other) : BasicMatrix(other.view()) {}
  BasicMatrix(BasicMatrix&& other) noexcept { *this = std::move(other); }
  BasicMatrix& operator=(const BasicMatrix& other) {
    *this = BasicMatrix(other);
    return *this;
  }
  BasicMatrix& operator=(BasicMatrix&& other) noexcept {
    buffer_ = std::move(other.buffer_);
    rows_ = std::exchange(other.rows_, 0);
    room_ = std::exchange(other.room_, 0);
    cols_ = std::exchange(other.cols_, 0);
    return *this;
  }
  ~BasicMatrix() = default;

  T* data() { return static_cast<T*>(buffer_.get()); }
  const T* data() const { return static_cast<const T*>(buffer_.get()); }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  bool empty() const { return rows_ == 0 || cols_ == 0; }

  BasicView<T> view() { return {data(), rows_, cols_}; }
  BasicView<const T> view() const { return {data(), rows_, cols_}; }
  operator BasicView<T>() { return view(); }
  operator BasicView<const T>() const { return view(); }

  std::span<T> values() { return {data(), static_cast<std::size_t>(rows_ * cols_)}; }
  std::span<const T> values() const { return {data(), static_cast<std::size_t>(rows_ * cols_)}; }

  T& operator()(Index row, Index col) { return view()(row, col); }
  const T& operator()(Index row, Index col) const { return view()(row, col); }
  std::span<T> row(Index i) { return view().row(i); }
  std::span<const T> row(Index i) const { return view().row(i); }
  BasicView<T> Rows(Index begin, Index end) { return view().Rows(begin, end); }
  BasicView<const T> Rows(Index begin, Index end) const { return view().Rows(begin, end); }
  BasicView<T> Cols(Index begin, Index end) { return view().Cols(begin, end); }
  BasicView<const T> Cols(Index begin, Index end) const { return view().Cols(begin, end); }

  // Forgets the rows from `rows` on, without moving the others.
  void Truncate(Index rows) { rows_ = std::min(rows_, rows); }

  // Whole rows. `room` is how many to allocate when it must grow; memory that is never written costs nothing.
  void Append(std::span<const T> more, Index cols, Index room) {
    const Index rows = rows_ + std::ssize(more) / cols;
    if (rows > room_) {
      BasicMatrix larger = Uninitialised(rows <= room ? room : 2 * rows, cols);
      std::ranges::copy(values(), larger.data());
      larger.Truncate(rows_);
      *this = std::move(larger);
    }
    std::ranges::copy(more, data() + rows_ * cols);
    rows_ = rows;
  }

  bool operator==(const BasicMatrix& other) const {
    return rows_ == other.rows_ && cols_ == other.cols_ && std::ranges::equal(values(), other.values());
  }

 private:
  Buffer buffer_;
  Index rows_ = 0;
  Index room_ = 0;
  Index cols_ = 0;
};

using Matrix = BasicMatrix<float>;
using MatrixView = BasicView<const float>;
using MutableView = BasicView<float>;

// A vector as a matrix of one row.
inline MatrixView AsRow(std::span<const float> values) { return {values.data(), 1, std::ssize(values)}; }

}  // namespace fewsight
