#include "fewsight/learn/bags/strangers.h"

#include <cmath>
#include <set>

#include "fewsight/math/communities.h"
#include "fewsight/math/decompose.h"
#include "fewsight/math/neighbours.h"
#include "fewsight/math/product.h"
#include "fewsight/math/quantile.h"

namespace fewsight {
namespace {

constexpr float kFalseNames = 0.04F;  // The share of strangers that may get a name.
constexpr Index kProbes = 1000;

}  // namespace

void CalibrateStrangers(const LeftOutRidge& ridge, std::span<const float> gains, const Predictions& answers,
                        Random& random, Tagger& model) {
  const Index tags = std::ssize(model.offsets);
  std::vector<std::vector<Index>> members = ListMembers(answers.classes);
  std::vector<Index> known;
  for (const Index row : random.Sample(std::ssize(answers.classes), std::ssize(answers.classes))) {
    if (answers.classes[row] != kNoTag && std::ssize(known) < kProbes) known.push_back(row);
  }
  std::vector<Index> hidden = random.Sample(std::ssize(members), std::ssize(members));
  std::erase_if(hidden, [&](Index tag) { return members[tag].empty() || tags == 1; });
  hidden.resize(std::min<std::size_t>(hidden.size(), 300));
  std::vector<Matrix> parts = ParallelMap(std::ssize(hidden), 1, [&](Index h, Index) {
    Matrix scores = ridge.ScoresOfStrangers(members[hidden[h]], CeilDiv(kProbes, std::ssize(hidden)));
    ScaleColumns(scores, gains);
    for (Index i = 0; i < scores.rows(); ++i) scores(i, hidden[h]) = -1e9F;
    return scores;
  });
  // Things that have no tag are a better example of such, and with a single tag they are the only one.
  std::vector<Index> untagged;
  for (Index row = 0; (tags == 1 || !model.exclusive) && row < std::ssize(answers.classes); ++row) {
    if (answers.classes[row] == kNoTag) untagged.push_back(row);
  }
  const bool plenty = tags == 1 || 10 * untagged.size() > answers.classes.size();
  if (plenty) {
    std::vector<Index> some = random.Sample(std::ssize(untagged), kProbes);
    for (Index& i : some) i = untagged[i];
    parts = {ridge.Scores(some)};
    ScaleColumns(parts[0], gains);
  }
  Matrix strangers = Stack(parts);
  Matrix named = ridge.Scores(known);
  ScaleColumns(named, gains);

  for (Matrix* const scores : {&named, &strangers}) {
    for (Index i = 0; scores->cols() > tags && i < scores->rows(); ++i) {
      for (float& score : scores->row(i).first(tags)) score -= (*scores)(i, tags);
    }
  }

  std::vector<float> evidence;
  std::vector<float> is_known;
  for (const Matrix* const scores : {&named, &strangers}) {
    // Each side weighs a half, unless there are no strangers to be expected.
    const Index count = scores == &named || plenty || model.exclusive ? kProbes : kProbes / 10;
    for (Index i = 0; i < count && scores->rows() > 0; ++i) {
      evidence.push_back(Maximum(scores->row(i % scores->rows()).first(tags)));
      is_known.push_back(scores == &named ? 1 : 0);
    }
  }
  model.curve = FitLogistic(evidence, is_known);
  std::vector<float> confidences;
  for (Index i = 0; i < strangers.rows(); ++i) {
    const std::span scores = strangers.row(i).first(tags);
    ToProbabilities(model, scores);
    confidences.push_back(Maximum(scores));
  }
  model.min_confidence =
      std::clamp(model.exclusive ? Quantile(confidences, 1 - kFalseNames) : 0, 0.5F, 0.99F);
}

// In a space where the rows of one tag vary equally in all directions, chance cosines are small and nearly
// Gaussian.
std::vector<std::vector<Index>> FindRecurringStrangers(const LeftOutRidge& ridge, const Predictions& answers,
                                                       Random& random, Progress& progress) {
  constexpr float kDeviations = 4.7F;
  std::vector<Index> unnamed;
  for (Index row = 0; row < std::ssize(answers.classes); ++row) {
    if (answers.classes[row] == kNoTag) unnamed.push_back(row);
  }
  if (unnamed.size() < 3) return {};
  SparseMatrix classes;
  for (const std::vector<Index>& members : ListMembers(answers.classes)) {
    for (const Index row : members) classes.Add(row, 1 / std::sqrt(static_cast<float>(members.size())));
    classes.EndRow();
  }
  const Matrix between = Product(classes, ridge.whitened());
  Matrix within = CrossProduct(between, between);
  Scale(within, -1);
  Matrix points = Product(Gather(ridge.whitened(), unnamed), WhiteningFactor(within, 1.1));
  NormaliseRows(points);
  const Cells cells = SplitIntoCells(points, random);
  const Neighbours near = NeighboursInCells(Gather(points, cells.order), cells.starts, 8, progress);
  std::vector<float> chance(2000);
  for (float& size : chance) {
    const std::vector<Index> pair = {random.Below(points.rows()), random.Below(points.rows())};
    size = pair[0] == pair[1] ? 0 : std::abs(Dot(points.row(pair[0]), points.row(pair[1])));
  }
  const float min_cosine = std::clamp(kDeviations * 1.4826F * Median(chance), 0.2F, 0.4F);
  std::vector<SparseEntry> links;
  for (std::int32_t i = 0; i < points.rows(); ++i) {
    for (Index k = 0; k < near.index.cols() && near.cosine(i, k) > min_cosine; ++k)
      links.insert(links.end(),
                   {{i, near.index(i, k), near.cosine(i, k)}, {near.index(i, k), i, near.cosine(i, k)}});
  }
  std::vector<std::vector<Index>> sets =
      ListMembers(FindCommunities(FromEntries(points.rows(), points.rows(), links), random));
  std::erase_if(sets, [](const std::vector<Index>& set) { return set.size() < 3; });
  for (std::vector<Index>& set : sets) {
    for (Index& i : set) i = unnamed[cells.order[i]];
  }
  std::ranges::stable_sort(sets, std::greater(), [](const std::vector<Index>& set) { return set.size(); });
  return sets;
}

std::map<Index, int> FindMissingNames(const LeftOutRidge& ridge, const Predictions& answers, Random& random) {
  const std::vector<std::vector<Index>> members = ListMembers(answers.classes);
  std::vector<Index> rows;
  for (const std::vector<Index>& own : members) {
    for (const Index i : random.Sample(std::ssize(own), std::max<Index>(3, kProbes / std::ssize(members))))
      rows.push_back(own[i]);
  }
  const Matrix named = ridge.Scores(rows);
  std::vector<float> bars(members.size(), HUGE_VALF);
  ParallelEach(std::ssize(members), [&](Index tag) {
    std::vector<float> own;
    std::vector<float> noise;
    for (Index i = 0; i < named.rows(); ++i)
      answers.classes[rows[i]] == tag ? own.push_back(named(i, tag))
                                      : noise.push_back(std::abs(named(i, tag)));
    if (own.size() >= 2 && noise.size() >= 8)
      bars[tag] = std::max(0.5F * Median(own), 4 * 1.4826F * Median(noise));
  });
  std::map<Index, int> found;
  rows.clear();
  for (Index row = 0; row < std::ssize(answers.classes); ++row) {
    if (answers.classes[row] == kNoTag) rows.push_back(row);
  }
  for (std::size_t first = 0; first < rows.size() && members.size() > 1; first += kProbes) {
    const Matrix scores =
        ridge.Scores(std::span(rows).subspan(first, std::min<std::size_t>(kProbes, rows.size() - first)));
    for (Index i = 0; i < scores.rows(); ++i) {
      const int best = FindTopTwo(scores.row(i).first(members.size())).best;
      if (scores(i, best) > bars[best]) found[rows[first + i]] = best;
    }
  }
  return found;
}

std::map<Index, int> SpreadGivenNames(const LeftOutRidge& ridge, Predictions answers, const Bags& bags,
                                      Random& random, Progress& progress) {
  if (bags.given.empty()) return {};
  for (const auto& [row, tag] : bags.given) answers.classes[row] = kNoTag;
  std::map<Index, int> offers;
  for (const std::vector<Index>& set : FindRecurringStrangers(ridge, answers, random, progress)) {
    std::set<int> given;
    for (const Index row : set) {
      if (bags.given.contains(row)) given.insert(bags.given.at(row));
    }
    if (given.size() != 1 || given.contains(kNoTag)) continue;
    for (const Index row : set) offers[row] = *given.begin();
  }
  return offers;
}

bool Offer(const std::map<Index, int>& offers, Bags& bags) {
  bool offered = false;
  for (Bag& bag : bags.bags) {
    for (const Index row : bag.rows) {
      if (!offers.contains(row) || bags.given.contains(row) ||
          std::ranges::binary_search(bag.tags, offers.at(row)))
        continue;
      bag.tags.insert(std::ranges::lower_bound(bag.tags, offers.at(row)), offers.at(row));
      offered = true;
    }
  }
  return offered;
}

}  // namespace fewsight
