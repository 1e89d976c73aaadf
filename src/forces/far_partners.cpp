#include "forces/far_partners.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace loup {

void FarPartners::introduce(std::vector<End> ends) {
  // In this order, the two ranks of any pair list the bonds between them alike.
  using Places = std::array<std::int64_t, 2>;
  const auto in_order = [](const End& end) -> Places {
    return {std::ranges::min(end.places), std::ranges::max(end.places)};
  };
  std::ranges::sort(ends, {}, in_order);
  const auto broker_of = [&](const End& end) {
    return static_cast<int>(in_order(end)[0] % ranks::count());
  };
  ranks::Mail questions;
  for (const End& end : ends) questions[broker_of(end)].put(end.places);
  questions = ranks::deliver(std::move(questions));

  std::map<int, std::vector<std::int64_t>> wanted;
  std::unordered_map<std::int64_t, int> holder;
  for (auto& [rank, message] : questions) {
    while (message.has_more()) {
      const auto [own, partner] = message.take<Places>();
      holder[own] = rank;
      wanted[rank].push_back(partner);
    }
  }
  ranks::Mail answers;
  for (const auto& [rank, partners] : wanted) {
    for (const std::int64_t partner : partners) answers[rank].put(holder.at(partner));
  }
  answers = ranks::deliver(std::move(answers));

  std::map<int, std::vector<End>> by_rank;
  for (const End& end : ends) by_rank[answers[broker_of(end)].take<int>()].push_back(end);
  to_send_.clear();
  exchange_.outgoing.clear();
  exchange_.incoming.clear();
  for (const auto& [rank, shared] : by_rank) {
    std::vector<char>& bytes = exchange_.incoming[rank].bytes;
    bytes.reserve((shared.size() + 1) * sizeof(Vec3));  // the bond loop loads a little beyond
    bytes.resize(shared.size() * sizeof(Vec3));
    const auto* arriving = reinterpret_cast<const Vec3*>(bytes.data());
    for (const End& end : shared) {
      to_send_[rank].push_back(end.own);
      *end.partner = arriving++;
    }
  }
}

void FarPartners::exchange() {
  if (to_send_.empty()) return;
  for (const auto& [rank, positions] : to_send_) {
    Message& message = exchange_.outgoing[rank];
    message.bytes.clear();
    for (const Vec3* position : positions) message.put(*position);
  }
  exchange_.start();
  exchange_.finish();
}

}  // namespace loup
