// Gives libFuzzer's bytes to the readers of the file that FEWSIGHT_FUZZ_FILE names. Any outcome but a result
// or an input error is a finding.
#include <sys/resource.h>

#include <fstream>

#include "fewsight/base/os/environment.h"
#include "fewsight/base/parallel.h"
#include "fewsight/dataset/boxes.h"
#include "fewsight/dataset/edits.h"
#include "fewsight/dataset/results.h"
#include "fewsight/dataset/signs_table.h"
#include "fewsight/dataset/tags.h"
#include "fewsight/formats/json.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/jobs/apply.h"
#include "fewsight/pipeline/regions.h"

namespace fewsight {
namespace {

void Write(const Path& path, std::string_view bytes) { std::ofstream(path, std::ios::binary) << bytes; }

void ReadAsInputAndLabels(const Path& path, Progress& progress) {
  ReasonForFailure([&] {
    const Collection collection = OpenCollection(path, progress);
    if (collection.has_images()) collection.images.Decode(collection.size() - 1, {});
  });
  FingerprintOfFile(path);
  const std::vector<std::string> ids = {"a.jpg", "day/b.jpg", "2"};
  const IdIndex index(ids, "photos");
  ReasonForFailure([&] {
    for (const Statement& label : ReadLabels(path, index, ids, progress, EmptyLabels::kAll))
      index.Find(label.id, label.place);
  });
  if (path.extension() != ".csv") return;
  ReasonForFailure([&] { FormatAnswers(ReadAnswers(path)); });
  ReasonForFailure([&] {
    const Table table = ReadTable(InputFile(path), {kIdColumn, kLabelColumn});
    FormatStatements(FindEdits(table, ModelKind::kDetector, progress).statements);
  });
  ReasonForFailure([&] { ReadTags(path, {}, index, progress); });
  ReasonForFailure([&] { ReadTags(path, path, index, progress); });
  ReasonForFailure([&] { ReadSigns(path, 3, {}, progress); });
}

// As JSON, XML, a table, and YOLO's text and names.
void ReadAsBoxes(const Path& folder, std::string_view bytes) {
  std::filesystem::create_directories(folder / "labels");
  const bool yaml = bytes.find("names") != std::string_view::npos;
  Write(folder / "data.yaml", yaml ? bytes : "names: [a]");
  Write(folder / "labels/a.txt", yaml ? "0 .5 .5 .1 .1" : bytes);
  const Path file = folder / (bytes.starts_with('{') ? "a.json" : bytes.starts_with('<') ? "a.xml" : "a.csv");
  Write(file, bytes);
  for (const Path& path : {file, folder}) {
    ReasonForFailure([&] {
      for (const Annotation& annotation : ReadBoxes(path).annotations)
        PlaceOnImage(annotation, {{64, 48}, false, 6});
    });
  }
}

// A zip's checksums would stop most changes. So other bytes are a manifest, which names the fixture whose
// arrays it gets.
void ApplyAsModel(std::string_view bytes, Progress& progress) {
  std::string packed(bytes);
  if (!bytes.starts_with("PK")) {
    const nlohmann::json manifest = ParseJson(bytes, "manifest");
    if (!manifest.contains("fixture") || !manifest["fixture"].is_string() ||
        manifest["fixture"].get<std::string>().find_first_of(std::string("/\0", 2)) != std::string::npos)
      return;
    packed = EncodeModelFile(
        {manifest, ReadModelFile(InputFile(Path(MODELS) / manifest["fixture"].get<std::string>())).arrays});
  }
  const auto model = std::make_shared<const Model>(LoadModel(InputFile("model", packed)));
  Apply({.loaded = model,
         .input = {.path = Path(MODELS) / (model->input.pipeline ? "scene.png" : "rows.csv"),
                   .cache = {.enabled = false},
                   .partial = true}},
        progress);
}

}  // namespace
}  // namespace fewsight

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace fewsight;
  constexpr rlimit kMemory = {200 << 20, 200 << 20};
  setrlimit(RLIMIT_RSS, &kMemory);
  const Path path = Variable("FEWSIGHT_FUZZ_FILE").value();
  const std::string_view bytes(data, size);
  Progress progress;
  if (path.filename() == "annotations") {
    ReadAsBoxes(path, bytes);
  } else if (path.filename() == "model") {
    WithThreads(1, [&] { ReasonForFailure([&] { ApplyAsModel(bytes, progress); }); });
  } else if (!StartsAnImage(bytes.substr(0, 16))) {  // Those are for libvips, which has fuzzers of its own.
    Write(path, bytes);
    ReadAsInputAndLabels(path, progress);
  }
  return 0;
}
