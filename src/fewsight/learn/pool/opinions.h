// Six opinions on the class of every node. Each is best on some kind of data, so clues to the kind come with them.
#pragma once

#include <array>

#include "fewsight/learn/pool/pool.h"

namespace fewsight {

enum Opinion {
  kEvenRegions,     // Regions grown on the graph from the labels, leaning to equal sizes.
  kFreeRegions,     // The same without that lean.
  kBlobs,           // Gaussian classes, fitted to those regions.
  kSmoothedBlobs,   // Blobs and regions together, smoothed over the graph.
  kKernel,          // Kernel ridge regression on the labels alone.
  kSmoothedKernel,  // The same on points that were smoothed over the graph.
  kOpinionCount,
};

// Each is about 0 for a typical collection, and bounded.
enum Clue {
  kConstant,
  kLabelsPerClass,
  kNodesPerClass,
  kClassCount,
  kRegionCut,       // How much of the graph lies on the borders between regions.
  kBlobCut,         // How much more lies on those between blobs.
  kUnevenRegions,   // How much the sizes of the free regions differ.
  kUnevenLabels,
  kSmoothingHelps,  // By leaving labels out in turn.
  kLeftOutErrors,   // Of the kernel opinions, likewise.
  kDisagreement,    // Between the kernel and the blobs.
  kClueCount,
};

struct Opinions {
  std::array<Matrix, kOpinionCount> scores;  // nodes x classes. Rows are centred, and about 1 long.
  std::array<float, kClueCount> clues{};
  std::vector<float> nearest_label;  // For each node, the cosine to the most similar labelled one.
};

// `examples` are nodes, with at least one in every class.
Opinions GatherOpinions(const Pool& pool, const Examples& examples, Progress& progress);

}  // namespace fewsight
