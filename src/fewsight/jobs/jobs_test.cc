#include <gmock/gmock.h>

#include "fewsight/base/text.h"
#include "fewsight/dataset/results.h"
#include "fewsight/jobs/apply.h"
#include "fewsight/jobs/classify.h"
#include "fewsight/jobs/detect.h"
#include "fewsight/jobs/score.h"
#include "fewsight/jobs/select.h"
#include "fewsight/jobs/suggest.h"
#include "fewsight/jobs/tag.h"
#include "fewsight/jobs/topics.h"
#include "fewsight/pipeline/groups.h"
#include "fewsight/pipeline/testing.h"

namespace fewsight {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class JobsTest : public ScratchTest {
 protected:
  // Sets every option to something other than its default, whatever its kind.
  template <class Options>
  void ExpectRoundTrip() {
    Options given;
    const OptionVisitor declared = ListOptions(given);
    for (const Option& option : declared.options) {
      const std::vector<OptionValue> before = option.get();
      std::vector<std::string> values = Split(option.hint, "|");
      values.insert(values.begin(), {"/some/where\xff", "true", "0.5", "28", "6"});
      for (const std::string& value : values) {
        if (option.get() == before) ReasonForFailure([&] { option.set(value); });
      }
      ASSERT_NE(option.get(), before) << option.name;
    }
    fewsight::Run run{{.command = "job", .kind = ModelKind::kTagger}};
    run.Record(declared);
    SaveRun(run, folder_ / "out", progress_);
    const RunRecord record = ReadRunRecord(folder_ / "out/results.csv");
    EXPECT_EQ(record.kind, ModelKind::kTagger);
    auto read = record.Restore<Options>();
    OptionVisitor restored = ListOptions(read);
    for (const Option& option : declared.options) {
      // The first changes no result, and the second only says where a model's files have gone.
      if (option.name == "no-cache" || (std::is_same_v<Options, ApplyOptions> && option.name == "features"))
        continue;
      EXPECT_EQ(restored[option.name].get(), option.get()) << option.name;
    }
  }
};

TEST_F(JobsTest, EveryOptionSurvivesRunJson) {
  ExpectRoundTrip<ClassifyOptions>();
  ExpectRoundTrip<TopicsOptions>();
  ExpectRoundTrip<TagJobOptions>();
  ExpectRoundTrip<DetectOptions>();
  ExpectRoundTrip<SelectJobOptions>();
  ExpectRoundTrip<SuggestOptions>();
  ExpectRoundTrip<ApplyOptions>();
}

TEST_F(JobsTest, ACallerGetsTheCommandLinesChecks) {
  const Source input{.path = WriteAlbum()};
  EXPECT_THAT([&] { Detect({.input = input}, progress_); }, ThrowsMessage<Error>("--boxes is required."));
  EXPECT_THAT([&] { Select({.input = input}, progress_); }, ThrowsMessage<Error>("--labels is required."));
  EXPECT_THAT([&] { Tag({}, progress_); }, ThrowsMessage<Error>("INPUT is required."));
  EXPECT_THAT([&] { Suggest({.input = input, .count = -3}, progress_); },
              ThrowsMessage<Error>("--count: \"-3\" is not a whole number from 1."));
  EXPECT_THAT([&] { DiscoverTopics({.input = input, .min_confidence = NAN}, progress_); },
              ThrowsMessage<Error>(HasSubstr("from 0 to 1")));
}

TEST_F(JobsTest, ASeedKeepsAllItsBits) {
  SuggestOptions options;
  ListOptions(options)["seed"].set(std::string("9007199254740993"));
  EXPECT_EQ(options.seed, (std::uint64_t{1} << 53) + 1);
}

TEST_F(JobsTest, TablesInMemoryAreSavedWithTheRun) {
  SaveRun(Classify({.input = {.path = WriteAlbum()}, .labels = {TwoLabels(), TwoLabels()}}, progress_),
          folder_ / "out", progress_);
  const auto again = ReadRunRecord(folder_ / "out/results.csv").Restore<ClassifyOptions>();
  ASSERT_EQ(again.labels.size(), 2);
  EXPECT_NE(again.labels[0], again.labels[1]);
  EXPECT_EQ(again.labels[1].Open().All(), *TwoLabels().bytes());
  EXPECT_EQ(FormatAnswers(Classify(again, progress_).results), InputFile(folder_ / "out/results.csv").All());
}

TEST_F(JobsTest, AModelNamedLikeFacesIsNotTakenForThem) {
  const Source input{.path = WriteAlbum()};
  SaveRun(Classify({.input = input, .labels = {TwoLabels()}}, progress_), folder_ / "faces2024", progress_);
  std::string tags = "id,tags\n";
  for (int i = 0; i < 4; ++i) tags += fmt::format("level{0}.png,level\nupright{0}.png,upright\n", i);
  const Path before = std::filesystem::current_path();
  std::filesystem::current_path(folder_);
  const fewsight::Run run = Tag({.input = {.path = input.path, .regions = "grid"},
                                 .tags = TableSource::InMemory("tags.csv", tags),
                                 .features = {.names = {"faces2024"}}},
                                progress_);
  std::filesystem::current_path(before);
  EXPECT_EQ(run.options.at("features"), folder_ / "faces2024");
  const fewsight::Run applied =
      Apply({.loaded = std::make_shared<Model>(*run.model), .input = input, .min_confidence = 0}, progress_);
  EXPECT_EQ(applied.results.size(), 8 * 9);
  EXPECT_EQ(std::ranges::count(applied.results, "", &Answer::label), 0);
}

TEST_F(JobsTest, AClassMayBeNamedLikeATopic) {
  const Source input{.path = WriteAlbum()};
  const TableSource labels =
      TableSource::InMemory("labels.csv", "id,label\nlevel0.png,topic-1\nupright0.png,other\n");
  SaveRun(Classify({.input = input, .labels = {labels}}, progress_), folder_ / "out", progress_);
  EXPECT_EQ(Classify({.input = input, .labels = {folder_ / "out"}}, progress_).model->labels, 2);
  const Scores scores =
      Score(folder_ / "out", TableSource::InMemory("truth.csv", "id,label\nlevel1.png,topic-1\n"), progress_);
  EXPECT_FALSE(scores.grouping);
  EXPECT_EQ(scores.all.right, 1);
}

TEST_F(JobsTest, APhotoWithoutAFaceIsSearchedOnce) {
  const Collection collection = OpenCollection(WriteAlbum(1), progress_);
  Cache cache({}, progress_);
  EXPECT_TRUE(FindRegions(RegionKind::kFaces, collection.images, 2, cache, progress_).regions[0].empty());
  cache.Flush();
  EXPECT_EQ(cache.Summarise().entries, 2);
}

// Comparing each row with each skipped file would run into the time limit.
TEST_F(JobsTest, GroupsAndLabelsScaleWithManySkippedFiles) {
  constexpr int kCount = 400'000;
  Collection collection{.path = "photos"};
  std::string table = "id,group,label\n";
  for (int i = 0; i < kCount; ++i) {
    collection.skipped.push_back({.id = fmt::format("{:07}.raw", i)});
    table += collection.ids.emplace_back(fmt::format("{:07}.jpg", i)) + ",burst,fox\n";
  }
  const std::vector tables = {TableSource::InMemory("table.csv", table)};
  const Items items = StartItems(std::move(collection), {}, progress_);
  EXPECT_EQ(ReadGroups(tables[0], items.collection, *items.memory, progress_), std::vector<Index>(kCount, 0));
  EXPECT_EQ(GatherLabels(tables, {}, items, progress_).Labels(progress_).size(), kCount);
}

}  // namespace
}  // namespace fewsight
