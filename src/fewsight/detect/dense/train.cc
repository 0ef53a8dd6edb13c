#include "fewsight/detect/dense/train.h"

#include "fewsight/detect/dense/head_trainer.h"
#include "fewsight/detect/dense/parameters.h"

namespace fewsight {
namespace {

// Consecutive photos whose tokens fit into memory together, in rounds of like size.
std::vector<std::span<PhotoViews>> SplitIntoRounds(std::span<PhotoViews> photos) {
  Index total = 0;
  for (const PhotoViews& photo : photos) total += photo.patches();
  const Index count = CeilDiv(total, kViews.patches_in_memory);
  std::vector<std::span<PhotoViews>> rounds;
  for (Index i = 0, first = 0, patches = 0; i < std::ssize(photos); ++i) {
    patches += photos[i].patches();
    if (patches * count < total * (std::ssize(rounds) + 1) && i + 1 < std::ssize(photos)) continue;
    rounds.push_back(photos.subspan(first, i + 1 - first));
    first = i + 1;
  }
  return rounds;
}

ColumnScaling MeasureTokens(std::span<const PhotoViews> photos, Random& random) {
  constexpr Index kSample = 8000;
  constexpr float kMinDeviation = 0.01F;  // For blank photos. A token's values are about 1.
  Matrix sample = Matrix::Uninitialised(kSample, photos[0].views[0].features.tokens.cols());
  for (Index i = 0; i < kSample; ++i) {
    const std::vector<View>& views = photos[i % std::ssize(photos)].views;
    const TileFeatures& features = views[random.Below(std::ssize(views))].features;
    features.GetToken(random.Below(features.tokens.rows()), sample.row(i));
  }
  auto [mean, deviation] = MeasureColumns(sample);
  for (float& value : deviation) value = 1 / std::max(value, kMinDeviation);
  return {std::move(mean), std::move(deviation)};
}

class Training {
 public:
  Training(const DetectionDataset& dataset, const DenseOptions& options, Progress& progress)
      : dataset_(dataset), cache_(options.cache), progress_(progress), random_(options.seed) {
    scanner_.backbone = std::make_shared<Backbone>(*options.network, options.float32);
    scanner_.resolution = ChooseResolution(dataset, options.network->patch_size, options.input_size);
    const bool mirror = !HasHandedClass(dataset, random_);
    photos_ = PlanViews(dataset, scanner_, mirror, random_);
    // With fewer, a head would miss too much of the little that there is.
    holds_out_ = std::ranges::count_if(photos_, [&](const PhotoViews& one) {
                   return std::ranges::any_of(dataset.photos[one.photo].boxes, &GroundTruthBox::counts);
                 }) >= kHeads.count;
  }

  TrainedDense Run() {
    const Backbone& backbone = *scanner_.backbone;
    const HeadShape shape{.token_width = backbone.token_width(),
                          .width = kHeads.width,
                          .cell_width = kHeads.cell_width,
                          .classes = std::ssize(dataset_.classes)};
    const Schedule schedule = PlanSchedule(photos_);
    for (int fold = 0; fold < kHeads.count; ++fold) trainers_.emplace_back(shape, schedule, random_.Bits());

    const std::vector<std::span<PhotoViews>> rounds = SplitIntoRounds(photos_);
    for (Index round = 0; round < std::ssize(rounds); ++round) {
      if (round > 0) Forget(rounds[round - 1]);
      Describe(rounds[round]);
      if (round == 0) scanner_.scaling = MeasureTokens(rounds[0], random_);
      Train(rounds[round], schedule.steps * (round + 1) / std::ssize(rounds), holds_out_);
    }
    std::vector<HeldOut> held_out;
    if (holds_out_) {
      held_out = DetectHeldOut();
      // After several rounds it would tilt the heads to the last, and they have seen photos enough.
      if (rounds.size() == 1) Train(photos_, schedule.steps + schedule.refit_steps, /*hold_out=*/false);
    }
    for (const HeadTrainer& trainer : trainers_) scanner_.heads.push_back(trainer.head());
    return {std::move(scanner_), std::move(held_out)};
  }

 private:
  Photo Load(Index photo) const {
    return dataset_.load(photo, scanner_.MinSide(dataset_.photos[photo].shape));
  }

  // A large photo takes much memory, and its tiles are work enough for the threads, so those go one by one.
  void EachPhoto(Index count, const std::function<void(Index)>& work) const {
    constexpr int kLargeZoom = 4;
    if (scanner_.resolution.zoom < kLargeZoom) return ParallelEach(count, work);
    for (Index i = 0; i < count; ++i) work(i);
  }

  void Describe(std::span<PhotoViews> photos) {
    Index views = 0;
    for (const PhotoViews& photo : photos) {
      views += std::ssize(photo.views);
      for (const View& view : photo.views) scanner_.backbone->Prepare(view.tile.side, progress_);
    }
    progress_.Begin("Describing the boxed photos", views);
    EachPhoto(std::ssize(photos), [&](Index i) {
      const Photo photo = Load(photos[i].photo);
      ParallelEach(std::ssize(photos[i].views), [&](Index v) {
        View& view = photos[i].views[v];
        view.features = scanner_.backbone->Describe(photo, view.tile, cache_);
        progress_.Advance();
      });
    });
  }

  static void Forget(std::span<PhotoViews> photos) {
    for (PhotoViews& photo : photos) photo.views.clear();
  }

  void Train(std::span<const PhotoViews> photos, Index last_step, bool hold_out) {
    progress_.Begin("Training", kHeads.count * (last_step - trainers_[0].step()));
    ParallelEach(kHeads.count, [&](Index fold) {
      std::vector<const View*> views;
      for (const PhotoViews& photo : photos) {
        if (hold_out && photo.fold == fold) continue;
        for (const View& view : photo.views) views.push_back(&view);
      }
      trainers_[fold].Train(views, scanner_.scaling, last_step, progress_);
    });
  }

  // By the head that never saw the photo. Only tiles that are not in memory need the photo again.
  HeldOut DetectUnseen(const PhotoViews& own) const {
    const auto view_of = [&](const Tile& tile) { return std::ranges::find(own.views, tile, &View::tile); };
    const ImageShape shape = dataset_.photos[own.photo].shape;
    std::optional<Photo> photo;
    if (std::ranges::count(scanner_.Tiles(shape), own.views.end(), view_of) > 0) photo = Load(own.photo);
    return {own.photo, DetectWith(scanner_, {&trainers_[own.fold].head(), 1}, shape, [&](const Tile& tile) {
              progress_.ThrowIfCancelled();
              const auto view = view_of(tile);
              return view != own.views.end() ? view->features
                                             : scanner_.backbone->Describe(*photo, tile, cache_);
            })};
  }

  // The last photos, which are still in memory.
  std::vector<HeldOut> DetectHeldOut() const {
    Index count = 0;
    for (Index tiles = 0; count < std::ssize(photos_) && tiles < kViews.held_out_tiles; ++count)
      tiles += std::ssize(scanner_.Tiles(dataset_.photos[photos_.rbegin()[count].photo].shape));
    std::vector<HeldOut> held_out(count);
    progress_.Begin("Checking on held-out photos", count);
    EachPhoto(count, [&](Index i) {
      held_out[i] = DetectUnseen(photos_.rbegin()[i]);
      progress_.Advance();
    });
    std::ranges::sort(held_out, {}, &HeldOut::photo);
    return held_out;
  }

  const DetectionDataset& dataset_;
  TokenCache* cache_;
  Progress& progress_;
  Random random_;
  DenseScanner scanner_;
  std::vector<PhotoViews> photos_;
  std::vector<HeadTrainer> trainers_;  // One for each fold.
  bool holds_out_ = false;
};

}  // namespace

TrainedDense TrainDense(const DetectionDataset& dataset, const DenseOptions& options, Progress& progress) {
  return Training(dataset, options, progress).Run();
}

}  // namespace fewsight
