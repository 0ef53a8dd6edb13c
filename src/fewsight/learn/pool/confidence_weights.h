// Written by bench/fit_confidence.py. docs/methods.md says what the weights were fitted on.
#pragma once

#include "fewsight/learn/pool/verdicts.h"

namespace fewsight {

// clang-format off
inline constexpr float kConfidenceWeights[kEvidenceCount][kClueCount] = {
    { 3.42F,  0.08F,  0.55F, -0.25F, -0.13F, -0.24F},
    {-0.81F,  0.11F,  0.37F, -0.30F, -0.03F, -0.17F},
    { 0.46F,  0.09F,  0.34F,  0.23F, -0.40F,  0.07F},
    { 0.36F, -0.02F,  0.38F,  0.12F, -0.06F, -0.02F},
    { 0.47F, -0.02F,  0.58F, -0.35F,  0.11F, -0.28F},
    { 1.69F, -0.04F, -0.21F, -0.28F, -0.06F, -0.12F},
    {-2.00F,  0.13F,  0.32F, -0.22F,  0.22F,  0.04F},
};
// clang-format on

}  // namespace fewsight
