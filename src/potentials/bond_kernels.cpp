#include "potentials/bond_kernels.hpp"

#include "parallel/simd.hpp"
#include "potentials/fene.hpp"
#include "potentials/harmonic.hpp"

namespace loup {
namespace {

/// It goes on to the end of the last vector of four, which the batch has values for.
template <class Formula>
LOUP_VECTORISED void find_bond_forces(BondBatch& __restrict batch) {
  for (std::size_t n = 0, size = (batch.size + 3) / 4 * 4; n < size; ++n)
    batch.force_over_r[n] = Formula::force_over_r(batch.values_of(n), batch.r2[n]);
}

template <class Formula>
constexpr BondKernel bond_kernel(std::string_view name, bool is_finite = false) {
  return {name, [](BondBatch& batch) { find_bond_forces<Formula>(batch); }, &Formula::energy,
          is_finite};
}

constexpr std::array kBondKernels{
    bond_kernel<Harmonic>("harmonic"),
    bond_kernel<Fene>("fene", /*is_finite=*/true),
};

}  // namespace

std::span<const BondKernel> bond_kernels() { return kBondKernels; }

}  // namespace loup
