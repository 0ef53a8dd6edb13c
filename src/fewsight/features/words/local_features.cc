#include "fewsight/features/words/local_features.h"

#include <cstring>

namespace fewsight {
namespace {

// Both directions go through Transfer, so that they cannot differ.
struct Writer {
  std::string bytes;

  void Raw(const void* data, std::size_t size) { bytes.append(static_cast<const char*>(data), size); }
  template <class T>
  void Size(const std::vector<T>& values) {
    const std::size_t size = values.size();
    Raw(&size, sizeof size);
  }
};

struct Reader {
  std::string_view bytes;
  bool cut = false;

  void Raw(void* data, std::size_t size) {
    cut |= size > bytes.size();
    if (cut || size == 0) return;
    std::memcpy(data, bytes.data(), size);
    bytes.remove_prefix(size);
  }
  template <class T>
  void Size(std::vector<T>& values) {
    std::size_t size = 0;
    Raw(&size, sizeof size);
    cut |= size > bytes.size();
    values.resize(cut ? 0 : size);
  }
};

template <class Stream, class Readings>
void Transfer(Stream& stream, Readings& readings) {
  const auto values = [&](auto& vector) {
    stream.Size(vector);
    stream.Raw(vector.data(), vector.size() * sizeof(vector[0]));
  };
  stream.Size(readings);
  for (auto& reading : readings) {
    stream.Raw(&reading.where, sizeof reading.where);
    values(reading.row);
    stream.Size(reading.kinds);
    for (auto& kind : reading.kinds) {
      stream.Raw(&kind.width, sizeof kind.width);
      values(kind.values);
      values(kind.spots);
    }
    stream.Size(reading.words);
    for (auto& words : reading.words) values(words);
  }
}

}  // namespace

std::string PackReadings(const std::vector<Reading>& readings) {
  Writer writer;
  Transfer(writer, readings);
  return std::move(writer.bytes);
}

std::optional<std::vector<Reading>> UnpackReadings(std::string_view bytes) {
  Reader reader{bytes};
  std::vector<Reading> readings;
  Transfer(reader, readings);
  return reader.cut ? std::nullopt : std::optional(std::move(readings));
}

}  // namespace fewsight
