#include "fewsight/detect/hog/train.h"

#include <cmath>
#include <deque>

#include "fewsight/base/parallel.h"
#include "fewsight/detect/hog/fit_rescorers.h"
#include "fewsight/detect/hog/parameters.h"
#include "fewsight/detect/hog/template_trainer.h"
#include "fewsight/math/quantile.h"

namespace fewsight {
namespace {

constexpr Index kPhotosPerPass = 200;  // Each pass draws its own, so time and memory have a bound.
constexpr Index kMaxBoxedPhotos = 1500;

double LogAspect(const Box& box) { return std::log(box.width / box.height); }
double LogAspect(WindowShape shape) {
  return std::log(double(shape.cols - 2 * kContext) / double(shape.rows - 2 * kContext));
}

// One shape, or three where there are boxes enough and they differ.
HogClass PlanClass(const DetectionDataset& dataset, int label, bool paper) {
  std::vector<float> aspects;
  std::vector<float> sides;
  for (const AnnotatedImage& photo : dataset.photos) {
    for (const GroundTruthBox& object : photo.boxes) {
      if (object.label != label || !object.counts()) continue;
      aspects.push_back(static_cast<float>(LogAspect(object.box)));
      sides.push_back(static_cast<float>(std::sqrt(object.box.area())));
    }
  }
  HogClass plan{
      .sizes = {kTemplates.smaller * Quantile(sides, 0.02), kTemplates.larger * Quantile(sides, 1)}};
  const double cells =
      Quantile(sides, 0.05) < kTemplates.small_side ? kTemplates.cells_if_small : kTemplates.cells;
  const int shapes =
      sides.empty() ? 0
      : !paper && sides.size() >= kTemplates.min_boxes_for_three &&
              Quantile(aspects, 5.0 / 6) - Quantile(aspects, 1.0 / 6) > kTemplates.min_aspect_spread
          ? 3
          : 1;
  for (int s = 0; s < shapes; ++s) {
    const double aspect = std::exp(std::clamp(Quantile(aspects, (s + 0.5) / shapes), -2.8F, 2.8F));
    const auto side = [](double square) {
      return std::max<Index>(2, std::lround(std::sqrt(square))) + 2 * kContext;
    };
    const WindowShape shape{side(cells * aspect), side(cells / aspect)};
    if (std::ranges::count(plan.templates, shape, &Template::shape) == 0) plan.templates.push_back({shape});
  }
  return plan;
}

struct Yield {
  WindowSamples windows;
  WindowSamples near_misses;
};

class Training {
 public:
  Training(const DetectionDataset& dataset, const HogOptions& options, Progress& progress)
      : dataset_(dataset), options_(options), progress_(progress), random_(options.seed) {
    scanner_.channels.curvature = paper();
    scanner_.photo_sides = {HUGE_VAL, 0};
    scanner_.method = options.method;
    for (const AnnotatedImage& photo : dataset.photos) {
      const double side = std::max(photo.shape.width, photo.shape.height);
      scanner_.photo_sides = {std::min(scanner_.photo_sides.min, side),
                              std::max(scanner_.photo_sides.max, side)};
    }
    for (int label = 0; label < std::ssize(dataset.classes); ++label)
      scanner_.classes.push_back(PlanClass(dataset, label, paper()));
    if (!paper()) ChoosePalette();
    for (int label = 0; const HogClass& one : scanner_.classes) {
      for (const Template& model : one.templates)
        trainers_.emplace_back(scanner_.method, scanner_.channels, label, model.shape, one.sizes);
      ++label;
    }
    thrift_ = std::min(1.0, 3.0 / static_cast<double>(trainers_.size()));
  }

  TrainedHog Run() {
    Start();
    // Selection changes which negatives are hard, so another round follows it.
    const int rounds = paper() ? 3 : 2;
    for (int round = 0; round < rounds; ++round) {
      EachTrainer([&](Index t) {
        if (round == 2 && Uses(PaperPart::kSelection)) trainers_[t].SelectFeatures(options_.seed, progress_);
        if (round == 0) {
          trainers_[t].FitQuickly();
        } else {
          trainers_[t].FitSvm(copies_[t], progress_);
        }
        if (round > 0) trainers_[t].DropEasyNegatives();
      });
      Mine(/*near_misses=*/round == 1 && !paper());
    }
    progress_.Begin("Fitting", 0);
    const std::vector<std::optional<Template>> fits =
        ParallelMap(std::ssize(trainers_) * (kDetectorFolds + 1), 1, [&](Index fit, Index) {
          const Index t = fit / (kDetectorFolds + 1);
          const int fold = static_cast<int>(fit % (kDetectorFolds + 1));
          return trainers_[t].Finish(fold < kDetectorFolds ? std::optional(fold) : std::nullopt, copies_[t],
                                     progress_);
        });
    FoldTemplates folds(kDetectorFolds, std::vector<std::vector<Template>>(scanner_.classes.size()));
    for (HogClass& one : scanner_.classes) one.templates.clear();
    for (std::size_t fit = 0; fit < fits.size(); ++fit) {
      const int label = trainers_[fit / (kDetectorFolds + 1)].label();
      const std::size_t fold = fit % (kDetectorFolds + 1);
      if (fits[fit])
        (fold < kDetectorFolds ? folds[fold][label] : scanner_.classes[label].templates)
            .push_back(*fits[fit]);
    }
    trainers_.clear();
    TrainedHog trained{.held_out = FitRescorers(dataset_, Draw(kPhotosPerPass), folds, scanner_, progress_)};
    for (const HeldOut& one : trained.held_out) {
      for (std::size_t label = 0; label < scanner_.classes.size(); ++label)
        trained.unseen &=
            scanner_.classes[label].templates.empty() || !folds[FoldOf(one.photo)][label].empty();
    }
    trained.scanner = std::move(scanner_);
    return trained;
  }

 private:
  bool paper() const { return options_.method == Method::kPaper; }
  bool Uses(PaperPart part) const { return std::ranges::count(options_.without, part) == 0; }

  std::vector<Index> Draw(Index count) {
    std::vector<Index> photos = random_.Sample(std::ssize(dataset_.photos), count);
    std::ranges::sort(photos);
    return photos;
  }

  Photo Load(Index photo) const {
    return dataset_.load(photo, scanner_.MinSide(dataset_.photos[photo].shape));
  }
  void EachTrainer(const std::function<void(Index)>& work) const {
    ParallelEach(std::ssize(trainers_), work);
  }

  // A count of windows for each template, shared among the photos of a pass.
  Index Share(double windows, std::span<const Index> photos) const {
    return static_cast<Index>(std::ceil(thrift_ * windows / static_cast<double>(photos.size())));
  }

  // Half its colours are the objects'.
  void ChoosePalette() {
    const std::vector<Index> photos = Draw(32);
    std::vector<Planes> samples(2 * photos.size());
    ParallelEach(std::ssize(photos), [&](Index i) {
      const Photo photo = dataset_.load(photos[i], 64);
      const std::vector<GroundTruthBox>& boxes = dataset_.photos[photos[i]].boxes;
      samples[2 * i] = photo.Resize(16, 16);
      samples[2 * i + 1] = boxes.empty() ? samples[2 * i] : photo.Cut(boxes[i % boxes.size()].box, 8, 8);
    });
    scanner_.channels.palette = LearnPalette(samples, random_);
  }

  // A box teaches the shape of its class that fits it best, and any that fit nearly as well.
  bool Teaches(const GroundTruthBox& object, const TemplateTrainer& trainer) const {
    if (object.label != trainer.label() || !object.counts()) return false;
    const auto misfit = [&](const Template& model) {
      return std::abs(LogAspect(model.shape) - LogAspect(object.box));
    };
    return std::ranges::all_of(scanner_.classes[object.label].templates, [&](const Template& other) {
      return misfit(trainer.model()) <= misfit(other) + kTemplates.aspect_slack;
    });
  }

  void Start() {
    const double max_positives = kMining.positives * thrift_;
    const std::vector<Index> photos = Draw(kMaxBoxedPhotos);
    std::vector<double> shares;  // Of its boxes that each template uses.
    for (const TemplateTrainer& trainer : trainers_) {
      double boxes = 0;
      for (const Index photo : photos)
        boxes +=
            double(std::ranges::count_if(dataset_.photos[photo].boxes, [&](const GroundTruthBox& object) {
              return Teaches(object, trainer);
            }));
      copies_.push_back(static_cast<int>(std::clamp(max_positives / std::max(boxes, 1.0), 1.0, 4.0)));
      shares.push_back(max_positives / std::max(boxes, 1.0));
    }
    const Index stride = CeilDiv(std::ssize(photos), kPhotosPerPass);
    Pass("Cutting examples", photos,
         [&](Index i, const AnnotatedImage& truth, Random& random, std::span<Yield> out) {
           const Photo photo = Load(photos[i]);
           const std::optional<Pyramid> pyramid =
               i % stride == 0 ? std::optional(scanner_.BuildPyramid(photo)) : std::nullopt;
           for (std::size_t t = 0; t < trainers_.size(); ++t) {
             for (const GroundTruthBox& object : truth.boxes) {
               if (Teaches(object, trainers_[t]) && random.Uniform() < shares[t])
                 trainers_[t].CutPositives(photo, object.box, copies_[t], random, out[t].windows);
             }
             if (pyramid)
               trainers_[t].DrawNegatives(*pyramid, truth, stride * Share(kMining.random_negatives, photos),
                                          random, out[t].windows);
           }
         });
    std::vector<char> handed(trainers_.size());
    EachTrainer([&](Index t) { handed[t] = trainers_[t].IsHanded(copies_[t]) ? 1 : 0; });
    for (std::size_t t = 0; t < trainers_.size(); ++t)
      scanner_.classes[trainers_[t].label()].mirrored &= handed[t] == 0;
    EachTrainer([&](Index t) {
      if (scanner_.classes[trainers_[t].label()].mirrored) trainers_[t].Mirror();
      if (paper()) trainers_[t].UseOnly(Uses(PaperPart::kCurvature), Uses(PaperPart::kSelfSimilarity));
    });
  }

  void Mine(bool near_misses) {
    const std::vector<Index> photos = Draw(kPhotosPerPass);
    std::vector<double> boxes(scanner_.classes.size());
    for (const Index photo : photos) {
      for (const GroundTruthBox& object : dataset_.photos[photo].boxes)
        boxes[std::max(object.label, 0)] += object.counts() ? 1 : 0;
    }
    Pass("Learning from mistakes", photos,
         [&](Index i, const AnnotatedImage& truth, Random& random, std::span<Yield> out) {
           const Pyramid pyramid = scanner_.BuildPyramid(Load(photos[i]));
           for (std::size_t t = 0; t < trainers_.size(); ++t) {
             out[t].windows = trainers_[t].MineNegatives(
                 pyramid, truth, photos[i], std::min<Index>(Share(kMining.hard_negatives, photos), 200));
             if (near_misses)
               out[t].near_misses = trainers_[t].FindNearMisses(
                   pyramid, truth,
                   std::min(25.0, kMining.near_misses * thrift_ / std::max(1.0, boxes[trainers_[t].label()])),
                   random);
           }
         });
  }

  // `work` fills a yield for each trainer. Those join the trainers a few photos at a time, to save memory.
  void Pass(const char* stage, std::span<const Index> photos,
            const std::function<void(Index, const AnnotatedImage&, Random&, std::span<Yield>)>& work) {
    const std::uint64_t seed = random_.Bits();
    const Index batch = 8 * Index{ThreadCount()};
    progress_.Begin(stage, std::ssize(photos));
    for (Index first = 0; first < std::ssize(photos); first += batch) {
      const auto yields = ParallelMap(std::min(batch, std::ssize(photos) - first), 1, [&](Index i, Index) {
        Random random(seed + first + i);
        std::vector<Yield> own(trainers_.size());
        work(first + i, dataset_.photos[photos[first + i]], random, own);
        progress_.Advance();
        return own;
      });
      EachTrainer([&](Index t) {
        for (Index i = 0; i < std::ssize(yields); ++i) {
          trainers_[t].AddWindows(yields[i][t].windows, photos[first + i]);
          trainers_[t].AddNearMisses(yields[i][t].near_misses, photos[first + i]);
        }
      });
    }
  }

  const DetectionDataset& dataset_;
  const HogOptions& options_;
  Progress& progress_;
  Random random_;
  HogScanner scanner_;
  std::deque<TemplateTrainer> trainers_;
  std::vector<int> copies_;  // Of each positive, for each trainer.
  double thrift_ = 1;        // Many templates share the memory of three.
};

}  // namespace

TrainedHog TrainHog(const DetectionDataset& dataset, const HogOptions& options, Progress& progress) {
  return Training(dataset, options, progress).Run();
}

}  // namespace fewsight
