// Those whom no tag names: keeping names off them, and finding the ones that recur.
#pragma once

#include <span>
#include <vector>

#include "fewsight/learn/bags/left_out.h"
#include "fewsight/learn/bags/tagger.h"

namespace fewsight {

// Sets the model's curve and its least confidence. Rows that surely have a tag stand for known ones, and for
// strangers once their whole tag is left out. A score is the ridge's times the tag's gain, less that of any
// further class, which is the background.
void CalibrateStrangers(const LeftOutRidge& ridge, std::span<const float> gains, const Predictions& answers,
                        Random& random, Tagger& model);

// Sets of at least three rows without a tag, largest first.
std::vector<std::vector<Index>> FindRecurringStrangers(const LeftOutRidge& ridge, const Predictions& answers,
                                                       Random& random, Progress& progress);

// A name that a person gave to one of such a set becomes a tag of the others' bags. Returns whether any did.
bool OfferGivenNames(const LeftOutRidge& ridge, Predictions answers, Bags& bags, Random& random,
                     Progress& progress);

}  // namespace fewsight
