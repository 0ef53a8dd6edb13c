// Regions that no file gives: faces, or the tiles of a grid.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fewsight/base/kinds.h"
#include "fewsight/features/collection_extractor.h"
#include "fewsight/formats/table_source.h"

namespace fewsight {

enum class RegionKind { kWhole, kGrid, kFaces, kFile };
inline constexpr std::string_view kFoundRegionNames[] = {"", "grid", "faces"};

// What --regions says.
struct RegionSpec {
  RegionSpec(RegionKind found = RegionKind::kWhole) : kind(found) {}
  // "faces", "grid", or BOXES.
  template <std::convertible_to<TableSource> From>
  RegionSpec(const From& given) : boxes(given) {
    kind = FindNamed<RegionKind>(kFoundRegionNames, boxes.name()).value_or(RegionKind::kFile);
  }

  bool empty() const { return kind == RegionKind::kWhole; }

  RegionKind kind;
  TableSource boxes;  // For kFile.
};

struct PlacedBoxes {
  std::vector<std::vector<Region>> regions;  // For each item.
  std::map<Index, std::string> unsearched;   // Items that must not pass for empty ones, with the reason.
};

// Tiles or faces, of the first `count` images.
PlacedBoxes FindRegions(RegionKind kind, const ImageSet& images, Index count, Cache& cache,
                        Progress& progress);

}  // namespace fewsight
