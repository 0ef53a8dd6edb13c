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
  const float* values; /* Null where only the name or the shape is meant. */
  const int64_t* shape;
  size_t rank;
};

struct FewsightTensors {
  const struct FewsightTensor* items;
  size_t count;
};

struct FewsightRequest {
  const char* architecture;       /* "onnx", or one that is built from the weights. */
  const char* path;               /* Of an ONNX file. */
  struct FewsightTensors weights; /* The publisher's. They are copied. */
  struct FewsightTensors inputs;  /* Their shapes, unless an ONNX file fixes its own. */
  struct FewsightTensors outputs; /* Their names, and shapes if known. Only these are computed. */
  int bf16;                       /* Whether to compute in bfloat16 instead of float32. */
  int int8;                       /* Whether a transformer's products are in 8-bit integers. */
  int threads;                    /* That will call `run` at once. */
};

enum { kFewsightErrorBytes = 2048 };

/* `open` and `run` return 0 on failure, with the reason in `error`. Tensors are in the request's order. */
struct FewsightModule {
  void* (*open)(const struct FewsightRequest* request, char* error);
  struct FewsightTensor (*shape)(void* network, size_t tensor); /* The inputs, then the outputs. */
  int (*run)(void* network, const float* const* inputs, float* const* outputs,
             char* error); /* On the calling thread alone. */
  void (*close)(void* network);
  float (*white)(void* network); /* What it expects of white, if it normalises pixels itself; else 0. */
};

const struct FewsightModule* fewsight_module(void);

#ifdef __cplusplus
}
#endif
