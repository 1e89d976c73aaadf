#pragma once

#include <memory>
#include <optional>

#include "deck/built_system.hpp"
#include "deck/stage_table.hpp"

namespace loup::deck {

/// Reads all tables of a deck, in their order, and holds what later tables refer to.
struct Reader {
  struct Options {
    bool keeps_system = false;  // the plan gets a copy, so that more tables can be read later
    bool is_repeat = false;     // it has been checked before, and its run may be under way
    bool checks_output = true;
  };

  Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  /// Throws InputError.
  Plan read(const toml::table& root, Document& document, const Options& options);

  /// If this is set beforehand, it stands for [system]. Otherwise `keeps_system` sets it.
  std::shared_ptr<BuiltSystem> built;
  StartFile start;  // with what the later tables have added, such as the links of constraints
  Physics physics;
  std::optional<Groups> groups;
  std::optional<StageReader> stages;

 private:
  void read_start(Section& system, bool keeps_system);
  void read_forces(Section& top, const Section& system, std::int64_t first_step);
};

}  // namespace loup::deck
