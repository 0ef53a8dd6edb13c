#include "fewsight/learn/bags/matching.h"

#include <cmath>
#include <numeric>

#include "fewsight/base/parallel.h"
#include "fewsight/math/assignment.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr int kSweeps = 12;
constexpr double kNever = 1e-3;
constexpr double kFewestAbsent =
    0.04;  // Of names. A face that is plainly somebody else must be able to refuse one.

}  // namespace

Matching::Matching(const Bags& bags) : bags_(bags), shares_{.cols = bags.tag_count} {
  for (const Bag& bag : bags.bags) {
    if (bag.rows.empty()) continue;
    slots_ += static_cast<double>(bag.tags.size());
    surplus_ += static_cast<double>(std::max<Index>(0, std::ssize(bag.tags) - std::ssize(bag.rows)));
    for (std::size_t i = 0; i < bag.rows.size(); ++i) {
      for (const int tag : bag.tags) shares_.Add(tag, 1);
      shares_.EndRow();
    }
  }
  surplus_ /= slots_;
  repeat_ = bags.exclusive ? kNever : std::max(0.1, static_cast<double>(shares_.rows()) / slots_ - 1);
  PropagateAll(std::vector<float>(shares_.values), std::vector<float>(shares_.rows(), 1));
}

double Matching::Propagate(const Bag& bag, std::span<const float> ratios, std::span<const float> strays) {
  const Index rows = std::ssize(bag.rows);
  const Index tags = std::ssize(bag.tags);
  if (rows == 0 || tags == 0) return 0;
  const Index first = shares_.starts[bag.rows[0]];
  const double unused = absent_ / (1 - absent_) * std::expm1(std::min(repeat_, 1.0));
  std::vector<double> weights(rows * tags);
  std::vector<double> strayings(rows);
  for (Index i = 0; i < rows; ++i) {
    const auto given = bags_.given.find(bag.rows[i]);
    strayings[i] = stray_ * strays[bag.rows[i]];
    for (Index t = 0; t < tags; ++t) {
      const double ratio = given == bags_.given.end()     ? ratios[first + i * tags + t] + 1e-9
                           : given->second == bag.tags[t] ? 1e12
                                                          : 1e-15;
      weights[i * tags + t] = repeat_ * ratio;
    }
  }
  std::vector<double> messages(rows * tags, 1);
  std::vector<double> claims(rows * tags);
  std::vector<double> claimed(tags);
  const auto total = [&](Index i) {
    return std::inner_product(&weights[i * tags], &weights[i * tags] + tags, &messages[i * tags],
                              strayings[i]);
  };
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    std::ranges::fill(claimed, 0);
    for (Index i = 0; i < rows; ++i) {
      const double sum = total(i);
      for (Index t = 0, e = i * tags; t < tags; ++t, ++e)
        claimed[t] += claims[e] =
            std::log1p(weights[e] / std::max(sum - weights[e] * messages[e], 1e-12 * sum));
    }
    for (Index e = 0; e < rows * tags; ++e) {
      const double taken = -std::expm1(std::min(claims[e] - claimed[e % tags], 0.0));
      messages[e] = std::sqrt(messages[e] / (unused * (1 - taken) + taken));
    }
  }
  for (Index i = 0; i < rows; ++i) {
    const double sum = total(i);
    for (Index e = i * tags; e < (i + 1) * tags; ++e)
      shares_.values[first + e] = static_cast<float>(weights[e] * messages[e] / sum);
  }
  double empty = 0;
  for (const double claim : claimed)
    empty += unused * std::exp(-claim) / (unused * std::exp(-claim) - std::expm1(-claim));
  return empty;
}

double Matching::PropagateAll(std::span<const float> ratios, std::span<const float> strays) {
  const std::vector<double> parts = ParallelMap(std::ssize(bags_.bags), 64, [&](Index begin, Index end) {
    double empty = 0;
    for (Index b = begin; b < end; ++b) empty += Propagate(bags_.bags[b], ratios, strays);
    return empty;
  });
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

void Matching::Update(std::span<const float> ratios, std::span<const float> strays) {
  const double empty = PropagateAll(ratios, strays);
  const double tagged = std::accumulate(shares_.values.begin(), shares_.values.end(), 0.0);
  // Doubt alone leaves tags unused, so the rate is pulled towards what the sizes force.
  absent_ = std::clamp(surplus_ + 0.7 * (empty / slots_ - surplus_), bags_.exclusive ? kFewestAbsent : kNever,
                       0.99);
  stray_ = std::max(kNever,
                    (static_cast<double>(shares_.rows()) - tagged) / static_cast<double>(bags_.bags.size()));
  const double per_tag = std::max(1.0005, tagged / std::max(slots_ - empty, 1e-9));
  for (int i = 0; i < 30 && !bags_.exclusive; ++i)
    repeat_ = std::max(kNever, -per_tag * std::expm1(-repeat_));
}

Predictions Matching::Decide() const {
  Predictions answers{std::vector<int>(shares_.rows(), kNoTag), std::vector<float>(shares_.rows(), 1)};
  ParallelEach(std::ssize(bags_.bags), [&](Index b) {
    const Bag& bag = bags_.bags[b];
    if (bag.rows.empty() || bag.tags.empty()) return;
    const auto none = [&](Index row) { return std::max(0.0F, 1 - Sum(shares_.ValuesOf(row))); };
    Matrix losses(std::ssize(bag.rows), std::ssize(bag.tags));  // Beside giving no tag.
    for (Index i = 0; i < losses.rows(); ++i) {
      for (Index t = 0; t < losses.cols(); ++t)
        losses(i, t) = std::min(0.0F, none(bag.rows[i]) - shares_.ValuesOf(bag.rows[i])[t]);
    }
    const std::vector<int> matched = bags_.exclusive ? CheapestMatching(losses) : std::vector<int>();
    for (Index i = 0; i < losses.rows(); ++i) {
      const Index row = bag.rows[i];
      const Index t =
          bags_.exclusive ? matched[i] : std::ranges::min_element(losses.row(i)) - losses.row(i).begin();
      const bool named = t >= 0 && losses(i, t) < 0;
      answers.classes[row] = named ? bag.tags[t] : kNoTag;
      answers.confidence[row] = named ? shares_.ValuesOf(row)[t] : none(row);
    }
  });
  for (const auto& [row, tag] : bags_.given)
    std::tie(answers.classes[row], answers.confidence[row]) = std::pair(tag, 1);
  return answers;
}

}  // namespace fewsight
