#include "fewsight/report/page.h"

#include <gmock/gmock.h>

#include "fewsight/base/error.h"

namespace fewsight {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(PageTest, ANameCannotEndTheScript) {
  const Subject subject{.title = "</script><b>", .rows = 1, .name = [](Index) { return "<!--"; }};
  Page page(subject);
  page.data["item"] = page.Item(0);
  Progress progress;
  const std::string html = page.Render(progress);
  EXPECT_THAT(html, HasSubstr(R"(\u003c/script>\u003cb>)"));
  EXPECT_THAT(html, Not(HasSubstr("<!--")));
}

TEST(PageTest, OnlySoManyItemsGetAPictureAndAnUnreadableOneIsBlank) {
  std::atomic<Index> drawn = 0;
  const Subject subject{.name = [](Index row) { return std::to_string(row); },
                        .picture =
                            [&](Index row, int /*side*/) {
                              if (++drawn; row == 0) throw InputError("gone");
                              return Image({8, 4, 1});
                            }};
  Page page(subject);
  for (Index row = 0; row < 2 * kMaxPictures; ++row)
    EXPECT_EQ(page.PicturedItem(row).contains("tile"), row < kMaxPictures);
  Progress progress;
  page.Render(progress);
  EXPECT_EQ(drawn, kMaxPictures);
  EXPECT_EQ(page.data["sheet"]["aspects"][0], 1);
  EXPECT_EQ(page.data["sheet"]["aspects"][1], 2);
}

TEST(PageTest, ShorteningKeepsBothEndsAndWholeLetters) {
  std::string name = "a";
  for (int i = 0; i < 200; ++i) name += "\u00e9";
  const std::string shorter = Shorten(name + "z");
  EXPECT_TRUE(shorter.size() < 110 && shorter.starts_with('a') && shorter.ends_with('z'));
  EXPECT_NO_THROW(nlohmann::json(shorter).dump());
  EXPECT_EQ(Spread(CountUpTo(9), 3), (std::vector<Index>{0, 4, 8}));
}

}  // namespace
}  // namespace fewsight
