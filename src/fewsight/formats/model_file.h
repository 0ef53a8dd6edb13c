// model.fewsight: a zip of manifest.json and .npy arrays. docs/formats.md describes it.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "fewsight/formats/file.h"
#include "fewsight/formats/model_arrays.h"

namespace fewsight {

// The newest that can be read. A manifest is written as format 1, which every release reads, unless it names
// its own.
inline constexpr int kModelFormat = 2;

struct ModelFile {
  nlohmann::json manifest;
  ModelArrays arrays;
};

// The same model gives the same bytes.
std::string EncodeModelFile(const ModelFile& model);

// An output folder stands for its model.fewsight; any other path for itself.
Path ModelPath(const Path& path);

// Refuses other files, damaged ones and newer formats, saying what it found.
ModelFile ReadModelFile(const InputFile& source);

// A count in a manifest. Converting any other number to an integer would be undefined.
int LoadCount(const nlohmann::json& saved);

}  // namespace fewsight
