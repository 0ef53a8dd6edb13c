// Curvature along edges, and its self-similarity (Eigenstetter and Ommer, 2012).
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fewsight/features/extractor.h"

namespace fewsight {

inline constexpr Index kBendBins = 10;
inline constexpr Index kCurvatureBins = kBendBins + 18;  // How sharp a bend is, then where its centre lies.
inline constexpr int kCurvatureCell = 8;

struct Bend {
  int x = 0;
  int y = 0;
  float curvature = 0;  // 1 / the radius in pixels.
  float inward = 0;     // The angle towards the centre, from 0 to 2 pi.
  float strength = 0;   // Of the edge, from 0 to 1.
};

// At each point of each chain of Canny's edges, by the distances from chords of 16 points.
std::vector<Bend> MeasureBends(BasicView<const std::uint8_t> grey);

// cells x kCurvatureBins, row by row: the edges' strength in each bin, for each pixel of a cell's side.
Matrix CurvatureCells(BasicView<const std::uint8_t> grey);

// The histogram intersection of each pair of cells (0 and 1, 0 and 2, ...), scaled to length 1.
void SelfSimilarity(MatrixView cells, std::span<float> out);

// The cells of a 64 x 64 picture at length 1, then their self-similarity.
std::unique_ptr<Extractor> MakeCurvature();

}  // namespace fewsight
