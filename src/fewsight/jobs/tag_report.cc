#include "fewsight/jobs/tag_report.h"

#include <fmt/core.h>

#include "fewsight/base/records.h"
#include "fewsight/math/communities.h"
#include "fewsight/math/rows.h"
#include "fewsight/report/page.h"

namespace fewsight {
namespace {

using nlohmann::json;

constexpr Index kShownTags = 60;
constexpr Index kShownUnused = 36;
constexpr Index kShownStrangers = 12;

// Rows past the subject's own are the photos with unused tags.
Subject WithPhotos(const Subject& subject, const TagFindings& findings) {
  Subject wider = subject;
  wider.name = [&](Index row) {
    return row < subject.rows ? subject.name(row) : findings.unused[row - subject.rows].bag;
  };
  if (!subject.picture) return wider;
  wider.picture = [&](Index row, int side) {
    return row < subject.rows ? subject.picture(row, side)
                              : findings.whole_picture(findings.unused[row - subject.rows].item, side);
  };
  return wider;
}

}  // namespace

std::string RenderTagReport(const Subject& subject, const TagFindings& findings, Progress& progress) {
  const Subject wider = WithPhotos(subject, findings);
  Page page(wider);
  const Predictions& answers = findings.answers;
  std::vector<std::vector<Index>> members = ListMembers(answers.classes);
  std::vector<float> counts;
  for (const std::vector<Index>& rows : members) counts.push_back(static_cast<float>(rows.size()));
  const Index found = std::ranges::count_if(counts, [](float count) { return count > 0; });
  const Index named = std::ranges::count_if(answers.classes, [](int tag) { return tag >= 0; });
  page.AddFigure(subject.rows, findings.faces ? "faces" : "regions");
  page.AddFigure(named, findings.faces ? "have a name" : "have a tag");
  page.AddFigure(
      found, fmt::format("of {} {} were found", findings.tags.size(), findings.faces ? "people" : "tags"));
  page.data["faces"] = findings.faces;

  for (Index i = 0; i < std::min(kShownUnused, std::ssize(findings.unused)); ++i) {
    json item = page.PicturedItem(subject.rows + i);
    for (const int tag :
         std::span(findings.unused[i].tags).first(std::min<std::size_t>(4, findings.unused[i].tags.size())))
      item["tags"].push_back(Shorten(findings.tags[tag]));
    page.data["unused"].push_back(std::move(item));
  }
  if (!findings.unused.empty())
    page.AddFigure(findings.unused.size(),
                   findings.faces ? "photos have a name without a face" : "have a tag without a region");
  for (const std::vector<Index>& set :
       findings.strangers.first(std::min<std::size_t>(kShownStrangers, findings.strangers.size()))) {
    json entry = {{"count", set.size()}};
    for (const Index row : Spread(set, 5)) entry["members"].push_back(page.PicturedItem(row));
    page.data["strangers"].push_back(std::move(entry));
  }

  const std::vector<Index> shown = Largest(counts, std::min(kShownTags, found));
  page.data["tagged"] = json::array();
  page.data["more_tags"] = found - std::ssize(shown);
  for (const Index tag : shown) {
    std::vector<Index>& rows = members[tag];
    std::ranges::stable_sort(rows, std::greater(), [&](Index row) { return answers.confidence[row]; });
    json entry = {{"name", Shorten(findings.tags[tag])},
                  {"count", rows.size()},
                  {"sure", std::ranges::count_if(
                               rows, [&](Index row) { return answers.confidence[row] >= kConfident; })}};
    for (const Index row : Spread(rows, std::min<Index>(32, (kMaxPictures - 100) / std::ssize(shown)))) {
      json item = page.PicturedItem(row);
      item["confidence"] = Rounded(answers.confidence[row]);
      entry["members"].push_back(std::move(item));
    }
    page.data["tagged"].push_back(std::move(entry));
  }
  return page.Render(progress);
}

}  // namespace fewsight
