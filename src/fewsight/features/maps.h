// Vector kernels that turn a plane of pixels into maps: a few responses at each pixel.
#pragma once

#include <span>

#include "fewsight/math/matrix.h"

namespace fewsight {

// Gaussian, with the border repeated.
void Blur(MatrixView plane, float sigma, MutableView out);

// Central differences, with the border repeated. Each output has a value for each pixel.
void Gradients(MatrixView plane, std::span<float> dx, std::span<float> dy, std::span<float> length);

// Replaces `dx` by the direction of each gradient, from 0 to pi.
void ToUnsignedAngles(std::span<float> dx, std::span<const float> dy);

inline constexpr Index kDirections = 12;
inline constexpr Index kDirectionsStride = 16;

// For each pixel, how much of its gradient points each of kDirections ways. `out` is pixels x
// kDirectionsStride; the columns to spare are 0.
void DirectionMaps(std::span<const float> dx, std::span<const float> dy, std::span<const float> length,
                   float* out);

// Each row of `out` is max(r - threshold, 0) followed by max(-r - threshold, 0), for a row r of `responses`.
void RectifyBothSigns(MatrixView responses, float threshold, MutableView out);

// Each row loses its mean, and is divided by the root of its variance plus `contrast`.
void NormaliseContrast(MutableView rows, float contrast);

}  // namespace fewsight
