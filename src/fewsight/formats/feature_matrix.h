// Feature matrices in the text formats that users bring.
#pragma once

#include <string>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/formats/file.h"
#include "fewsight/math/any_matrix.h"

namespace fewsight {

struct FeatureMatrix {
  AnyMatrix values;
  std::vector<std::string> ids;      // Empty if the file has none.
  std::vector<std::string> columns;  // Empty if the file names none.
  bool omits_zero_columns = false;   // LIBSVM does not say how wide it is.
};

// CSV or TSV, with or without a header and an id column. A label column is left out.
FeatureMatrix ReadDelimitedMatrix(const InputFile& file, Progress& progress);

FeatureMatrix ReadMatrixMarket(const InputFile& file);

// Columns are named by their index as written, because some programs count from 0 and others from 1.
FeatureMatrix ReadLibsvm(const InputFile& file);

}  // namespace fewsight
