// One template's windows, and the fits to them.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "fewsight/base/kinds.h"
#include "fewsight/base/progress.h"
#include "fewsight/detect/dataset.h"
#include "fewsight/detect/hog/scan.h"
#include "fewsight/math/any_matrix.h"

namespace fewsight {

// Windows of one photo, before they join the others.
struct WindowSamples {
  std::vector<float> values;
  std::vector<float> targets;  // For each window its sign, or the four changes from its box to the object's.
  std::vector<Window> places;  // Of those that were mined.
};

class TemplateTrainer {
 public:
  // It refers to the channels.
  TemplateTrainer(Method method, const Channels& channels, int label, WindowShape shape, SizeRange sizes);

  int label() const { return label_; }
  const Template& model() const { return model_; }

  // These are safe on any thread. The first gives the box itself, then shifted and scaled within the
  // pyramid's steps.
  void CutPositives(const Photo& photo, const Box& box, int copies, Random& random, WindowSamples& out) const;
  void DrawNegatives(const Pyramid& pyramid, const AnnotatedImage& truth, Index count, Random& random,
                     WindowSamples& out) const;
  WindowSamples MineNegatives(const Pyramid& pyramid, const AnnotatedImage& truth, Index photo,
                              Index max_count) const;
  WindowSamples FindNearMisses(const Pyramid& pyramid, const AnnotatedImage& truth, double each,
                               Random& random) const;

  void AddWindows(const WindowSamples& samples, Index photo);
  void AddNearMisses(const WindowSamples& samples, Index photo);

  // Whether its positives all face one way, as arrows do. If not, Mirror makes every window stand for its
  // mirror image too.
  bool IsHanded(int copies) const;
  void Mirror();

  void UseOnly(bool curvature, bool self_similarity);  // Of the paper's features beside the gradients.

  void FitQuickly();  // By linear discriminant analysis, for the first mining.
  void FitSvm(int copies, const Progress& progress);
  void DropEasyNegatives();
  void SelectFeatures(std::uint64_t seed, const Progress& progress);  // The paper's.

  // The last fit, on all photos or without a fold's. Nothing if those lack a sign.
  std::optional<Template> Finish(std::optional<int> without_fold, int copies, const Progress& progress) const;

 private:
  bool IsBackground(const Box& box, const AnnotatedImage& truth) const;
  void Take(const Pyramid& pyramid, Window window, WindowSamples& out) const;
  void Symmetrise(std::span<float> values) const;
  void KeepOnly(std::vector<float> kept);
  Template Svm(std::span<const Index> rows, int copies, const Progress& progress) const;
  Template Discriminant(std::span<const Index> rows) const;
  Matrix Regression(std::span<const Index> rows) const;

  Method method_;
  const Channels& channels_;
  int label_;
  SizeRange sizes_;
  Template model_;
  std::vector<int> mirror_;  // Empty unless windows are averaged with their mirror images.
  std::vector<float> kept_;  // After selection, 1 or 0 for each value.

  AnyMatrix windows_;
  std::vector<float> signs_;
  std::vector<int> photos_;
  std::set<std::pair<Index, Window>> mined_;

  Matrix near_misses_;
  Matrix changes_;
  std::vector<int> near_photos_;
};

}  // namespace fewsight
