#pragma once

namespace loup {

/// The samples that an analysis is going to take.
struct Sampling {
  double count = 0;
  double interval = 0;  // the time from one to the next; 0 if that is not known
};

/// The memory that an analysis needs, in bytes.
struct Footprint {
  double held = 0;     // from one sample to the next, with its results
  double working = 0;  // on top of that, only while it takes a sample or works out its results
};

}  // namespace loup
