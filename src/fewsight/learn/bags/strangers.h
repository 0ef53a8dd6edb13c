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

// The next two give names to rows that have none. Here, a name that a person gave to one of such a set goes
// to the others.
std::map<Index, int> SpreadGivenNames(const LeftOutRidge& ridge, Predictions answers, const Bags& bags,
                                      Random& random, Progress& progress);

// A row that scores under a name, by the ridge's last fit, about as its own rows do.
std::map<Index, int> FindMissingNames(const LeftOutRidge& ridge, const Predictions& answers, Random& random);

// Each name becomes a tag of its row's bag. Returns whether any was new.
bool Offer(const std::map<Index, int>& offers, Bags& bags);

}  // namespace fewsight
