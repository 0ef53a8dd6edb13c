// fewsight review
#pragma once

#include "fewsight/jobs/features.h"

namespace fewsight {

struct ReviewOptions : DescribeOptions {  // The input is a collection, or an output folder.
  int port = 0;                           // By default any that is free.
  bool browser = true;
};

inline void VisitOptions(ReviewOptions& options, OptionVisitor& visitor) {
  VisitOptions(static_cast<DescribeOptions&>(options), visitor);
  visitor["INPUT"].help = "A job's output folder, or with -o a collection";
  visitor.Number("port", "N", options.port, {0, 65535}, "0 for any that is free");
  visitor.Flag("no-browser", options.browser, "Only print the address", /*when_given=*/false);
}

}  // namespace fewsight
