// An ensemble of six classifiers' scores for every node. Each is the best one on some kind of data.
#pragma once

#include <array>

#include "fewsight/learn/examples.h"
#include "fewsight/learn/propagation/graph.h"

namespace fewsight {

enum EnsembleMember {
  kEvenRegions,        // Regions grown on the graph from the labels, leaning to equal sizes.
  kFreeRegions,        // The same without that lean.
  kGaussians,          // Gaussian classes, fitted to those regions.
  kSmoothedGaussians,  // Gaussians and regions together, smoothed over the graph.
  kKernel,             // Kernel ridge regression on the labels alone.
  kSmoothedKernel,     // The same on points that were smoothed over the graph.
  kEnsembleSize,
};

struct EnsembleScores {
  std::array<Matrix, kEnsembleSize> scores;  // nodes x classes. Rows are centred, and about 1 long.
  std::vector<float> nearest_label;          // For each node, the cosine to the most similar labelled one.
};

Matrix SmoothPoints(MatrixView points, const Graph& graph);

// In two steps, so that the large smoothed points can be dropped between them. `examples` are nodes, with at
// least one in every class.
EnsembleScores ScoreByKernels(MatrixView points, MatrixView smoothed, const Examples& examples);
void ScoreByGraphAndGaussians(MatrixView points, const Graph& graph, const Examples& examples,
                              EnsembleScores& ensemble, Progress& progress);

inline constexpr Index kEnsembleSteps = 5;  // By which ScoreByGraphAndGaussians advances its progress.

}  // namespace fewsight
