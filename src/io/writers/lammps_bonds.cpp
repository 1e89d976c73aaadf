#include "io/writers/lammps_bonds.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace loup {
namespace {

/// Lengths that differ by less than this share are one length, rounded in different ways.
constexpr double kRounding = 1e-12;

}  // namespace

LammpsBonds::LammpsBonds(const TrajectoryHeader& header, bool keeps_types)
    : header_(header), coeffs_(header.bond_coeffs) {
  const std::vector<Bond>& bonds = header.topology.bonds;
  coeffs_.resize(bonds.empty() && !keeps_types ? 0 : header.topology.bond_types);
  std::vector<std::map<double, std::int64_t>> by_length(coeffs_.size());
  for (const Bond& bond : bonds) {
    std::int64_t& type = types_.emplace_back(bond.type);
    auto& known = by_length[type];
    const bool has_own_length = !coeffs_[type].style.empty() && !header.bond_coeffs[type].length;
    if (!has_own_length || header.bond_lengths.empty()) continue;
    const double length = header.bond_lengths[types_.size() - 1];
    const auto near = known.lower_bound(length * (1 - kRounding));
    if (near != known.end() && near->first <= length * (1 + kRounding)) {
      type = near->second;
      continue;
    }
    if (!known.empty()) {
      type = std::ssize(coeffs_);
      coeffs_.push_back(header.bond_coeffs[bond.type]);
    }
    coeffs_[type].length = length;
    known[length] = type;
  }
  for (BondCoeff& coeff : coeffs_) {
    if (coeff.style.empty() || !coeff.length) coeff.style = "zero";
    if (std::ranges::count(styles_, coeff.style) == 0) styles_.push_back(coeff.style);
  }
}

std::string LammpsBonds::settings(const Frame& frame) const {
  if (coeffs_.empty()) return "";
  const auto weight = [&](int links) { return links <= header_.excluded_links ? 0 : 1; };
  // LAMMPS finds a partner through a periodic face only among its ghosts.
  double longest = 0;
  for (const Bond& bond : header_.topology.bonds) {
    const Vec3 apart = frame.position[bond.ends[0]] - frame.position[bond.ends[1]];
    longest = std::max(longest, norm(frame.box.nearest_image(apart)));
  }
  return fmt::format("; bond_style {}{}; special_bonds lj/coul {} {} {}; comm_modify cutoff {:.3g}",
                     styles_.size() > 1 ? "hybrid " : "", fmt::join(styles_, " "), weight(1),
                     weight(2), weight(3), 2 * longest);
}

void LammpsBonds::print_counts(TextPrinter& out) const {
  if (!coeffs_.empty()) out.print("{} bonds\n{} bond types\n", types_.size(), coeffs_.size());
}

void LammpsBonds::print_coeffs(TextPrinter& out) const {
  if (coeffs_.empty()) return;
  const bool hybrid = styles_.size() > 1;
  out.print("\nBond Coeffs # {}\n\n", hybrid ? "hybrid" : styles_[0]);
  for (std::size_t type = 0; type < coeffs_.size(); ++type) {
    const auto& [style, k, length, epsilon, sigma] = coeffs_[type];
    out.print("{}{}", type + 1, hybrid ? " " + style : "");
    if (style == "harmonic") out.print(" {} {}", k / 2, *length);
    if (style == "fene") out.print(" {} {} {} {}", k, *length, epsilon, sigma);
    out.print("\n");
  }
}

void LammpsBonds::print_bonds(TextPrinter& out) const {
  if (!types_.empty()) out.print("\nBonds\n\n");
  for (std::size_t k = 0; k < types_.size(); ++k) {
    out.column(k + 1);
    out.column(types_[k] + 1);
    for (const std::int64_t end : header_.topology.bonds[k].ends)
      out.column(header_.topology.id[end]);
    out.end_row();
  }
}

}  // namespace loup
