#include "fewsight/dataset/id_index.h"

#include <gmock/gmock.h>

#include "fewsight/base/error.h"

namespace fewsight {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const std::vector<std::string> kIds = {"card1/IMG_1.JPG", "card2/IMG_1.JPG", "day/caf\u00e9.png", "top.jpg"};

TEST(IdIndexTest, FindsWhatAPersonMeans) {
  const IdIndex index(kIds, "data/photos/");
  EXPECT_EQ(index.Find("card2\\img_1.jpg", ""), 1);
  EXPECT_EQ(index.Find("./card1/IMG_1.JPG", ""), 0);
  EXPECT_EQ(index.Find("cafe\u0301.png", ""), 2);
  EXPECT_EQ(index.Find("top", ""), 3);
  EXPECT_EQ(index.Find("D:\\trip\\Photos\\top.jpg", ""), 3);
}

TEST(IdIndexTest, NeverGuesses) {
  const IdIndex index(kIds, "photos");
  EXPECT_THAT([&] { index.Find("IMG_1.JPG", "t.csv, line 2"); },
              ThrowsMessage<Error>(HasSubstr("line 2: \"IMG_1.JPG\" fits 2 items")));
  EXPECT_THAT([&] { index.Find("card3/top.jpg", ""); },
              ThrowsMessage<Error>(HasSubstr("Did you mean \"top.jpg\"?")));
  EXPECT_THAT([&] { index.Find("top.png", ""); },
              ThrowsMessage<Error>(HasSubstr("Did you mean \"top.jpg\"?")));
}

}  // namespace
}  // namespace fewsight
