#include "fewsight/jobs/select_report.h"

#include <fmt/core.h>

#include "fewsight/report/page.h"

namespace fewsight {

std::string RenderSelectionReport(const Subject& subject, const Selection& selection,
                                  std::span<const std::string> names, Progress& progress) {
  Page page(subject);
  page.AddFigure(subject.rows, "rows");
  page.AddFigure(names.size(), fmt::format("of {} features are kept", selection.model.features()));
  if (!selection.curve.empty()) {
    const auto [low, high] = selection.right.Interval();
    page.AddFigure(fmt::format("{:.1f}%", 100 * selection.right.share()),
                   fmt::format("right on unseen rows (likely {:.0f}% to {:.0f}%)", 100 * low, 100 * high));
    page.AddFigure(fmt::format("{:.1f}%", 100 * selection.curve.back().right.share()), "with all features");
    page.data["chosen"] = {names.size(), Rounded(selection.right.share())};
  }
  for (const CurvePoint& point : selection.curve)
    page.data["curve"].push_back({point.kept, Rounded(point.right.share())});
  for (std::size_t i = 0; i < std::min<std::size_t>(names.size(), 200); ++i)
    page.data["selected"].push_back(
        nlohmann::json::array({Shorten(names[i]), Rounded(selection.weights[i])}));
  return page.Render(progress);
}

}  // namespace fewsight
