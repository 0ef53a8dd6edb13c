#include "fewsight/formats/array_file.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>

#include "fewsight/base/error.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"

namespace fewsight {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::pair<char, std::string_view> kIdxTypes[] = {{0x08, ">u1"}, {0x09, ">i1"}, {0x0B, ">i2"},
                                                           {0x0C, ">i4"}, {0x0D, ">f4"}, {0x0E, ">f8"}};

// The NumPy name of the type of an IDX file, or nothing if `head` does not start one.
std::string_view IdxType(std::string_view head) {
  if (head.size() < 4 || head[0] != 0 || head[1] != 0 || head[3] < 1 || head[3] > 4) return {};
  const auto* const type =
      std::ranges::find(kIdxTypes, head[2], [](const auto& entry) { return entry.first; });
  return type == std::end(kIdxTypes) ? std::string_view() : type->second;
}

// What follows `key` and its colon in a .npy header, which is a Python dictionary.
std::string_view After(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  return colon == std::string_view::npos ? std::string_view() : Trim(header.substr(colon + 1));
}

template <class Stored, class T>
void Convert(const char* bytes, std::span<T> out) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    Stored value;
    std::memcpy(&value, bytes + i * sizeof(Stored), sizeof(Stored));
    out[i] = static_cast<T>(value);
  }
}

// Nothing if the type is not a number that we read.
template <class T>
auto Converter(char kind, Index bytes) -> void (*)(const char*, std::span<T>) {
  const bool is_signed = kind == 'i';
  if (kind == 'f') {
    if (bytes == 2) return Convert<_Float16, T>;
    if (bytes == 4) return Convert<float, T>;
    if (bytes == 8) return Convert<double, T>;
  } else if (is_signed || kind == 'u' || kind == 'b') {
    if (bytes == 1) return is_signed ? Convert<std::int8_t, T> : Convert<std::uint8_t, T>;
    if (bytes == 2) return is_signed ? Convert<std::int16_t, T> : Convert<std::uint16_t, T>;
    if (bytes == 4) return is_signed ? Convert<std::int32_t, T> : Convert<std::uint32_t, T>;
    if (bytes == 8) return is_signed ? Convert<std::int64_t, T> : Convert<std::uint64_t, T>;
  }
  return nullptr;
}

void SwapBytes(std::span<char> bytes, Index size) {
  for (auto value = bytes.begin(); value < bytes.end(); value += size) std::reverse(value, value + size);
}

std::string Utf32ToUtf8(std::string_view bytes) {
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); i += 4) {
    utf8proc_int32_t point = 0;
    std::memcpy(&point, &bytes[i], 4);
    utf8proc_uint8_t encoded[4];
    text.append(reinterpret_cast<const char*>(encoded), utf8proc_encode_char(point, encoded));
  }
  return text;
}

}  // namespace

bool ArrayFile::Recognises(const InputFile& file) {
  const std::string head = file.Head(6);
  return head == kNpyMagic || !IdxType(head).empty();
}

ArrayFile::ArrayFile(InputFile file, bool may_be_empty) : file_(std::move(file)) {
  if (!Recognises(file_)) {
    throw InputError("{}: is not a .npy or IDX array; it starts with {}. Write it with numpy.save.", name(),
                     Quote(file_.Head(24)));
  }
  Interpret(file_.Head(6) == kNpyMagic ? ParseNpyHeader() : ParseIdxHeader(), may_be_empty);
}

ArrayFile::ArrayFile(InputFile values, const std::string& type, std::vector<Index> shape)
    : file_(std::move(values)), shape_(std::move(shape)) {
  Interpret(type, /*may_be_empty=*/false);
}

void ArrayFile::Interpret(const std::string& type, bool may_be_empty) {
  if (type.size() >= 3) {
    big_endian_ = type[0] == '>';
    kind_ = type[1];
    value_bytes_ = ParseCount(type.substr(2)).value_or(0) * (kind_ == 'U' ? 4 : 1);
  }
  const bool text = (kind_ == 'U' || kind_ == 'S') && value_bytes_ > 0;
  if (!text && Converter<float>(kind_, value_bytes_) == nullptr) {
    throw InputError(
        "{}: holds values of type {}. Save plain numbers or strings, with astype(float) or astype(str).",
        name(), Quote(type));
  }
  if (!may_be_empty && std::ranges::count(shape_, 0) > 0)
    throw InputError("{}: is empty; its shape is {}.", name(), ShapeText());
  const double needed =
      std::accumulate(shape_.begin(), shape_.end(), static_cast<double>(value_bytes_), std::multiplies());
  if (needed > static_cast<double>(file_.size() - offset_)) {
    throw InputError(
        "{}: is cut short: the shape {} needs {:.0f} bytes, and it has {}. Copy or download it again.",
        name(), ShapeText(), needed, file_.size() - offset_);
  }
  if (column_major_) MakeRowMajor();
}

std::string ArrayFile::ParseNpyHeader() {
  char start[12];
  file_.Read(0, start);
  const Index length_bytes = start[6] == 1 ? 2 : 4;  // By the major version.
  std::uint32_t length = 0;
  std::memcpy(&length, start + 8, length_bytes);
  offset_ = 8 + length_bytes + length;

  constexpr Index kLongestHeader = 1 << 16;
  const std::string header = file_.Head(std::min(offset_, kLongestHeader));
  const std::string_view type = After(header, "descr");
  std::string_view shape = After(header, "shape");
  const auto damaged = [&] {
    return InputError("{}: its .npy header is damaged. Save the array again.", name());
  };
  if (type.empty() || !shape.starts_with('(') || shape.find(')') == std::string_view::npos) throw damaged();
  for (shape = shape.substr(1, shape.find(')') - 1); !Trim(shape).empty();) {
    const std::string_view axis = shape.substr(0, shape.find(','));
    const std::optional<Index> size = ParseCount(Trim(axis));
    if (!size) throw damaged();
    shape_.push_back(*size);
    shape.remove_prefix(std::min(shape.size(), axis.size() + 1));
  }
  column_major_ = After(header, "fortran_order").starts_with("True");
  if (type[0] == '[') return "record";
  return std::string(type.substr(1, type.find(type[0], 1) - 1));
}

std::string ArrayFile::ParseIdxHeader() {
  const std::string head = file_.Head(4);
  std::vector<std::uint32_t> sizes(head[3]);
  const std::span bytes(reinterpret_cast<char*>(sizes.data()), 4 * sizes.size());
  file_.Read(4, bytes);
  SwapBytes(bytes, 4);
  shape_.assign(sizes.begin(), sizes.end());
  offset_ = 4 + std::ssize(bytes);
  return std::string(IdxType(head));
}

void ArrayFile::MakeRowMajor() {
  if (shape_.size() < 2) return;
  const std::string stored = file_.All();
  std::string sorted(count() * value_bytes_, '\0');
  const Index columns = count() / shape_[0];
  std::vector<Index> stored_column(columns);
  for (Index column = 0; column < columns; ++column) {
    for (Index axis = std::ssize(shape_) - 1, rest = column; axis > 0; rest /= shape_[axis--]) {
      stored_column[column] = stored_column[column] * shape_[axis] + rest % shape_[axis];
    }
  }
  ParallelFor(shape_[0], 64, [&](Index begin, Index end) {
    for (Index column = 0; column < columns; ++column) {
      for (Index row = begin; row < end; ++row) {
        std::memcpy(&sorted[(row * columns + column) * value_bytes_],
                    &stored[offset_ + (stored_column[column] * shape_[0] + row) * value_bytes_],
                    value_bytes_);
      }
    }
  });
  file_ = InputFile(name(), sorted);
  offset_ = 0;
}

Index ArrayFile::count() const {
  return std::accumulate(shape_.begin(), shape_.end(), Index{1}, std::multiplies());
}

std::string ArrayFile::ShapeText() const { return fmt::format("({})", fmt::join(shape_, ", ")); }

template <class T>
void ArrayFile::ReadAs(Index first, std::span<T> out) const {
  const auto convert = Converter<T>(kind_, value_bytes_);
  if (convert == nullptr) throw InputError("{}: holds text, where numbers are needed.", name());
  const Index offset = offset_ + first * value_bytes_;
  if (kind_ == 'f' && value_bytes_ == sizeof(T) && !big_endian_) {
    return file_.Read(offset, {reinterpret_cast<char*>(out.data()), out.size_bytes()});
  }
  std::vector<char> bytes(out.size() * value_bytes_);
  file_.Read(offset, bytes);
  if (big_endian_ && value_bytes_ > 1) SwapBytes(bytes, value_bytes_);
  convert(bytes.data(), out);
}

void ArrayFile::Read(Index first, std::span<float> out) const { ReadAs(first, out); }

std::string ArrayFile::StoredRow(Index row) const {
  std::string bytes(count() / shape_[0] * value_bytes_, '\0');
  file_.Read(offset_ + row * std::ssize(bytes), bytes);
  return bytes;
}

Matrix ArrayFile::ReadMatrix() const {
  RequireMemory(4.0 * static_cast<double>(count()), name());
  const Index rows = shape_.empty() ? 1 : shape_[0];
  Matrix matrix = Matrix::Uninitialised(rows, rows > 0 ? count() / rows : shape_.back());
  ParallelFor(count(), 1 << 19,
              [&](Index begin, Index end) { Read(begin, matrix.values().subspan(begin, end - begin)); });
  return matrix;
}

std::vector<std::string> ArrayFile::ReadStrings() const {
  std::vector<std::string> strings(count());
  if (kind_ == 'U' || kind_ == 'S') {
    std::string bytes(count() * value_bytes_, '\0');
    file_.Read(offset_, bytes);
    if (kind_ == 'U' && big_endian_) SwapBytes(bytes, 4);
    for (Index i = 0; i < count(); ++i) {
      std::string text = bytes.substr(i * value_bytes_, value_bytes_);
      if (kind_ == 'U') text = Utf32ToUtf8(text);
      strings[i] = Trim(EscapeBytes(text.substr(0, text.find('\0'))));
    }
    return strings;
  }
  std::vector<long double> numbers(count());  // Holds every 64-bit integer.
  ReadAs(0, std::span(numbers));
  std::ranges::transform(numbers, strings.begin(), [&](long double number) {
    if (std::isnan(number)) return std::string();
    if (kind_ == 'b') return std::string(number != 0 ? "True" : "False");
    if (kind_ == 'i') return fmt::to_string(static_cast<std::int64_t>(number));
    if (kind_ == 'u') return fmt::to_string(static_cast<std::uint64_t>(number));
    return value_bytes_ == 8 ? fmt::to_string(static_cast<double>(number))
                             : fmt::to_string(static_cast<float>(number));
  });
  return strings;
}

std::string NpyHeader(const Matrix& matrix, std::string_view type) {
  constexpr Index kPrefix = 10;
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}), }}", type,
                                 matrix.rows(), matrix.cols());
  text.resize(RoundUp(kPrefix + std::ssize(text) + 1, 64) - kPrefix - 1, ' ');
  text += '\n';
  return fmt::format("{}\1{}{}{}{}", kNpyMagic, '\0', static_cast<char>(text.size()), '\0', text);
}

std::string_view NpyValues(const Matrix& matrix) {
  return {reinterpret_cast<const char*>(matrix.data()), matrix.values().size_bytes()};
}

}  // namespace fewsight
