#include "fewsight/model/any_model.h"

#include "fewsight/model/detector.h"

namespace fewsight {

AnyModel LoadAnyModel(const InputFile& source) {
  const ModelFile file = ReadModelFile(source);
  if (IsDetector(file)) return LoadDetector(file, source.name());
  return LoadModel(file, source.name());
}

std::string EncodeAnyModel(const AnyModel& model) {
  return std::holds_alternative<Model>(model) ? EncodeModel(std::get<Model>(model))
                                              : EncodeDetector(std::get<Detector>(model));
}

const FeaturePipeline* PipelineOf(const AnyModel& model) {
  if (const auto* const detector = std::get_if<Detector>(&model)) return &detector->pipeline;
  const std::optional<FeaturePipeline>& pipeline = std::get<Model>(model).pipeline;
  return pipeline ? &*pipeline : nullptr;
}

}  // namespace fewsight
