#include "core/random.hpp"

#include <Random123/philox.h>

#include <Random123/boxmuller.hpp>

namespace loup {

std::array<std::uint64_t, 4> Random::bits(std::int64_t id, std::int64_t step) const {
  const auto drawn =
      r123::Philox4x64()({{static_cast<std::uint64_t>(id), static_cast<std::uint64_t>(step), 0, 0}},
                         {{seed_, static_cast<std::uint64_t>(purpose_)}});
  return {drawn[0], drawn[1], drawn[2], drawn[3]};
}

Vec3 Random::normal(std::int64_t id, std::int64_t step) const {
  const auto drawn = bits(id, step);
  const auto first = r123::boxmuller(drawn[0], drawn[1]);
  return {first.x, first.y, r123::boxmuller(drawn[2], drawn[3]).x};
}

}  // namespace loup
