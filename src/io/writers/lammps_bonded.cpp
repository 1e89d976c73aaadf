#include "io/writers/lammps_bonded.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace loup {
namespace {

/// Lengths that differ by less than this share are one length, rounded in different ways.
constexpr double kRounding = 1e-12;

bool has_force(const BondedCoeff& coeff) { return coeff.style && !coeff.lacks_length(); }

}  // namespace

LammpsBonded::LammpsBonded(const TrajectoryHeader& header, bool keeps_types)
    : header_(header), coeffs_(header.bonded) {
  for (const BondedKindNames& names : kBondedKinds) {
    const bool has_types = keeps_types || header.topology.count_of(names.kind) > 0;
    coeffs_[names.kind].resize(has_types ? header.topology.types_of(names.kind) : 0);
  }
  split_bond_types();
}

void LammpsBonded::split_bond_types() {
  std::vector<BondedCoeff>& coeffs = coeffs_[kBonds];
  std::vector<std::map<double, std::int64_t>> by_length(coeffs.size());
  for (const Bond& bond : header_.topology.bonds) {
    std::int64_t& type = bond_types_.emplace_back(bond.type);
    auto& known = by_length[type];
    if (header_.bond_lengths.empty() || !header_.bonded[kBonds][type].lacks_length()) continue;
    const double length = header_.bond_lengths[bond_types_.size() - 1];
    const auto near = known.lower_bound(length * (1 - kRounding));
    if (near != known.end() && near->first <= length * (1 + kRounding)) {
      type = near->second;
      continue;
    }
    if (!known.empty()) {
      type = std::ssize(coeffs);
      coeffs.push_back(header_.bonded[kBonds][bond.type]);
    }
    coeffs[type].values[1] = length;
    known[length] = type;
  }
}

std::vector<std::string> LammpsBonded::styles_of(BondedKind kind) const {
  std::vector<std::string> styles;
  if (!header_.lost_styles[kind].empty()) return {};
  for (const BondedCoeff& coeff : coeffs_[kind]) {
    if (coeff.style && !coeff.style->is_named()) return {};
    const std::string name = has_force(coeff) ? coeff.style->lammps_name : "zero";
    if (std::ranges::count(styles, name) == 0) styles.push_back(name);
  }
  return styles;
}

std::string LammpsBonded::settings(const Frame& frame) const {
  std::string text;
  for (const BondedKindNames& names : kBondedKinds) {
    const std::vector<std::string> styles = styles_of(names.kind);
    if (styles.empty()) continue;
    text += fmt::format("; {}_style {}{}", names.name, styles.size() > 1 ? "hybrid " : "",
                        fmt::join(styles, " "));
  }
  if (coeffs_[kBonds].empty()) return text;
  std::array<double, 3> weights{};
  for (int k = 0; k < 3; ++k) weights[k] = k < header_.excluded_links ? 0 : 1;
  // LAMMPS finds a partner through a periodic face only among its ghosts.
  double longest = 0;
  for (const Bond& bond : header_.topology.bonds) {
    const Vec3 apart = frame.position[bond.ends[0]] - frame.position[bond.ends[1]];
    longest = std::max(longest, norm(frame.box.nearest_image(apart)));
  }
  return fmt::format("{}; special_bonds lj/coul {}; comm_modify cutoff {:.3g}", text,
                     fmt::join(header_.pair_weights.value_or(weights), " "),
                     (coeffs_[kDihedrals].empty() ? 2 : 3) * longest);
}

void LammpsBonded::print_counts(TextPrinter& out) const {
  for (const BondedKindNames& names : kBondedKinds) {
    if (coeffs_[names.kind].empty()) continue;
    out.print("{} {}\n{} {} types\n", header_.topology.count_of(names.kind), names.plural,
              coeffs_[names.kind].size(), names.name);
  }
}

void LammpsBonded::print_coeffs(TextPrinter& out, BondedKind kind) const {
  const std::vector<std::string> styles = styles_of(kind);
  if (styles.empty()) return;
  const bool hybrid = styles.size() > 1;
  out.print("\n{} Coeffs # {}\n\n", kBondedKinds[kind].title, hybrid ? "hybrid" : styles[0]);
  for (std::size_t type = 0; type < coeffs_[kind].size(); ++type) {
    const BondedCoeff& coeff = coeffs_[kind][type];
    out.print("{}", type + 1);
    if (hybrid) out.print(" {}", has_force(coeff) ? coeff.style->lammps_name : "zero");
    out.print("{}\n", has_force(coeff) ? coeff.words() : "");
  }
}

void LammpsBonded::print_terms(TextPrinter& out) const {
  const Topology& topology = header_.topology;
  const auto print_row = [&](std::size_t n, std::int64_t type, std::span<const std::int64_t> ends) {
    out.column(n + 1);
    out.column(type + 1);
    for (const std::int64_t end : ends) out.column(topology.id[end]);
    out.end_row();
  };
  if (!bond_types_.empty()) out.print("\nBonds\n\n");
  for (std::size_t n = 0; n < bond_types_.size(); ++n)
    print_row(n, bond_types_[n], topology.bonds[n].ends);
  for (const BondedKind kind : kAngularKinds) {
    const std::vector<Angular>& all = topology.angular(kind).list;
    if (!all.empty()) out.print("\n{}s\n\n", kBondedKinds[kind].title);
    for (std::size_t n = 0; n < all.size(); ++n)
      print_row(n, all[n].type, std::span(all[n].ends).first(kBondedKinds[kind].members));
  }
}

}  // namespace loup
