#include "fewsight/nn/onnx_file.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

namespace fewsight {
namespace {

constexpr int kMaxDepth = 100;  // As in protobuf's own parser.
constexpr Index kLongestText = 4096;

// The messages of onnx.proto on the way to a tensor's external data, and the fields that lead there.
enum class Message { kModel, kFunction, kGraph, kNode, kAttribute, kSparseTensor, kTensor, kEntry };
struct Route {
  Message from;
  std::uint64_t field;
  Message to;
};
using enum Message;
constexpr Route kRoutes[] = {{kModel, 7, kGraph},
                             {kModel, 25, kFunction},
                             {kFunction, 7, kNode},
                             {kFunction, 11, kAttribute},
                             {kGraph, 1, kNode},
                             {kGraph, 5, kTensor},
                             {kGraph, 15, kSparseTensor},
                             {kNode, 5, kAttribute},
                             {kAttribute, 5, kTensor},
                             {kAttribute, 6, kGraph},
                             {kAttribute, 10, kTensor},
                             {kAttribute, 11, kGraph},
                             {kAttribute, 22, kSparseTensor},
                             {kAttribute, 23, kSparseTensor},
                             {kSparseTensor, 1, kTensor},
                             {kSparseTensor, 2, kTensor},
                             {kTensor, 13, kEntry}};
constexpr std::uint64_t kKeyField = 1;
constexpr std::uint64_t kValueField = 2;

enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

// Reads a range of a file of protocol buffers, and steps over what it is not asked for.
class Fields {
 public:
  Fields(const InputFile& file, Index begin, Index end) : file_(&file), at_(begin), end_(end) {}

  // The number and the content of the next message or string. Nothing at the end, or at damage.
  std::optional<std::pair<std::uint64_t, Fields>> Next() {
    while (const std::optional<std::uint64_t> tag = Varint()) {
      const auto type = static_cast<int>(*tag % 8);
      std::optional<std::uint64_t> length;
      if (type == kVarint && Varint()) length = 0;
      if (type == kFixed64 || type == kFixed32) length = type == kFixed64 ? 8 : 4;
      if (type == kDelimited) length = Varint();
      if (!length || *length > static_cast<std::uint64_t>(end_ - at_)) break;
      const Index begin = at_;
      at_ += static_cast<Index>(*length);
      if (type == kDelimited) return std::pair(*tag / 8, Fields(*file_, begin, at_));
    }
    return std::nullopt;
  }

  std::string Text() const {
    std::string text(std::min(end_ - at_, kLongestText), '\0');
    file_->Read(at_, text);
    return text;
  }

 private:
  std::optional<std::uint64_t> Varint() {
    std::array<char, 10> bytes{};
    const Index count = std::min(std::ssize(bytes), end_ - at_);
    file_->Read(at_, std::span(bytes).first(count));
    std::uint64_t value = 0;
    for (Index i = 0; i < count; ++i) {
      value |= static_cast<std::uint64_t>(bytes[i] & 0x7F) << (7 * i);
      if ((bytes[i] & 0x80) != 0) continue;
      at_ += i + 1;
      return value;
    }
    return std::nullopt;
  }

  const InputFile* file_;
  Index at_;
  Index end_;
};

void FindLocations(Fields fields, Message message, int depth, std::set<std::string>& locations) {
  std::string key;
  std::string value;
  while (const auto field = fields.Next()) {
    const auto& [number, content] = *field;
    if (message == kEntry && number == kKeyField) key = content.Text();
    if (message == kEntry && number == kValueField) value = content.Text();
    for (const Route& route : kRoutes) {
      if (route.from == message && route.field == number && depth < kMaxDepth)
        FindLocations(content, route.to, depth + 1, locations);
    }
  }
  if (key == "location") locations.insert(value);
}

}  // namespace

std::vector<Path> ExternalDataFiles(const Path& onnx) {
  const InputFile file(onnx);
  std::set<std::string> locations;
  FindLocations({file, 0, file.size()}, kModel, 0, locations);
  std::vector<Path> files;
  for (const std::string& location : locations) files.push_back(onnx.parent_path() / location);
  return files;
}

}  // namespace fewsight
