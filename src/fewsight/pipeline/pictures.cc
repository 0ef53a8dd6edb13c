#include "fewsight/pipeline/pictures.h"

#include "fewsight/base/parallel.h"

namespace fewsight {
namespace {

constexpr std::uintmax_t kWorthCaching = 1
                                         << 18;  // A file of fewer bytes is read sooner than it is looked up.
constexpr Index kBatch = 64;

template <class Values>
std::string_view BytesOf(const Values& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

Fingerprint FingerprintOfItem(const Collection& collection, Index item, Cache& cache) {
  const AnyMatrix& matrix = collection.matrix;
  if (collection.is_sparse())
    return FingerprintOfRow(PictureKind::kMatrixRow, std::array{BytesOf(matrix.sparse.ColumnsOf(item)),
                                                                BytesOf(matrix.sparse.ValuesOf(item))});
  if (!collection.has_images())
    return FingerprintOfRow(PictureKind::kMatrixRow, std::array{BytesOf(matrix.dense.row(item))});
  const Path* const file = collection.images.file(item);
  std::error_code missing;
  if (file == nullptr || std::filesystem::file_size(*file, missing) < kWorthCaching)
    return collection.images.FingerprintOf(item);
  const std::string key = Cache::Key(*file, "fingerprint");
  if (const std::optional<std::string> known = cache.Get(key)) return ParseFingerprint(*known);
  const Fingerprint fingerprint = FingerprintOfFile(*file);
  if (fingerprint != 0) cache.Put(key, FormatFingerprint(fingerprint));
  return fingerprint;
}

}  // namespace

std::vector<Fingerprint> FingerprintAll(const Collection& collection, Cache& cache, Progress& progress) {
  std::vector<Fingerprint> pictures(collection.has_images() || collection.numbered ? collection.size() : 0);
  const Index count = std::ssize(pictures);
  progress.Begin("Telling the pictures apart", count);
  ParallelEach((count + kBatch - 1) / kBatch, [&](Index batch) {
    const Index end = std::min(count, (batch + 1) * kBatch);
    for (Index item = batch * kBatch; item < end; ++item)
      pictures[item] = FingerprintOfItem(collection, item, cache);
    progress.Advance(end - batch * kBatch);
  });
  return pictures;
}

}  // namespace fewsight
