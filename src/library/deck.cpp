#include <utility>

#include "deck/deck.hpp"
#include "loup/loup.hpp"
#include "stages/staged_run.hpp"

// The public interface, which hides Plan so that the inside stays free to change.

namespace loup {

Deck::Deck(Plan plan) : plan_(std::make_unique<Plan>(std::move(plan))) {}
Deck::Deck(Deck&&) noexcept = default;
Deck& Deck::operator=(Deck&&) noexcept = default;
Deck::~Deck() = default;

Deck Deck::load(const std::filesystem::path& path, const std::vector<std::string>& overrides) {
  return Deck(load_deck(path, overrides));
}

Deck Deck::parse(std::string_view toml, const std::vector<std::string>& overrides) {
  return Deck(parse_deck(toml, "loup.toml", overrides));
}

const std::string& Deck::resolved() const { return plan_->resolved_deck; }

RunResult run(Deck deck, const RunOptions& options) {
  return simulate(std::move(*deck.plan_), options);
}

}  // namespace loup
