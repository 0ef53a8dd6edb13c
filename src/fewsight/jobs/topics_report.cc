#include "fewsight/jobs/topics_report.h"

#include "fewsight/base/error.h"
#include "fewsight/report/page.h"

namespace fewsight {
namespace {

using nlohmann::json;

constexpr Index kShownTopics = 100;
constexpr Index kPlottedItems = 240;
constexpr Index kStrayItems = 48;
constexpr Index kCopySets = 16;
constexpr Index kShownWords = 20;

// By their first topic, clearest first. Those without one come last.
std::vector<std::vector<Index>> SortIntoTopics(const TopicFindings& findings) {
  const TopicAnswers& answers = findings.answers;
  std::vector<std::vector<Index>> members(findings.names.size() + 1);
  for (Index row = 0; row < std::ssize(answers.topics); ++row)
    members[answers.topics[row].empty() ? findings.names.size() : answers.topics[row][0].topic].push_back(
        row);
  for (std::vector<Index>& rows : members)
    std::ranges::stable_sort(rows, std::greater(), [&](Index row) { return answers.confidence[row]; });
  return members;
}

// The same sample of items for each topic, as in the paper's figure.
void AddInterference(const TopicFindings& findings, std::span<const std::vector<Index>> members,
                     std::span<const Index> shown, Page& page) {
  std::vector<RowProbe> probes(findings.rows.begin(), findings.rows.end());
  std::vector<Index> plotted(shown.begin(), shown.end());
  plotted.push_back(std::ssize(findings.names));
  for (Index place = 0; place < std::ssize(plotted); ++place) {
    for (const Index row : Spread(members[plotted[place]], kPlottedItems / std::ssize(plotted))) {
      page.data["plotted"].push_back(place < std::ssize(shown) ? json(place) : json());
      for (RowProbe& probe : probes) probe.MoveTo(row);
      for (std::size_t t = 0; t < shown.size(); ++t)
        page.data["topics"][t]["interference"].push_back(
            std::lround(100 * findings.scorer.Interference(probes, shown[t])));
    }
  }
}

json TopWords(const TopicFindings& findings, Index topic) {
  const SparseMatrix& components = findings.scorer.parts[0].components.sparse;
  json words = json::array();
  for (const Index e : Largest(components.ValuesOf(topic), kShownWords)) {
    const Index word = components.ColumnsOf(topic)[e];
    words.push_back(findings.columns.empty() ? fmt::format("column {}", word)
                                             : Shorten(findings.columns[word]));
  }
  return words;
}

void AddMembers(const TopicFindings& findings, std::span<const std::vector<Index>> members,
                std::span<const Index> shown, Page& page, Progress& progress) {
  const Index each = std::clamp<Index>((kMaxPictures - 100) / std::max<Index>(1, std::ssize(shown)), 4, 16);
  std::vector<std::pair<Index, Index>> pictured;  // The topic's place, and the row.
  for (Index place = 0; place < std::ssize(shown); ++place) {
    for (const Index row : Spread(members[shown[place]], each)) pictured.emplace_back(place, row);
  }
  std::vector<std::vector<Spot>> spots(pictured.size());
  progress.Begin("Finding the words to draw", std::ssize(pictured));
  ParallelEach(findings.spots ? std::ssize(pictured) : 0, [&](Index i) {
    ReasonForFailure([&] { spots[i] = findings.spots(pictured[i].second, shown[pictured[i].first]); });
    progress.Advance();
  });
  for (std::size_t i = 0; i < pictured.size(); ++i) {
    const auto [place, row] = pictured[i];
    json item = page.PicturedItem(row);
    item["confidence"] = Rounded(findings.answers.confidence[row]);
    if (findings.answers.topics[row].size() > 1)
      item["also"] = findings.names[findings.answers.topics[row][1].topic];
    for (const Spot& spot : spots[i])
      item["spots"].push_back({Rounded(spot.x), Rounded(spot.y), Rounded(spot.radius)});
    page.data["topics"][place]["members"].push_back(std::move(item));
  }
}

}  // namespace

std::string RenderTopicReport(const Subject& subject, const TopicFindings& findings, Progress& progress) {
  Page page(subject);
  const std::vector<std::vector<Index>> members = SortIntoTopics(findings);
  std::vector<float> counts(findings.names.size());
  for (const std::vector<Membership>& topics : findings.answers.topics) {
    for (const Membership& membership : topics) ++counts[membership.topic];
  }
  const Index present = std::ranges::count_if(counts, [](float count) { return count > 0; });
  const std::vector<Index> shown = Largest(counts, std::min(kShownTopics, present));
  page.AddFigure(subject.rows, "items");
  page.AddFigure(present, present == 1 ? "topic" : "topics");
  page.AddFigure(members.back().size(), "belong nowhere");
  page.AddFigure(
      std::ranges::count_if(findings.answers.topics, [](const auto& topics) { return topics.size() > 1; }),
      "show several topics");

  page.data["topics"] = json::array();
  page.data["more_topics"] = present - std::ssize(shown);
  for (const Index topic : shown) {
    json entry = {{"name", Shorten(findings.names[topic])},
                  {"count", counts[topic]},
                  {"threshold", Rounded(100 * findings.scorer.threshold[topic])},
                  {"members", json::array()}};
    if (!subject.picture && !findings.rows[0].is_dense()) entry["words"] = TopWords(findings, topic);
    page.data["topics"].push_back(std::move(entry));
  }
  for (const Index row : Spread(members.back(), kStrayItems))
    page.data["strays"].push_back(page.PicturedItem(row));
  if (!findings.near_copies.empty()) page.AddFigure(findings.near_copies.size(), "sets of near-duplicates");
  for (const std::vector<Index>& set :
       findings.near_copies.first(std::min<std::size_t>(kCopySets, findings.near_copies.size()))) {
    json entry = {{"count", set.size()}};
    for (const Index row : Spread(set, 3)) entry["members"].push_back(page.PicturedItem(row));
    page.data["copies"].push_back(std::move(entry));
  }
  AddMembers(findings, members, shown, page, progress);
  AddInterference(findings, members, shown, page);
  return page.Render(progress);
}

}  // namespace fewsight
