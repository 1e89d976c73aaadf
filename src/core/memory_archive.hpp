#pragma once

#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "core/state.hpp"
#include "loup/error.hpp"

namespace loup {

/// Keeps a part's state in a string, for when it cannot be loaded at the moment that it is read.
class MemoryArchive final : public Archive {
 public:
  MemoryArchive(std::string& store, bool loads) : store_(store), loads_(loads) {
    if (!loads) store.clear();
  }
  [[nodiscard]] bool loading() const override { return loads_; }
  [[nodiscard]] bool has_ended() const override { return loads_ && read_ == store_.size(); }

  /// The stretches of the store that only this rank has saved, as their beginnings and ends.
  [[nodiscard]] const auto& own_parts() const { return own_parts_; }

 private:
  void in_order_of_ranks(const std::function<void()>& own_part) override {
    const std::size_t begin = store_.size();
    own_part();
    own_parts_.emplace_back(begin, store_.size());
  }
  void label(std::string_view /*name*/) override {}
  void bytes(void* data, std::size_t size) override {
    if (size == 0) return;
    if (!loads_) {
      store_.append(static_cast<const char*>(data), size);
      return;
    }
    if (size > store_.size() - read_) throw InputError("the saved state does not fit this command");
    std::memcpy(data, &store_[read_], size);
    read_ += size;
  }

  std::string& store_;
  bool loads_;
  std::size_t read_ = 0;
  std::vector<std::pair<std::size_t, std::size_t>> own_parts_;
};

}  // namespace loup
