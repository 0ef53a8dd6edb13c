#pragma once
#include <cstdlib>
inline float Tune(const char* n, float d) {
  const char* v = getenv(n);
  return v ? atof(v) : d;
}
