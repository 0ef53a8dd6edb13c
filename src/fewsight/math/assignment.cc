#include "fewsight/math/assignment.h"

#include <cmath>

#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

// For each column its row, or -1. There are no more rows than columns.
std::vector<int> MatchEveryRow(MatrixView costs) {
  const auto source =
      static_cast<int>(costs.cols());  // A spare column, which holds the row that is being added.
  std::vector<int> owners(source + 1, -1);
  std::vector<double> row_prices(costs.rows());
  std::vector<double> column_prices(source + 1);
  for (int row = 0; row < costs.rows(); ++row) {
    std::vector<double> slack(source + 1, HUGE_VAL);
    std::vector<int> came_from(source + 1, source);
    std::vector<bool> reached(source + 1);
    owners[source] = row;
    int column = source;
    while (owners[column] >= 0) {
      reached[column] = true;
      const int from = owners[column];
      int next = -1;
      for (int j = 0; j < source; ++j) {
        if (reached[j]) continue;
        const double reduced = costs(from, j) - row_prices[from] - column_prices[j];
        if (reduced < slack[j]) std::tie(slack[j], came_from[j]) = std::pair(reduced, column);
        if (next < 0 || slack[j] < slack[next]) next = j;
      }
      const double step = slack[next];
      for (int j = 0; j <= source; ++j) {
        if (reached[j]) row_prices[owners[j]] += step;
        (reached[j] ? column_prices[j] : slack[j]) -= step;
      }
      column = next;
    }
    for (; column != source; column = came_from[column]) owners[column] = owners[came_from[column]];
  }
  owners.pop_back();
  return owners;
}

}  // namespace

std::vector<int> CheapestMatching(MatrixView costs) {
  if (costs.rows() > costs.cols()) return MatchEveryRow(Transposed(costs));
  const std::vector<int> owners = MatchEveryRow(costs);
  std::vector<int> columns(costs.rows());
  for (int j = 0; j < costs.cols(); ++j) {
    if (owners[j] >= 0) columns[owners[j]] = j;
  }
  return columns;
}

}  // namespace fewsight
