// Six opinions on the class of every node. Each is the best one on some kind of data.
#pragma once

#include <array>

#include "fewsight/learn/examples.h"
#include "fewsight/learn/propagation/graph.h"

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

struct Opinions {
  std::array<Matrix, kOpinionCount> scores;  // nodes x classes. Rows are centred, and about 1 long.
  std::vector<float> nearest_label;          // For each node, the cosine to the most similar labelled one.
};

Matrix SmoothPoints(MatrixView points, const Graph& graph);

// In two steps, so that the large smoothed points can be dropped between them. `examples` are nodes, with at
// least one in every class.
Opinions AskKernels(MatrixView points, MatrixView smoothed, const Examples& examples);
void AskGraphAndBlobs(MatrixView points, const Graph& graph, const Examples& examples, Opinions& opinions,
                      Progress& progress);

inline constexpr Index kOpinionSteps = 5;  // By which AskGraphAndBlobs advances its progress.

}  // namespace fewsight
