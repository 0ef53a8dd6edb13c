#include "fewsight/review/session.h"

#include <nlohmann/json.hpp>

#include "fewsight/dataset/results.h"
#include "fewsight/jobs/classify.h"
#include "fewsight/jobs/suggest.h"
#include "fewsight/pipeline/outcome.h"
#include "fewsight/pipeline/testing.h"

namespace fewsight {
namespace {

class SessionTest : public ScratchTest {
 protected:
  // Labels one card of each class, and ends the review. Returns what was then learnt.
  RunRecord Answer(const ReviewOptions& options) {
    Session session(options, out_, progress_);
    session.Change(nlohmann::json::parse(
        R"({"changes": [{"cards": [0], "rows": [{"label": "level"}]}, {"cards": [7], "rows": [{"label": "upright"}]}]})"));
    session.Finish();
    return RecordOf(out_);
  }

  const Path album_ = WriteAlbum();
  const Path out_ = folder_ / "out";
};

TEST_F(SessionTest, AnswersAreStoredAndLearntFrom) {
  EXPECT_EQ(Answer({{.input = {.path = album_}}}).command, "classify");
  EXPECT_EQ(ReadAnswers(out_ / kLabelsFile).size(), 2);
  for (const auto& answer : ReadAnswers(out_ / kResultsFile))
    EXPECT_TRUE(answer.id.starts_with(answer.label) && !answer.label.empty());
}

TEST_F(SessionTest, WithoutTheCacheNothingIsWrittenThere) {
  Answer({{.input = {.path = album_, .cache = {.enabled = false}}}});
  EXPECT_FALSE(std::filesystem::exists(folder_ / "cache"));
}

TEST_F(SessionTest, ItLearnsWithTheOptionsOfSuggest) {
  SaveRun(Classify({.input = {.path = album_}, .labels = {TwoLabels()}}, progress_), folder_ / "first",
          progress_);
  const Path before = std::filesystem::current_path();
  std::filesystem::current_path(folder_);
  SaveRun(
      Suggest(
          {.input = {.path = album_}, .features = {.names = {"first/model.fewsight"}, .parts = 6}, .seed = 5},
          progress_),
      out_, progress_);
  std::filesystem::current_path(before);
  EXPECT_EQ(Answer({{.input = {.path = out_}}}).options.at("seed"), "5");
  EXPECT_EQ(LoadModel(out_).features(), 6 * 2);
}

TEST_F(SessionTest, ASecondReviewOfOneFolderIsRefused) {
  const Session first({{.input = {.path = album_}}}, out_, progress_);
  EXPECT_THROW(Session({{.input = {.path = out_}}}, out_, progress_), Error);
}

}  // namespace
}  // namespace fewsight
