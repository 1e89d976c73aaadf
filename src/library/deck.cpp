#include <utility>

#include "deck/open_deck.hpp"
#include "deck/tables.hpp"
#include "loup/loup.hpp"
#include "stages/staged_run.hpp"

// The public interface, which hides Plan so that the inside stays free to change.

namespace loup {

Deck::Deck(std::unique_ptr<deck::OpenDeck> read) : deck_(std::move(read)) {}
Deck::Deck(Deck&&) noexcept = default;
Deck& Deck::operator=(Deck&&) noexcept = default;
Deck::~Deck() = default;

Deck Deck::load(const std::filesystem::path& path, const std::vector<std::string>& overrides) {
  return Deck(std::make_unique<deck::OpenDeck>(deck::read_deck_text(path), overrides,
                                               deck::Document{path}));
}

Deck Deck::parse(std::string_view toml, const std::vector<std::string>& overrides) {
  return Deck(std::make_unique<deck::OpenDeck>(toml, overrides, deck::Document{"loup.toml"}));
}

Deck Deck::open(const DeckSource& source) {
  const bool is_text = source.path.empty();
  deck::Document document{
      .path = is_text ? "deck" : source.path, .origin = is_text ? "deck" : "", .is_open = true};
  if (!source.positions.empty()) document.arrays["positions"] = source.positions;
  if (!source.velocities.empty()) document.arrays["velocities"] = source.velocities;
  return Deck(
      std::make_unique<deck::OpenDeck>(is_text ? source.text : deck::read_deck_text(source.path),
                                       source.overrides, std::move(document)));
}

const std::string& Deck::resolved() const { return deck_->plan.resolved_deck; }

RunResult run(Deck deck, const RunOptions& options) {
  Plan plan = std::move(deck.deck_->plan);
  deck.deck_.reset();
  return simulate(std::move(plan), options);
}

}  // namespace loup
