#include "fewsight/jobs/classify_report.h"

#include <fmt/core.h>

#include <cmath>

#include "fewsight/base/records.h"
#include "fewsight/features/feature_pipeline.h"
#include "fewsight/learn/signed/signs.h"
#include "fewsight/math/umap.h"
#include "fewsight/report/page.h"

namespace fewsight {
namespace {

using nlohmann::json;

constexpr Index kListedClasses = 1000;
constexpr Index kShownClasses = 100;
constexpr Index kComparedClasses = 24;
constexpr Index kNovelItems = 20;
constexpr Index kMapItems = 2000;
constexpr Index kMaxMarks = 500;

struct Members {
  std::vector<Index> labelled;
  std::vector<Index> answered;
  Index count = 0;
  Index sure = 0;
};

class ClassReport {
 public:
  ClassReport(const Subject& subject, const ClassFindings& findings, const LearningFindings* learning)
      : page_(subject),
        findings_(findings),
        learning_(learning),
        given_(subject.rows),
        members_(findings.classes.size()) {
    for (Index i = 0; learning != nullptr && i < learning->examples.size(); ++i)
      given_[learning->examples.rows[i]] = true;
    for (Index row = 0; row < std::ssize(given_); ++row) {
      if (findings.predictions.classes[row] < 0) continue;
      Members& members = members_[findings.predictions.classes[row]];
      if (given_[row]) members.labelled.push_back(row);
      if (row >= findings.listed || confidence(row) < findings.min_confidence) continue;
      if (!given_[row]) members.answered.push_back(row);
      ++members.count;
      members.sure += confidence(row) >= kConfident ? 1 : 0;
    }
    std::vector<float> sizes;
    for (const Members& members : members_) sizes.push_back(static_cast<float>(members.count));
    by_size_ = Largest(sizes, std::ssize(sizes));
    listed_ = LargestClasses(kListedClasses);
  }

  std::string Render(Progress& progress) {
    AddFigures();
    AddClasses();
    if (learning_ != nullptr) {
      AddNovelItems();
      AddAgreement();
      AddMap();
    }
    return page_.Render(progress);
  }

 private:
  float confidence(Index row) const { return findings_.predictions.confidence[row]; }

  // In the order of their names.
  std::vector<Index> LargestClasses(Index count) const {
    std::vector<Index> classes(by_size_.begin(), by_size_.begin() + std::min(count, std::ssize(by_size_)));
    std::ranges::sort(classes);
    return classes;
  }

  // The script knows a class by its place among the listed ones.
  Index Position(Index c) const { return std::ranges::find(listed_, c) - listed_.begin(); }

  json WithAnswer(json item, Index row) const {
    item["class"] = Position(findings_.predictions.classes[row]);
    item["confidence"] = Rounded(confidence(row));
    if (given_[row]) item["given"] = true;
    return item;
  }

  json Gallery(std::span<const Index> rows) {
    json items = json::array();
    for (const Index row : rows) items.push_back(WithAnswer(page_.PicturedItem(row), row));
    pictured_.insert(pictured_.end(), rows.begin(), rows.end());
    return items;
  }

  // The `count` rows with the largest key.
  template <class Key>
  static std::vector<Index> Top(std::span<const Index> rows, Index count, const Key& key) {
    std::vector<float> keys(rows.size());
    std::ranges::transform(rows, keys.begin(), key);
    std::vector<Index> top = Largest(keys, count);
    for (Index& i : top) i = rows[i];
    return top;
  }

  void AddFigures() {
    Index sure = 0;
    Index classified = 0;
    for (const Members& members : members_) {
      sure += members.sure;
      classified += members.count;
    }
    page_.AddFigure(findings_.listed, "items");
    page_.AddFigure(members_.size(), "classes");
    if (learning_ != nullptr) page_.AddFigure(learning_->examples.size(), "labels given");
    page_.AddFigure(fmt::format("{}%", 100 * sure / std::max<Index>(1, findings_.listed)),
                    "have confidence 0.9 or more");
    if (classified < findings_.listed)
      page_.AddFigure(findings_.listed - classified, "are below --min-confidence, and have no label");
  }

  void AddClasses() {
    const std::vector<Index> shown = LargestClasses(kShownClasses);
    const Index budget = (kMaxPictures - kNovelItems) / std::ssize(shown);
    const Index examples = std::min<Index>(6, budget / 5);
    const Index each = std::min<Index>(10, (budget - examples) / 2);
    for (const Index c : listed_) {
      const Members& members = members_[c];
      json entry = {{"name", Shorten(findings_.classes[c])},
                    {"count", members.count},
                    {"sure", members.sure},
                    {"labelled", members.labelled.size()}};
      if (std::ranges::binary_search(shown, c)) {
        const Index answered = std::ssize(members.answered);
        entry["surest"] = Gallery(Top(members.answered, std::min(each, CeilDiv(answered, 2)),
                                      [&](Index row) { return confidence(row); }));
        entry["doubtful"] = Gallery(
            Top(members.answered, std::min(each, answered / 2), [&](Index row) { return -confidence(row); }));
        if (learning_ != nullptr) {
          if (!members.labelled.empty())
            entry["examples"] =
                Gallery(std::span(members.labelled).first(std::min(examples, std::ssize(members.labelled))));
          AddSignedFeatures(c, entry);
        }
      }
      page_.data["classes"].push_back(std::move(entry));
    }
    page_.data["more_classes"] = members_.size() - listed_.size();
  }

  void AddSignedFeatures(Index c, json& entry) const {
    constexpr Index kMaxNames = 8;
    const std::span chosen = learning_->learnt.chosen.row(c);
    std::vector<Index> by_part(learning_->parts);
    for (Index j = 0; j < std::ssize(chosen); ++j) {
      if (chosen[j] == 0) continue;
      ++by_part[j * learning_->parts / std::ssize(chosen)];
      const int sign = chosen[j] > 0 ? 1 : -1;
      if (!learning_->places.empty() && learning_->places[j]) {
        const Place& place = *learning_->places[j];
        if (std::ssize(entry["marks"]) == kMaxMarks) continue;
        entry["marks"].push_back({Rounded(place.x), Rounded(place.y), Rounded(place.size), sign,
                                  place.edge ? json(Rounded(*place.edge)) : json()});
      } else if (!learning_->feature_names.empty() && learning_->feature_names[j] != std::to_string(j) &&
                 std::ssize(entry["named"]) < kMaxNames) {
        entry["named"].push_back(json::array({Shorten(learning_->feature_names[j]), sign}));
      }
    }
    for (int part = 0; learning_->parts > 1 && part < learning_->parts; ++part) {
      entry["parts"].push_back(json::array({kImageParts[part].name, by_part[part]}));
    }
  }

  void AddNovelItems() {
    std::vector<Index> rows;  // Without copies.
    for (const Index row : learning_->pool.row_of_node) {
      if (!given_[row] && row < findings_.listed) rows.push_back(row);
    }
    const Index count = std::min(kNovelItems, CeilDiv(std::ssize(rows), 5));
    if (count > 0 && learning_->examples.size() > 0)
      page_.data["novel"] =
          Gallery(Top(rows, count, [&](Index row) { return learning_->learnt.novelty[row]; }));
  }

  void AddAgreement() {
    const std::vector<Index> classes = LargestClasses(kComparedClasses);
    if (classes.size() < 3) return;  // Two classes always have opposite signs.
    const Matrix shares = SignAgreement(Gather(learning_->learnt.signs, classes));
    json& agreement = page_.data["agreement"];
    for (Index i = 0; i < shares.rows(); ++i) {
      agreement["classes"].push_back(Position(classes[i]));
      for (const float share : shares.row(i)) agreement["shares"][i].push_back(Rounded(share));
    }
  }

  // A random sample, with the items that have a picture.
  void AddMap() {
    const Pool& pool = learning_->pool;
    Random random(pool.seed);
    Examples sample{.rows = random.Sample(std::ssize(given_), kMapItems)};
    sample.rows.insert(sample.rows.end(), pictured_.begin(), pictured_.end());
    std::ranges::sort(sample.rows);
    sample.rows.erase(std::ranges::unique(sample.rows).begin(), sample.rows.end());
    const Matrix plane = Umap(Gather(pool.points, pool.ToNodes(sample).rows), random);
    for (Index i = 0; i < plane.rows(); ++i) {
      json item = WithAnswer(page_.Item(sample.rows[i]), sample.rows[i]);
      item["x"] = Rounded(plane(i, 0));
      item["y"] = Rounded(plane(i, 1));
      page_.data["map"].push_back(std::move(item));
    }
  }

  Page page_;
  const ClassFindings& findings_;
  const LearningFindings* learning_;
  std::vector<bool> given_;
  std::vector<Members> members_;
  std::vector<Index> by_size_;
  std::vector<Index> listed_;
  std::vector<Index> pictured_;
};

}  // namespace

std::string RenderClassReport(const Subject& subject, const ClassFindings& findings,
                              const LearningFindings* learning, Progress& progress) {
  progress.Begin("Drawing the report", 0);
  return ClassReport(subject, findings, learning).Render(progress);
}

std::string RenderSuggestions(const Subject& subject, std::span<const Index> rows, Index labelled, bool audit,
                              Progress& progress) {
  constexpr Index kMaxShown = 5000;
  // Few pictures can be large enough to tell a species by.
  const double room = std::sqrt(static_cast<double>(kMaxPictures) / static_cast<double>(rows.size() + 1));
  Page page(subject, 16 * static_cast<int>(kTile * std::clamp(room, 1.0, 3.4) / 16));
  page.data["audit"] = audit;
  page.AddFigure(rows.size(), audit ? "drawn at random" : "to label, the most useful first");
  page.AddFigure(labelled, "labelled so far");
  page.AddFigure(subject.rows, "items");
  page.data["asked"] = json::array();
  for (const Index row : rows.first(std::min(kMaxShown, std::ssize(rows))))
    page.data["asked"].push_back(page.PicturedItem(row));
  return page.Render(progress);
}

}  // namespace fewsight
