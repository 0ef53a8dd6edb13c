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

template <class Stream, class ItemFeatures>
void Transfer(Stream& stream, ItemFeatures& locals) {
  const auto values = [&](auto& vector) {
    stream.Size(vector);
    stream.Raw(vector.data(), vector.size() * sizeof(vector[0]));
  };
  stream.Size(locals);
  for (auto& local : locals) {
    stream.Raw(&local.where, sizeof local.where);
    values(local.row);
    stream.Size(local.kinds);
    for (auto& kind : local.kinds) {
      stream.Raw(&kind.width, sizeof kind.width);
      values(kind.values);
      values(kind.spots);
    }
    stream.Size(local.words);
    for (auto& words : local.words) values(words);
  }
}

}  // namespace

std::string PackLocalFeatures(const std::vector<LocalFeatures>& locals) {
  Writer writer;
  Transfer(writer, locals);
  return std::move(writer.bytes);
}

std::optional<std::vector<LocalFeatures>> UnpackLocalFeatures(std::string_view bytes) {
  Reader reader{bytes};
  std::vector<LocalFeatures> locals;
  Transfer(reader, locals);
  return reader.cut ? std::nullopt : std::optional(std::move(locals));
}

}  // namespace fewsight
