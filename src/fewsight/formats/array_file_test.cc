#include "fewsight/formats/array_file.h"

#include "fewsight/base/error.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(ArrayFileTest, ReadsWhatItWritesAndRefusesEveryCut) {
  const Matrix matrix = Noise(3, 5, 0);
  const std::string bytes = NpyHeader(matrix).append(NpyValues(matrix));
  EXPECT_EQ(ArrayFile(InputFile("a.npy", bytes)).ReadMatrix(), matrix);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(ArrayFile(InputFile("a.npy", bytes.substr(0, size))), Error) << size;
  }
}

TEST(ArrayFileTest, ADamagedHeaderGivesAnErrorOrNoMoreValuesThanThereAre) {
  const Matrix matrix = Noise(3, 5, 0);
  const std::string whole = NpyHeader(matrix).append(NpyValues(matrix));
  for (std::size_t at = 0; at < 80; ++at) {
    for (const char replacement : {'9', '\0', '\xff', ')', 'U'}) {
      std::string bytes = whole;
      bytes[at] = replacement;
      ReasonForFailure(
          [&] { EXPECT_LE(ArrayFile(InputFile("a.npy", bytes)).ReadMatrix().values().size(), 15U); });
    }
  }
}

TEST(ArrayFileTest, IdxIsBigEndian) {
  const std::string bytes("\0\0\x0b\1\0\0\0\2\1\0\xff\xfe", 12);
  EXPECT_EQ(ArrayFile(InputFile("labels", bytes)).ReadStrings(), (std::vector<std::string>{"256", "-2"}));
}

}  // namespace
}  // namespace fewsight
