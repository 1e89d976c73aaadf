#pragma once

namespace loup {

/// The numbers of one bond's potential. A style reads those that it has.
struct BondValues {
  double k = 0;
  double length = 0;
  double epsilon = 0;
  double sigma = 0;
};

}  // namespace loup
