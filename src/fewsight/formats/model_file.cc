#include "fewsight/formats/model_file.h"

#include <zip.h>

#include <cmath>
#include <deque>
#include <memory>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/array_file.h"
#include "fewsight/formats/json.h"

namespace fewsight {
namespace {

constexpr const char* kManifest = "manifest.json";

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

Error Damaged(const InputFile& source, std::string_view what) {
  return InputError("{}: the model is cut or damaged ({}). Copy it again, or learn it again.", source.name(),
                    what);
}

std::string ReadEntry(zip_t* archive, const zip_stat_t& entry, const InputFile& source) {
  constexpr std::uint64_t kBestRatio = 1032;  // Of deflate.
  if (entry.size / kBestRatio > static_cast<std::uint64_t>(source.size()))
    throw Damaged(source, "an entry claims a false size");
  RequireMemory(3.0 * static_cast<double>(entry.size), source.name() + ", unpacked,");
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive, entry.index, 0),
                                                               zip_fclose);
  std::string bytes(entry.size, '\0');
  char beyond = 0;  // libzip compares the checksum when a read meets the end.
  if (!file || zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
      zip_fread(file.get(), &beyond, 1) != 0) {
    throw Damaged(source, Quote(entry.name) + " does not unpack");
  }
  return bytes;
}

nlohmann::json ReadManifest(zip_t* archive, const InputFile& source) {
  zip_stat_t entry;
  nlohmann::json manifest;
  if (zip_stat(archive, kManifest, 0, &entry) == 0) {
    manifest = ParseJson(ReadEntry(archive, entry, source), source.name());
  }
  if (!manifest.is_object() || !manifest["format"].is_number_integer()) {
    throw InputError(
        "{}: is a zip file, but has no fewsight manifest. Give the model.fewsight that a job wrote.",
        source.name());
  }
  if (manifest["format"] > kModelFormat) {
    throw InputError(
        "{}: has model format {}, from a newer fewsight; this one reads up to format {}. Upgrade fewsight.",
        source.name(), manifest["format"].dump(), kModelFormat);
  }
  return manifest;
}

// Large arrays of small whole numbers, such as a vocabulary, take a byte a value.
std::string EncodeArray(const Matrix& array) {
  const std::span values = array.values();
  const auto is_byte = [](float value) {
    return std::abs(value) < 128 && value == static_cast<float>(static_cast<int>(value));
  };
  if (values.size() < 100'000 || !std::ranges::all_of(values, is_byte))
    return NpyHeader(array).append(NpyValues(array));
  std::string bytes = NpyHeader(array, "|i1");
  bytes.resize(bytes.size() + values.size());
  std::ranges::transform(values, bytes.end() - std::ssize(values),
                         [](float value) { return static_cast<std::int8_t>(value); });
  return bytes;
}

}  // namespace

std::string EncodeModelFile(const ModelFile& model) {
  nlohmann::json manifest = model.manifest;
  manifest.emplace("format", 1);
  std::deque<std::pair<std::string, std::string>> entries = {{kManifest, manifest.dump(1) + "\n"}};
  for (const auto& [name, array] : model.arrays.by_name)
    entries.emplace_back(name + ".npy", EncodeArray(array));

  const std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> memory(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  zip_source_keep(memory.get());  // The archive takes one reference.
  zip_t* const archive = zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr);
  std::tm day{.tm_hour = 12, .tm_mday = 1, .tm_year = 100, .tm_isdst = -1};  // A zip holds local time.
  const std::time_t fixed_time = std::mktime(&day);
  for (const auto& [name, bytes] : entries) {
    const zip_int64_t index =
        zip_file_add(archive, name.c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
    zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
    zip_file_set_mtime(archive, index, fixed_time, 0);
  }
  const bool whole = zip_get_num_entries(archive, 0) == std::ssize(entries);
  zip_stat_t packed;
  if (zip_close(archive) != 0 || !whole || zip_source_stat(memory.get(), &packed) != 0 ||
      zip_source_open(memory.get()) != 0) {
    throw SystemError("The model could not be packed.");
  }
  std::string bytes(packed.size, '\0');
  zip_source_read(memory.get(), bytes.data(), bytes.size());
  zip_source_close(memory.get());
  return bytes;
}

int LoadCount(const nlohmann::json& saved) {
  if (!saved.is_number_integer() || saved < 0 || saved > std::numeric_limits<int>::max())
    throw InputError("{} is not a count", Quote(saved.dump()));
  return saved;
}

Path ModelPath(const Path& path) {
  return std::filesystem::is_directory(path) ? path / "model.fewsight" : path;
}

ModelFile ReadModelFile(const InputFile& source) {
  const std::string head = source.Head(40);
  if (!head.starts_with("PK")) {
    throw InputError("{}: is not a fewsight model; it {}. Give the model.fewsight that a job wrote.",
                     source.name(), head.empty() ? "is empty" : "starts with " + Quote(head));
  }
  const std::string bytes = source.All();
  zip_source_t* const memory = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  const Archive archive(zip_open_from_source(memory, ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) {
    zip_source_free(memory);
    throw Damaged(source, "its zip directory is missing");
  }

  ModelFile model{.manifest = ReadManifest(archive.get(), source)};
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    zip_stat_t entry;
    if (zip_stat_index(archive.get(), i, 0, &entry) != 0) throw Damaged(source, "an entry cannot be found");
    const std::string_view name = entry.name;
    if (!name.ends_with(".npy")) continue;
    Matrix array = ArrayFile(InputFile(fmt::format("{}, {}", source.name(), name),
                                       ReadEntry(archive.get(), entry, source)),
                             /*may_be_empty=*/true)
                       .ReadMatrix();
    if (!std::ranges::all_of(array.values(), [](float value) { return std::isfinite(value); })) {
      throw Damaged(source, Quote(name) + " holds NaN or infinity");
    }
    model.arrays.by_name.emplace(name.substr(0, name.size() - 4), std::move(array));
  }
  return model;
}

}  // namespace fewsight
