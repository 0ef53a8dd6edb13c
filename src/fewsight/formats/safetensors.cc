#include "fewsight/formats/safetensors.h"

#include <nlohmann/json.hpp>

namespace fewsight {

std::vector<NamedTensor> ReadSafetensors(const Path& path) {
  const InputFile file(path);
  std::int64_t length = 0;
  file.Read(0, {reinterpret_cast<char*>(&length), sizeof length});
  const auto header = nlohmann::json::parse(file.Head(8 + length).substr(8));
  std::vector<NamedTensor> tensors;
  for (const auto& [name, entry] : header.items()) {
    if (entry.value("dtype", "") != "F32") continue;
    const Index begin = entry.at("data_offsets").at(0);
    const Index bytes = entry["data_offsets"].at(1).get<Index>() - begin;
    NamedTensor& tensor = tensors.emplace_back(name, entry.at("shape"), std::vector<float>(bytes / 4));
    file.Read(8 + length + begin, std::span(reinterpret_cast<char*>(tensor.values.data()), bytes));
  }
  return tensors;
}

}  // namespace fewsight
