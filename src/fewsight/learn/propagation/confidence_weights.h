// Written by bench/fit_confidence.py. docs/methods.md says what the weights were fitted on.
#pragma once

#include "fewsight/learn/propagation/ensemble_vote.h"

namespace fewsight {

// clang-format off
inline constexpr float kConfidenceWeights[kConfidenceFeatures][kDifficultyFeatures] = {
    { 3.08F,  0.08F,  0.48F, -0.18F, -0.10F, -0.19F},
    {-1.09F,  0.06F,  0.33F, -0.17F, -0.00F, -0.13F},
    { 0.42F,  0.11F,  0.33F,  0.19F, -0.32F, -0.00F},
    { 0.25F, -0.03F,  0.25F,  0.05F, -0.04F, -0.06F},
    { 0.53F, -0.01F,  0.55F, -0.33F,  0.09F, -0.20F},
    { 1.46F,  0.03F, -0.16F, -0.15F, -0.09F, -0.20F},
    {-1.71F,  0.03F,  0.27F, -0.12F,  0.16F, -0.01F},
};
// clang-format on

}  // namespace fewsight
