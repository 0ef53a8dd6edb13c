#include "fewsight/learn/bags/bags.h"

#include <algorithm>
#include <utility>

#include "fewsight/base/error.h"

namespace fewsight {

CompactBags Compact(const Bags& bags) {
  Require(
      std::ranges::any_of(bags.bags, [](const Bag& bag) { return !bag.rows.empty() && !bag.tags.empty(); }),
      "tags need a bag with a row and a tag");
  CompactBags compact{{bags.bags, bags.tag_count, bags.exclusive}};
  for (Bag& bag : compact.bags.bags) {
    std::ranges::sort(bag.tags);
    for (Index& row : bag.rows) {
      if (bags.given.contains(row)) compact.bags.given[std::ssize(compact.rows)] = bags.given.at(row);
      compact.rows.push_back(std::exchange(row, std::ssize(compact.rows)));
    }
  }
  return compact;
}

Predictions Expand(const Predictions& answers, std::span<const Index> rows, Index count) {
  Predictions all{std::vector<int>(count, kNoTag), std::vector<float>(count, 1)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    all.classes[rows[i]] = answers.classes[i];
    all.confidence[rows[i]] = answers.confidence[i];
  }
  return all;
}

}  // namespace fewsight
