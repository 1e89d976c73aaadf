#include "particles/migration.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace loup {

Migration::Migration(Directory& directory, Blocks& blocks,
                     const std::vector<Departures>& departures, const ColumnTable& columns,
                     Pace& pace)
    : directory_(directory), columns_(columns) {
  const Directory before = std::exchange(directory_, {});
  plan(before, blocks, departures, pace);
  const ranks::Slice own = directory_.own();
  intakes_.resize(own.size());
  Blocks kept(own.size());
  std::size_t parcels = 0;
  for (const Departures& of_block : departures) parcels += of_block.parcels.size();
  arrivals_.reserve(parcels);
  ranks::Mail outgoing;
  for (std::size_t slot = 0; slot < blocks.size(); ++slot) {
    const std::size_t source = before.own().begin + slot;
    for (const auto& [cell, known, particles, rows] : departures[slot].parcels) {
      const auto number = known ? new_numbers_[*known] : directory_.find(cell);
      route(number.value_or(0), {0, 1 + source, particles, rows}, outgoing);
    }
    const auto number = new_numbers_[source];
    if (!number) continue;
    if (own.contains(*number)) {
      kept[*number - own.begin] = std::move(blocks[slot]);
      intakes_[*number - own.begin].departures = &departures[slot];
    } else {
      std::vector<Particle> stayers;
      std::vector<std::byte> rows;
      departures[slot].for_each_stayer(*blocks[slot], [&](std::size_t k) {
        stayers.push_back(blocks[slot]->get(k));
        columns_.append_row(*blocks[slot], k, rows);
      });
      route(*number, {0, 0, stayers, rows}, outgoing);
    }
  }
  blocks = std::move(kept);
  incoming_ = ranks::deliver(std::move(outgoing));
  receive();
  group_arrivals();
  for (std::size_t slot = 0; slot < blocks.size(); ++slot) {
    if (blocks[slot]) continue;
    blocks[slot] = std::make_unique<Block>();
    blocks[slot]->cell = directory_.cells[own.begin + slot];
  }
}

/// Makes the new directory.
void Migration::plan(const Directory& before, const Blocks& blocks,
                     const std::vector<Departures>& departures, Pace& pace) {
  const std::size_t count = before.cells.size();
  std::vector<std::int64_t> tallies(2 * count);  // the new sizes, then the entries of the lists
  std::map<Cell, std::int64_t> opened;
  for (std::size_t slot = 0; slot < blocks.size(); ++slot) {
    const std::size_t number = before.own().begin + slot;
    tallies[number] += std::ssize(blocks[slot]->position) - std::ssize(departures[slot].places);
    tallies[count + number] = static_cast<std::int64_t>(blocks[slot]->list.work());
    for (const auto& [cell, known, particles, rows] : departures[slot].parcels) {
      (known ? tallies[*known] : opened[cell]) += std::ssize(particles);
    }
  }
  ranks::sum(tallies);
  struct Opening {
    Cell cell;
    std::int64_t size;
  };
  std::vector<Opening> openings;
  openings.reserve(opened.size());
  for (const auto& [cell, size] : std::exchange(opened, {})) openings.push_back({cell, size});
  for (const auto& [cell, size] : ranks::gather(std::move(openings))) opened[cell] += size;
  std::map<CurvePlace, Opening> along_curve;
  for (const auto& [cell, size] : opened) along_curve[place_along_curve(cell)] = {cell, size};

  std::vector<std::int64_t> listed;
  listed.reserve(count);
  directory_.cells.reserve(count);
  directory_.sizes.reserve(count);
  const auto add = [&](const Cell& cell, std::int64_t size, std::int64_t entries) {
    directory_.cells.push_back(cell);
    directory_.sizes.push_back(size);
    listed.push_back(entries);
  };
  new_numbers_.resize(count);
  auto next = along_curve.begin();
  for (std::size_t number = 0; number < count; ++number) {
    if (tallies[number] == 0) continue;
    const Cell& cell = before.cells[number];
    for (; next != along_curve.end() && next->first < place_along_curve(cell); ++next)
      add(next->second.cell, next->second.size, 0);
    new_numbers_[number] = listed.size();
    add(cell, tallies[number], tallies[count + number]);
  }
  for (; next != along_curve.end(); ++next) add(next->second.cell, next->second.size, 0);
  directory_.index_cells();
  const std::vector<double> done = before.work(std::span(tallies).subspan(count));
  const double own_work =
      std::accumulate(done.data() + before.own().begin, done.data() + before.own().end, 0.0);
  directory_.runs = share_out(directory_.work(listed), pace.update(own_work));
}

void Migration::route(std::size_t number, Arrival arrival, ranks::Mail& outgoing) {
  const ranks::Slice own = directory_.own();
  arrival.slot = number - own.begin;
  if (own.contains(number)) return arrivals_.push_back(arrival);
  Message& message = outgoing[directory_.rank_of(number)];
  message.put(number);
  message.put(arrival.order);
  message.put_array(arrival.particles);
  message.put_array(arrival.rows);
  message.align(alignof(Particle));
}

void Migration::receive() {
  for (auto& [rank, message] : incoming_) {
    while (message.has_more()) {
      arrivals_.push_back({message.take<std::size_t>() - directory_.own().begin,
                           message.take<std::uint64_t>(), message.view_array<Particle>(),
                           message.view_array<std::byte>()});
      message.skip_padding(alignof(Particle));
    }
  }
  if (!incoming_.empty()) std::ranges::sort(arrivals_, {}, &Arrival::order);
}

void Migration::group_arrivals() {
  for (const Arrival& arrival : arrivals_) ++intakes_[arrival.slot].arrivals;
  std::size_t first = 0;
  for (Intake& intake : intakes_) {
    intake.first_arrival = first;
    first += std::exchange(intake.arrivals, 0);
  }
  by_block_.resize(arrivals_.size());
  for (std::uint32_t n = 0; n < arrivals_.size(); ++n) {
    Intake& intake = intakes_[arrivals_[n].slot];
    by_block_[intake.first_arrival + intake.arrivals++] = n;
  }
}

void Migration::gather(const Block& block, Buffer<Particle>& particles,
                       ColumnTable::Sources& sources) const {
  const Intake& intake = intakes_[block.slot];
  particles.reset(directory_.sizes[directory_.own().begin + block.slot]);
  Particle* next = particles.data();
  sources.stayers.clear();
  sources.rows.clear();
  if (intake.departures != nullptr) {
    intake.departures->for_each_stayer(block, [&](std::size_t k) { *next++ = block.get(k); });
    if (!columns_.empty())
      intake.departures->for_each_stayer(block,
                                         [&](std::size_t k) { sources.stayers.push_back(k); });
  }
  for (const std::size_t n : std::span(by_block_).subspan(intake.first_arrival, intake.arrivals)) {
    const Arrival& arrival = arrivals_[n];
    next = std::ranges::copy(arrival.particles, next).out;
    for (const std::byte* row = arrival.rows.data(); row != std::to_address(arrival.rows.end());)
      sources.rows.push_back(std::exchange(row, columns_.skip_row(row)));
  }
}

}  // namespace loup
