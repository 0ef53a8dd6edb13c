#include "fewsight/detect/dense/scanner.h"

#include "fewsight/detect/dense/decode.h"
#include "fewsight/detect/dense/loss.h"
#include "fewsight/detect/dense/parameters.h"

namespace fewsight {
namespace {

// As DecodeTile takes them.
Matrix MeanAnswers(std::span<const Head> heads, const HeadInput& input) {
  const HeadShape& shape = heads[0].shape;
  const float share = 1 / static_cast<float>(heads.size());
  Matrix answers(kCellsAcross * kCellsAcross * input.tokens.rows(), shape.outputs());
  for (const Head& head : heads) {
    const HeadPass pass(head, input);
    AddScaled(answers.Cols(0, shape.classes), share, Probabilities(shape, pass.output()));
    AddScaled(answers.Cols(shape.sides(), shape.outputs()), share,
              pass.output().Cols(shape.sides(), shape.outputs()));
  }
  return answers;
}

}  // namespace

HeadInput CutInput(const TileFeatures& features, const PatchWindow& window, const ColumnScaling& scaling) {
  HeadInput input{.rows = window.rows,
                  .cols = window.cols,
                  .tokens = Matrix::Uninitialised(window.rows * window.cols, features.tokens.cols())};
  for (Index i = 0; i < input.tokens.rows(); ++i) {
    const auto [y, x] = std::div(i, window.cols);
    features.GetToken((window.top + y) * features.cols + window.left + x, input.tokens.row(i));
    scaling.Apply(input.tokens.row(i), input.tokens.row(i));
  }
  return input;
}

std::vector<Detection> DetectWith(const DenseScanner& scanner, std::span<const Head> heads, ImageShape photo,
                                  const std::function<TileFeatures(const Tile&)>& describe) {
  const std::vector<Tile> tiles = scanner.Tiles(photo);
  std::vector<Detection> found;
  for (const std::vector<Detection>&of_tile : ParallelMap(std::ssize(tiles), 1, [&](Index i, Index) {
         const Tile& tile = tiles[i];
         const HeadInput input =
             CutInput(describe(tile), {.rows = tile.rows, .cols = tile.cols}, scanner.scaling);
         return DecodeTile(heads[0].shape, MeanAnswers(heads, input), tile, tiles[0].box);
       }))
    found.insert(found.end(), of_tile.begin(), of_tile.end());
  return MergeTiles(std::move(found));
}

std::vector<Tile> DenseScanner::Tiles(ImageShape photo) const {
  return CutTiles(photo, resolution, backbone->spec().patch_size);
}

int DenseScanner::MinSide(ImageShape photo) const {
  return MinSideFor(photo, resolution, backbone->spec().patch_size);
}

void DenseScanner::Prepare(Progress& progress) const { backbone->Prepare(resolution.side, progress); }

std::vector<Detection> DenseScanner::Detect(const Photo& photo, TokenCache* cache,
                                            const Progress& progress) const {
  return DetectWith(*this, heads, photo.shape(), [&](const Tile& tile) {
    progress.ThrowIfCancelled();
    return backbone->Describe(photo, tile, cache);
  });
}

}  // namespace fewsight
