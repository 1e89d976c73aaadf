#pragma once

#include "deck/section.hpp"
#include "io/start_file.hpp"

namespace loup::deck {

/// All that has come of reading [system]. With this, a deck can be read again without its start
/// file, and without building its particles anew.
struct BuiltSystem {
  StartFile start;
  Document::Record record;
  Settings settings;
  std::int64_t ids_per_copy = 0;

  /// It leaves out what only serves for warnings. The archive must have names.
  void state(Archive& archive);
};

}  // namespace loup::deck
