/* The plain C interface of the module that runs networks on OpenVINO. The module is loaded only when a
   network is needed, and nothing else sees OpenVINO's headers or depends on its C++ ABI. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct FewsightTensor {
  const char* name;
  const float* values;
  const int64_t* shape;
  size_t rank;
};

enum FewsightArchitecture { kFewsightDinov2, kFewsightResnet, kFewsightOnnx };
enum FewsightOutput { kFewsightPooled, kFewsightPatches, kFewsightPooledAndPatches, kFewsightProbabilities };

struct FewsightNetworkSpec {
  enum FewsightArchitecture architecture;
  enum FewsightOutput output;
  const struct FewsightTensor* tensors; /* The publisher's weights. They are copied. */
  size_t tensor_count;
  const char* onnx_path;
  int side;    /* Of the input, unless an ONNX file fixes its own. */
  int bf16;    /* Whether to compute in bfloat16 instead of float32. */
  int int8;    /* Whether the products of dinov2 are in 8-bit integers. */
  int threads; /* That will call `run` at once. */
};

struct FewsightNetworkInfo {
  int width;
  int height;
  int channels;
  int64_t outputs;
};

enum { kFewsightErrorBytes = 2048 };

/* `open` and `run` return 0 on failure, with the reason in `error`. */
struct FewsightModule {
  void* (*open)(const struct FewsightNetworkSpec* spec, struct FewsightNetworkInfo* info, char* error);
  /* One image, as normalised planes, on the calling thread alone. */
  int (*run)(void* network, const float* planes, float* out, char* error);
  void (*close)(void* network);
};

const struct FewsightModule* fewsight_module(void);

#ifdef __cplusplus
}
#endif
