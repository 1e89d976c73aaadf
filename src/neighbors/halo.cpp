#include "neighbors/halo.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace loup {

void Halo::show_blocks(double range, Side side, bool with_positions) {
  if (ranks::count() == 1) return;
  std::vector<std::vector<int>> borrowers(domain_.blocks().size());
  domain_.for_each_block([&](const Block& block, int) {
    std::vector<int>& found = borrowers[block.slot];
    for_each_block_around(domain_, block.cell, range, side == Side::kAll ? side : Side::kBelow,
                          [&](std::size_t number, const Image&) {
                            const int rank = domain_.directory().rank_of(number);
                            if (rank != ranks::own() && std::ranges::count(found, rank) == 0)
                              found.push_back(rank);
                          });
  });
  ranks::Mail outgoing;
  for (const auto& block : domain_.blocks()) {
    for (const int rank : borrowers[block->slot]) {
      Message& message = outgoing[rank];
      message.put(block->number);
      message.put(block->centre);
      message.put(block->half_extent);
      message.put_array(block->index);
      message.put_array(block->type);
      for (const Buffer<float>& along : block->reference) message.put_array(along);
      if (with_positions) message.put_array(block->position);
      if (shared_column_) message.put_array(block->columns[*shared_column_].values);
    }
  }
  for (auto& [rank, message] : ranks::deliver(std::move(outgoing))) {
    while (message.has_more()) {
      const auto number = message.take<std::size_t>();
      Block& block = shown_[number];
      block.number = number;
      block.centre = message.take<Vec3>();
      block.half_extent = message.take<Vec3>();
      message.take_array(block.index);
      message.take_array(block.type);
      for (Buffer<float>& along : block.reference) message.take_array(along);
      if (with_positions) message.take_array(block.position);
      if (!shared_column_) continue;
      block.columns.resize(*shared_column_ + 1);
      message.take_array(block.columns.back().values);
    }
  }
}

void Halo::propose_ghost_runs(Block& borrower, double range, Side side) const {
  borrower.ghost_runs.clear();
  for_each_block_around(domain_, borrower.cell, range, side,
                        [&](std::size_t owner, const Image& turns) {
                          borrower.ghost_runs.push_back(
                              {&block(owner), turns, domain_.sorted_box().unwrapped({}, turns)});
                        });
}

const Block& Halo::block(std::size_t number) const {
  const ranks::Slice own = domain_.directory().own();
  return own.contains(number) ? *domain_.blocks()[number - own.begin] : shown_.at(number);
}

const Block* Halo::find_borrower(std::size_t number) const {
  const auto found = std::ranges::lower_bound(borrowers_, number, {}, &Block::number);
  return found != borrowers_.end() && found->number == number ? &*found : nullptr;
}

void Halo::Links::add(int rank, const Block& borrower, const GhostRun& run, Block* ghosts) {
  auto& [runs, sites] = totals[rank];
  push_back({rank, &borrower, &run, ghosts, runs++, sites});
  sites += back().size();
}

void Halo::Links::size_messages(ranks::Mail& mail, std::size_t run_bytes,
                                std::size_t ghost_bytes) const {
  std::erase_if(mail, [&](const auto& letter) { return !totals.contains(letter.first); });
  for (const auto& [rank, total] : totals)
    mail[rank].bytes.resize(total[0] * run_bytes + total[1] * ghost_bytes);
}

void Halo::subscribe() {
  ghosts_.clear();
  borrowers_.clear();
  borrowed_ = lent_ = {};
  const Directory& directory = domain_.directory();
  ranks::Mail outgoing;
  for (const auto& block : domain_.blocks()) {
    for (GhostRun& run : block->ghost_runs) {
      const Block& owner = *run.owner;
      if (directory.own().contains(owner.number)) continue;
      const std::span<std::uint32_t> places(block->ghosts.data() + run.begin, run.end - run.begin);
      const int rank = directory.rank_of(owner.number);
      outgoing[rank].put(block->number);
      outgoing[rank].put(owner.number);
      outgoing[rank].put_array(places);

      Block& ghosts = ghosts_.emplace_back();
      ghosts.position.reset(places.size());
      ghosts.index.reset(places.size());
      ghosts.type.reset(places.size());
      if (shared_column_) {
        ghosts.columns.resize(*shared_column_ + 1);
        ghosts.columns.back().values.reset(places.size() * sizeof(double));
      }
      for (std::uint32_t g = 0; g < places.size(); ++g) {
        if (shared_column_)
          ghosts.columns.back().as<double>()[g] = owner.columns.back().as<double>()[places[g]];
        ghosts.index[g] = owner.index[places[g]];
        ghosts.type[g] = owner.type[places[g]];
        places[g] = g;
      }
      run.owner = &ghosts;
      borrowed_.add(rank, *block, run, &ghosts);
    }
  }
  shown_.clear();
  for (auto& [rank, message] : ranks::deliver(std::move(outgoing))) take_subscriptions(message);
  for (const Block& borrower : borrowers_) {
    for (const GhostRun& run : borrower.ghost_runs)
      lent_.add(directory.rank_of(borrower.number), borrower, run);
  }
  plan_waves();
}

void Halo::take_subscriptions(Message& message) {
  std::vector<std::uint32_t> all, places;
  while (message.has_more()) {
    const auto number = message.take<std::size_t>();
    const Block& owner = block(message.take<std::size_t>());
    message.take_array(places);
    if (borrowers_.empty() || borrowers_.back().number != number) {
      const std::size_t slot = slots();
      borrowers_.emplace_back().number = number;
      borrowers_.back().slot = slot;
      all.clear();
    }
    Block& borrower = borrowers_.back();
    borrower.ghost_runs.push_back(
        {.owner = &owner, .begin = all.size(), .end = all.size() + places.size()});
    all.insert(all.end(), places.begin(), places.end());
    borrower.ghosts.assign(all);
  }
}

void Halo::plan_waves() {
  std::vector<char> is_outer(domain_.blocks().size());
  for (const Link& link : borrowed_) is_outer[link.borrower->slot] = 1;
  const auto inner = static_cast<std::size_t>(std::ranges::count(is_outer, 0));
  waves_ = {};
  for (const auto& block : domain_.blocks()) {
    waves_[is_outer[block->slot] != 0     ? 1
           : 2 * waves_[0].size() < inner ? 0
                                          : 2]
        .push_back(block.get());
  }
}

void Halo::run_in_waves(const std::function<void(Block&, int)>& task, std::size_t site_bytes,
                        const std::function<char*(const Block&)>& values) {
  Team& team = domain_.team();
  const auto run_wave = [&](const std::vector<Block*>& wave, ranks::Exchange& under_way) {
    team.for_each(wave.size(), [&](std::size_t n, int thread) {
      task(*wave[n], thread);
      if (thread == 0) under_way.poll();
    });
  };
  const auto for_each_link = [&](const Links& links, ranks::Mail& mail, std::size_t run_bytes,
                                 std::size_t ghost_bytes, const auto& copy) {
    team.for_each(links.size(), [&](std::size_t n, int) {
      const Link& link = links[n];
      copy(link, mail.at(link.rank).bytes.data() + link.earlier_runs * run_bytes +
                     link.earlier_ghosts * ghost_bytes);
    });
  };
  const auto values_of = [&](const Link& link) {
    return values(*link.borrower) + (link.borrower->first_ghost + link.run->begin) * site_bytes;
  };

  // In a message, each run of positions is preceded by how far its block's particles have moved.
  lent_.size_messages(positions_.outgoing, sizeof(double), sizeof(Vec3));
  borrowed_.size_messages(positions_.incoming, sizeof(double), sizeof(Vec3));
  for_each_link(
      lent_, positions_.outgoing, sizeof(double), sizeof(Vec3), [](const Link& link, char* to) {
        const Block& owner = *link.run->owner;
        std::memcpy(to, &owner.moved2, sizeof(double));
        to += sizeof(double);
        for (std::size_t g = link.run->begin; g < link.run->end; ++g, to += sizeof(Vec3)) {
          std::memcpy(to, owner.position[link.borrower->ghosts[g]].data(), sizeof(Vec3));
        }
      });
  positions_.start();
  run_wave(waves_[0], positions_);
  positions_.finish();
  for_each_link(borrowed_, positions_.incoming, sizeof(double), sizeof(Vec3),
                [](const Link& link, const char* from) {
                  std::memcpy(&link.ghosts->moved2, from, sizeof(double));
                  std::memcpy(link.ghosts->position[0].data(), from + sizeof(double),
                              link.size() * sizeof(Vec3));
                });
  run_wave(waves_[1], positions_);

  borrowed_.size_messages(returns_.outgoing, 0, site_bytes);
  lent_.size_messages(returns_.incoming, 0, site_bytes);
  for_each_link(borrowed_, returns_.outgoing, 0, site_bytes, [&](const Link& link, char* to) {
    std::memcpy(to, values_of(link), link.size() * site_bytes);
  });
  returns_.start();
  run_wave(waves_[2], returns_);
  returns_.finish();
  for_each_link(lent_, returns_.incoming, 0, site_bytes, [&](const Link& link, const char* from) {
    std::memcpy(values_of(link), from, link.size() * site_bytes);
  });
}

}  // namespace loup
