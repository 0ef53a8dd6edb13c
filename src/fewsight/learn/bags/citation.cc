#include "fewsight/learn/bags/citation.h"

#include <cmath>

#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

// Calls visit(bag, closeness) with minus its squared distance to each known bag.
template <class Visit>
void Measure(const Citations& known, MatrixView rows, std::span<const Bag> bags, Progress& progress,
             const Visit& visit) {
  std::vector<float> squares(known.points.rows());
  for (Index p = 0; p < known.points.rows(); ++p) squares[p] = Dot(known.points.row(p), known.points.row(p));
  progress.Begin("Comparing bags", std::ssize(bags));
  ParallelEach(std::ssize(bags), [&](Index b) {
    const Matrix own = Gather(rows, bags[b].rows);
    const Matrix products = RowProducts(own, known.points);
    std::vector<float> closeness(known.tags.rows(), -HUGE_VALF);
    for (Index i = 0; i < own.rows(); ++i) {
      const float square = Dot(own.row(i), own.row(i));
      for (Index p = 0; p < products.cols(); ++p)
        closeness[known.bag_of[p]] =
            std::max(closeness[known.bag_of[p]], 2 * products(i, p) - square - squares[p]);
    }
    if (own.rows() > 0) visit(b, closeness);
    progress.Advance();
  });
}

}  // namespace

Matrix Citations::Vote(MatrixView rows, std::span<const Bag> bags, Progress& progress) const {
  Matrix shares(std::ssize(bags), tags.cols);
  Measure(*this, rows, bags, progress, [&](Index b, std::span<const float> closeness) {
    std::vector<Index> voters = Largest(closeness, kReferences);
    for (Index other = 0; other < tags.rows(); ++other) {
      if (-closeness[other] <= reach[other]) voters.push_back(other);
    }
    for (const Index voter : voters)
      tags.AddRowTo(voter, 1 / static_cast<float>(voters.size()), shares.row(b));
  });
  return shares;
}

Citations LearnCitations(MatrixView rows, const Bags& bags, Progress& progress) {
  Citations known{.tags = {.cols = bags.tag_count}};
  std::vector<Bag> kept;
  std::vector<Index> order;
  for (const Bag& bag : bags.bags) {
    if (bag.rows.empty()) continue;
    order.insert(order.end(), bag.rows.begin(), bag.rows.end());
    known.bag_of.resize(order.size(), static_cast<int>(kept.size()));
    for (const int tag : bag.tags) known.tags.Add(tag, 1);
    known.tags.EndRow();
    kept.push_back(bag);
  }
  known.points = Gather(rows, order);
  known.reach.resize(kept.size());
  Measure(known, rows, kept, progress, [&](Index b, std::span<const float> closeness) {
    known.reach[b] = -closeness[Largest(closeness, Citations::kCiters + 1).back()];  // The nearest is itself.
  });
  return known;
}

}  // namespace fewsight
