#pragma once

#include <optional>
#include <string>

#include "core/memory_archive.hpp"

namespace loup {

/// Loads from another archive, and keeps what it has read so that this can be loaded again. What is
/// skipped takes no memory, so each rank keeps only its own part.
class RewindableArchive final : public Archive {
 public:
  /// `source` is read until the first rewind().
  explicit RewindableArchive(Archive& source) : source_(source) {}

  void rewind() { replay_.emplace(kept_, true); }

  [[nodiscard]] bool loading() const override { return true; }
  void bytes(void* data, std::size_t size) override {
    if (replay_) return static_cast<Archive&>(*replay_).bytes(data, size);
    source_.bytes(data, size);
    if (size > 0) kept_.append(static_cast<const char*>(data), size);
  }
  void skip(std::size_t size) override {
    if (!replay_) source_.skip(size);
  }
  void label(std::string_view name) override {
    if (!replay_) source_.label(name);
  }

 private:
  Archive& source_;
  std::string kept_;
  std::optional<MemoryArchive> replay_;
};

}  // namespace loup
