#include "fewsight/math/conjugate_gradients.h"

#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(ConjugateGradientsTest, ReturnsAPlantedSolutionOnARing) {
  constexpr Index kNodes = 1500;
  SparseMatrix ring;
  for (Index i = 0; i < kNodes; ++i) {
    ring.Add((i + 1) % kNodes, 0.5F);
    ring.Add((i + kNodes - 1) % kNodes, 0.5F);
    ring.EndRow();
  }
  Matrix solution = Noise(kNodes, 19, 0);  // More than one panel.
  Scale(solution.Cols(3, 4), 0);
  Matrix rhs = Product(ring, solution);
  Scale(rhs, -1);
  AddScaled(rhs, 1.05F, solution);
  SolveShifted(ring, 1.05F, 1e-6F, rhs, Progress());
  EXPECT_TRUE(Near(rhs, solution, 1e-3F));
}

}  // namespace
}  // namespace fewsight
