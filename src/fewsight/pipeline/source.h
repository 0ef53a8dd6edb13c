// INPUT, and how it is cut into rows.
#pragma once

#include <functional>

#include "fewsight/dataset/collection.h"
#include "fewsight/features/region_finder.h"

namespace fewsight {

struct Source {
  Path path;
  RegionSpec regions;                // A row for each crop.
  TableSource groups;                // id,group: rows that share one answer.
  std::optional<double> frame_rate;  // A row for this many frames a second, instead of each shot.
  CacheOptions cache;
  std::shared_ptr<Cache> open_cache;  // One that the caller has open, in the place of those options.
  std::function<Collection()> held;   // Gives items that are in memory. `path` then only names them.
  // If those are rows that describe the images at `path`: how. A model that is learnt from them takes images
  // too.
  std::optional<FeatureOptions> described;
  // The output folder, if it is known before the job runs. The answers that are stored there count.
  Path out;
  std::set<std::string> given;  // Options that count as given even at their defaults; see Continue.
  bool reopened =
      false;  // By review or export: all that `out` remembers counts, and no unknown id stops them.
  bool fingerprinted = true;  // Where no answers will be kept, the pictures need not be told apart.
  bool partial = false;  // A part of a larger job: its report has no pictures, and it may all be unreadable.

  Collection Open(Progress& progress) const { return held ? held() : OpenCollection(path, progress); }
};

// The declarations that jobs share.
void VisitOptions(Source& source, OptionVisitor& visitor);
Option& VisitLabels(std::vector<TableSource>& labels, OptionVisitor& visitor);
void VisitSeed(std::uint64_t& seed, OptionVisitor& visitor);

template <class Field>
Option& VisitMinConfidence(Field& field, OptionVisitor& visitor) {
  return visitor.Number("min-confidence", "P", field, {0, 1},
                        "Give no label where the confidence is below this");
}

inline constexpr NumberRange kCount = {.min = 1};

}  // namespace fewsight
