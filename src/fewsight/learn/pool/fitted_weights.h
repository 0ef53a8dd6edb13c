// Written by bench/fit_weights.py. A column for each clue. docs/methods.md says what they were fitted on.
#pragma once

#include "fewsight/learn/pool/propagate.h"

namespace fewsight {

// clang-format off
inline constexpr float kOpinionLogWeights[kOpinionCount][kClueCount] = {
    { 0.08F, -0.45F,  0.58F,  0.64F, -1.55F,  0.48F, -1.56F,  0.24F,  0.04F,  0.34F, -0.40F},
    {-0.50F, -0.70F,  0.05F,  0.54F, -0.46F,  0.54F,  1.03F, -0.19F,  0.15F, -0.42F, -0.05F},
    { 0.56F, -0.28F, -0.44F,  0.40F,  0.85F, -0.61F,  0.24F,  0.40F,  0.33F,  0.22F, -0.27F},
    {-0.52F, -0.57F, -0.12F, -0.13F,  0.24F, -0.35F,  0.34F, -0.39F,  0.20F, -0.39F, -0.25F},
    { 0.41F,  1.09F, -0.45F, -0.03F,  0.77F,  0.07F,  0.21F, -0.02F, -0.33F,  0.01F, -0.67F},
    {-0.02F,  0.90F,  0.38F, -1.42F,  0.15F, -0.14F, -0.26F, -0.05F, -0.39F,  0.25F,  1.64F},
};

inline constexpr float kConfidenceSlopes[kEvidenceCount][kClueCount] = {
    { 1.59F,  0.22F,  0.02F,  0.60F, -0.42F,  0.05F,  0.05F,  0.17F,  0.04F, -0.13F, -0.07F},
    { 0.59F,  0.07F,  0.16F,  0.31F, -0.46F,  0.08F, -0.11F,  0.07F,  0.00F,  0.01F,  0.12F},
    { 1.35F,  0.19F, -0.42F,  0.32F,  0.04F, -0.24F,  0.09F,  0.14F,  0.10F, -0.14F, -0.37F},
    { 0.24F,  0.01F, -0.05F,  0.20F,  0.11F,  0.00F,  0.05F, -0.02F, -0.02F, -0.00F, -0.08F},
    { 0.56F, -0.12F, -0.03F,  0.66F, -0.14F, -0.02F, -0.10F,  0.20F, -0.05F, -0.04F, -0.15F},
    { 1.47F,  0.07F, -0.38F, -0.12F, -0.31F, -0.07F, -0.12F, -0.11F,  0.18F, -0.11F, -0.01F},
};

inline constexpr float kConfidenceOffset[kClueCount] =
    {-2.45F,  0.11F,  0.13F,  0.27F, -0.37F,  0.12F, -0.20F,  0.06F,  0.03F,  0.11F,  0.27F};
// clang-format on

}  // namespace fewsight
