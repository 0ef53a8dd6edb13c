// The hot kernels on one core, each beside the peak that bounds it: kernel_probe [avx2].
#include <fmt/format.h>

#include <chrono>
#include <functional>

#include "fewsight/base/random.h"
#include "fewsight/features/maps.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/product.h"
#include "fewsight/math/sparse.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernel_probe.cc"
#include <hwy/foreach_target.h>
// The rest of Highway must follow foreach_target.h.
#include <hwy/highway.h>

#include "fewsight/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fewsight::HWY_NAMESPACE {

// Multiplies and adds in registers alone. `count` is a multiple of 12 vectors.
float ArithmeticKernel(Index count, float factor) {
  Floats sums[12];
  for (int v = 0; v < 12; ++v) sums[v] = Splat(static_cast<float>(v));
  for (Index i = 0; i < count; i += 12 * kLanes) {
    for (Floats& sum : sums) sum = hn::MulAdd(sum, Splat(factor), Splat(factor));
  }
  for (int v = 1; v < 12; ++v) sums[0] = hn::Add(sums[0], sums[v]);
  return hn::GetLane(sums[0]);
}

float ReadKernel(const float* values, Index count) {
  Floats sums[8];
  for (Floats& sum : sums) sum = Splat(0);
  for (Index i = 0; i + 8 * kLanes <= count; i += 8 * kLanes) {
    for (Index v = 0; v < 8; ++v) sums[v] = hn::Add(sums[v], Load(values + i + v * kLanes));
  }
  for (int v = 1; v < 8; ++v) sums[0] = hn::Add(sums[0], sums[v]);
  return hn::GetLane(hn::SumOfLanes(kFloats, sums[0]));
}

}  // namespace fewsight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewsight {

HWY_EXPORT(ArithmeticKernel);
HWY_EXPORT(ReadKernel);

namespace {

volatile float sink = 0;  // Keeps results from being optimised away.

// Billions a second, at the best of the calls in a third of a second.
double Rate(double amount, const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (const auto first = Clock::now(); Clock::now() - first < std::chrono::milliseconds(333);) {
    const auto start = Clock::now();
    work();
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  return amount / best.count() / 1e9;
}

void PrintRow(std::string_view name, double rate, double peak, std::string_view unit) {
  fmt::print("{}\t{:.0f} of {:.0f} {}\t{:.0f}%\n", name, rate, peak, unit, 100 * rate / peak);
}

void ByArithmetic(std::string_view name, double operations, const std::function<void()>& work) {
  constexpr Index kCount = Index{192} * 100'000;
  const double peak = Rate(2.0 * kCount, [] { sink = HWY_DYNAMIC_DISPATCH(ArithmeticKernel)(kCount, 0.5F); });
  PrintRow(name, Rate(operations, work), peak, "GFLOP/s");
}

// The peak is that of reading, in order, data as large as the kernel's own.
void ByBandwidth(std::string_view name, double bytes, Index footprint, const std::function<void()>& work) {
  const Matrix data(1, footprint / 4, 1);
  const double peak = Rate(static_cast<double>(footprint),
                           [&] { sink = HWY_DYNAMIC_DISPATCH(ReadKernel)(data.data(), data.cols()); });
  PrintRow(name, Rate(bytes, work), peak, "GB/s");
}

void Products() {
  const Matrix a(1024, 768, 1);
  Matrix out(1024, 1024);
  ByArithmetic("Dense products, in every job", 2.0 * 1024 * 1024 * 768,
               [&] { MultiplyBlock(a, Layout::kAsIs, a, Layout::kTransposed, out); });
  const Matrix weights(13, 336, 1);
  const Matrix cells(336, 160, 1);
  ByArithmetic("A template along a row of cells", 2.0 * 13 * 336 * 160,
               [&] { MultiplyNarrow(weights, cells, out.view().Rows(0, 13).Cols(0, 160)); });
}

void Graph() {
  constexpr Index kItems = 60'000;
  constexpr Index kLinks = 30;
  Random random(0);
  SparseMatrix graph;
  for (Index i = 0; i < kItems; ++i) {
    for (Index link = 0; link < kLinks; ++link) graph.Add((i + random.Below(2000)) % kItems, 1);
    graph.EndRow();
  }
  const Matrix dense(kItems, kPanelWidth, 1);
  Matrix out(kItems, kPanelWidth);
  ByBandwidth("Spreading labels over the graph", kItems * kLinks * (8.0 + 4 * kPanelWidth),
              8 * kItems * (kLinks + kPanelWidth),
              [&] { MultiplySparseRows(graph.Rows(0, kItems), dense, out); });
}

void Words() {
  constexpr Index kNodes = 256;
  const Matrix tree(kNodes * 128, 32, 1);
  const std::vector<std::int8_t> descriptor(128, 1);
  const std::vector<Index> order = Random(0).Sample(kNodes, kNodes);
  ByBandwidth("A descriptor's word", 4.0 * kNodes * 128 * 32, 4 * kNodes * 128 * 32, [&] {
    for (const Index node : order) BestColumn(descriptor.data(), tree.Rows(128 * node, 128 * (node + 1)));
  });
  const Matrix picture(480, 640, 1);
  Matrix out(480, 640);
  // Two passes over 7 pairs of pixels, each an addition and a multiply-add.
  ByArithmetic("Blurring, for SIFT", 480.0 * 640 * 2 * 7 * 3, [&] { Blur(picture, 2, out); });
}

void Margins() {
  constexpr Index kRows = 5000;
  constexpr Index kCols = 4000;
  const Matrix rows(kRows, kCols, 1);
  const std::vector<Index> order = Random(0).Sample(kRows, kRows);
  ByBandwidth("An SVM's margins", 4.0 * kRows * kCols, 4 * kRows * kCols, [&] {
    for (const Index i : order) sink = Dot(rows.row(i), rows.row(0));
  });
}

}  // namespace
}  // namespace fewsight

int main(int argc, char** /*argv*/) {               // NOLINT(bugprone-exception-escape)
  if (argc > 1) hwy::DisableTargets(HWY_AVX2 - 1);  // Better targets have lower bits.
  fewsight::Products();
  fewsight::Graph();
  fewsight::Words();
  fewsight::Margins();
}
#endif
