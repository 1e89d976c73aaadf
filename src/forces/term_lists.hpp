#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "forces/far_partners.hpp"
#include "particles/domain.hpp"

namespace loup {

/// For each block, the terms of kMembers particles that have a member in it. Every such block
/// computes the term, and keeps only the forces on its own members. So a block writes to no other,
/// and the members may be any distance apart, or on any ranks.
///
/// Each particle carries a list with an Item for each of its terms. An Item has a `type`, and
/// `members(own place)` gives the places of all its members in the topology.
template <std::size_t kMembers, class Item>
class TermLists {
 public:
  struct Term {
    std::array<const Vec3*, kMembers> position;
    /// In the block, or the size of the block for a member that another holds.
    std::array<std::uint32_t, kMembers> place;
    std::uint32_t item;  // in the block's column
  };

  /// Comes before each loop over the blocks. `column` holds the Items. Collective.
  void prepare(const Domain& domain, std::size_t column) {
    domain_ = &domain;
    column_ = column;
    if (std::exchange(arrangement_, domain.arrangement()) != domain.arrangement()) {
      lists_.resize(domain.blocks().size());
      // On one rank, each block lists its terms when it first needs them, which saves a barrier.
      if (ranks::count() > 1) introduce_far_members();
    }
    far_members_.exchange();
  }

  /// In order of type.
  std::span<const Term> of(const Block& block) {
    if (lists_[block.slot].arrangement != arrangement_) list(block);
    return lists_[block.slot].terms;
  }

  /// The type of all the terms that `of` has returned, if they have the same. It saves a loop from
  /// reading the Items, which are seldom in the cache.
  [[nodiscard]] std::optional<std::uint32_t> only_type_of(const Block& block) const {
    return lists_[block.slot].only_type;
  }

  [[nodiscard]] const Item& item_of(const Block& block, const Term& term) const {
    return block.columns[column_].template as<Item>()[term.item];
  }

  /// The places of a term's members in the topology.
  [[nodiscard]] std::array<std::int64_t, kMembers> members_of(const Block& block,
                                                              const Term& term) const {
    return item_of(block, term).members(block.index[lister_of(block, term)]);
  }

  /// The part of a term's energy and virial that a block counts.
  static double share_of(const Block& block, const Term& term) {
    const auto is_own = [&](std::uint32_t place) { return place < block.size(); };
    return static_cast<double>(std::ranges::count_if(term.place, is_own)) / kMembers;
  }

 private:
  struct alignas(64) List {
    std::vector<Term> terms;
    std::optional<std::uint32_t> only_type;
    std::uint32_t arrangement = 0;  // of the domain, when it was made
  };

  /// A term is listed through the first of its members that the block holds.
  static std::uint32_t lister_of(const Block& block, const Term& term) {
    return *std::ranges::find_if(term.place, [&](std::uint32_t k) { return k < block.size(); });
  }

  void list(const Block& block) {
    List& list = lists_[block.slot];
    list.arrangement = arrangement_;
    list.terms.clear();
    Column& column = block.columns[column_];
    const Item* items = column.as<Item>();
    const auto size = static_cast<std::uint32_t>(block.size());
    std::uint32_t lowest = std::numeric_limits<std::uint32_t>::max(), highest = 0;
    for (std::uint32_t k = 0; k < size; ++k) {
      for (std::uint32_t n = column.first[k]; n < column.first[k + 1]; ++n) {
        Term term{.item = n};
        if (!find_members(block, k, items[n], term)) continue;
        lowest = std::min<std::uint32_t>(lowest, items[n].type);
        highest = std::max<std::uint32_t>(highest, items[n].type);
        list.terms.push_back(term);
      }
    }
    list.only_type = lowest == highest ? std::optional(lowest) : std::nullopt;
    if (list.only_type) return;
    std::ranges::stable_sort(list.terms, {},
                             [&](const Term& term) { return items[term.item].type; });
  }

  /// Returns false unless particle `k` is the one through which the block lists the term.
  bool find_members(const Block& block, std::uint32_t k, const Item& item, Term& term) const {
    const std::array<std::int64_t, kMembers> members = item.members(block.index[k]);
    bool has_passed_own = false;
    for (std::size_t m = 0; m < kMembers; ++m) {
      if (members[m] == block.index[k]) {
        has_passed_own = true;
        term.position[m] = &block.position[k];
        term.place[m] = k;
        continue;
      }
      const Domain::Place place = domain_->place(members[m]);
      if (place.block == &block && !has_passed_own) return false;
      term.position[m] = place.block != nullptr ? &place.position() : nullptr;
      term.place[m] = place.block == &block ? place.k : static_cast<std::uint32_t>(block.size());
    }
    return true;
  }

  /// Each member of a block asks for each member on another rank, so the two ranks ask alike.
  void introduce_far_members() {
    domain_->for_each_block([&](const Block& block, int) { list(block); });
    std::vector<FarPartners::End> ends;
    for (const auto& block : domain_->blocks()) {
      for (Term& term : lists_[block->slot].terms) {
        for (std::size_t far = 0; far < kMembers; ++far) {
          for (std::size_t own = 0; term.position[far] == nullptr && own < kMembers; ++own) {
            if (term.place[own] == block->size()) continue;
            const std::array<std::int64_t, kMembers> members = members_of(*block, term);
            ends.push_back({{members[own], members[far]}, term.position[own], &term.position[far]});
          }
        }
      }
    }
    far_members_.introduce(std::move(ends));
  }

  const Domain* domain_ = nullptr;
  std::size_t column_ = 0;
  std::uint32_t arrangement_ = 0;
  std::vector<List> lists_;  // for each block
  FarPartners far_members_;
};

}  // namespace loup
