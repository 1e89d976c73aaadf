#include "parallel/ranks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <limits>
#include <list>
#include <thread>
#include <utility>

#include "core/buffer.hpp"
#include "core/log.hpp"
#include "core/machine.hpp"
#include "core/stopwatch.hpp"
#include "loup/error.hpp"
#include "parallel/launcher.hpp"
#include "parallel/threads.hpp"
#include "parallel/transport.hpp"

namespace loup::ranks {
namespace {

constexpr std::size_t kLargestMessage = std::size_t{1} << 30;  // MPI counts in ints
constexpr int kBadInput = 2;

transport::Membership world;
Traffic traffic_so_far;
std::list<Mail> abandoned;  // MPI may yet write to these

/// It does not derive from std::exception, so that no handler reports it as this rank's error.
struct AnotherRankHasFailed {};

int refuse_to_run_copies(int launched) {
  if (launcher::announced_rank() == 0) {
    log::error(fmt::format(
        "this loup was built without MPI, but was started on {} ranks, which would each run the "
        "whole job. Build it with -DLOUP_MPI=ON, or start it without mpirun and use --threads",
        launched));
  } else {
    std::this_thread::sleep_for(std::chrono::seconds(2));  // or mpirun may cut the first one short
  }
  return kBadInput;
}

/// A collective call, with memory that outlives a failure.
class Collective : Exchange {
 public:
  template <class T>
  T* hold(std::span<const T> values) {
    Message& message = outgoing[static_cast<int>(outgoing.size())];
    message.put_values(values.data(), values.size());
    return reinterpret_cast<T*>(message.bytes.data());
  }

  Message& hold(Message message) {
    return outgoing[static_cast<int>(outgoing.size())] = std::move(message);
  }

  void wait_for(transport::Request request) {
    ++traffic_so_far.collectives;
    requests_.push_back(request);
    finish();
  }
};

}  // namespace

int count() { return world.count; }
int own() { return world.own; }
int on_this_node() { return world.on_this_node; }
const Traffic& traffic() { return traffic_so_far; }

int run_program(const std::function<Outcome()>& program) {
  // Starting MPI takes a while, so it is left alone unless a launcher is at work.
  if (!launcher::offers_mpi() || !transport::connect(world)) {
    if (launcher::announced_ranks() > 1) return refuse_to_run_copies(launcher::announced_ranks());
    const Outcome outcome = program();
    if (!outcome.error.empty()) log::error(outcome.error);
    return outcome.status;
  }

  set_share_of_memory(static_cast<double>(on_this_node()) / count());
  share_cores_among_ranks(world.node);
  if (!is_first()) log::keep_to_errors();
  Outcome outcome;
  if (!is_first() && std::freopen("/dev/null", "w", stdout) == nullptr)
    outcome = {1, "cannot open /dev/null"};
  bool has_failed = true;
  try {
    if (outcome.error.empty()) outcome = program();
    if (outcome.error.empty()) barrier();  // a rank that has left could not pass on a failure
    has_failed = !outcome.error.empty();
  } catch (const AnotherRankHasFailed&) {
    outcome = {};
  }
  const transport::Verdict verdict =
      transport::agree(has_failed, !outcome.error.empty(), outcome.status);
  std::fflush(stdout);
  if (verdict.is_reporter) log::error(outcome.error);
  transport::disconnect(!abandoned.empty(), verdict.status);
  return verdict.status;
}

Slice slice_of(std::size_t size, int rank) {
  const auto begin = [&](int of) {
    return std::min(size, Slice::kGrain * divide_up(divide_up(size, Slice::kGrain) * of, count()));
  };
  return {begin(rank), begin(rank + 1)};
}

int rank_with(std::size_t place, std::size_t size) {
  return static_cast<int>(place / Slice::kGrain * count() / divide_up(size, Slice::kGrain));
}

Exchange::~Exchange() {
  if (requests_.empty()) return;
  abandoned.push_back(std::move(outgoing));
  abandoned.push_back(std::move(incoming));
}

void Exchange::start() {
  if (incoming.empty() && outgoing.empty()) return;
  const Stopwatch watch;
  const auto in_pieces = [&](Mail& mail, const auto& begin) {
    for (auto& [rank, message] : mail) {
      for (std::size_t first = 0; first < message.bytes.size(); first += kLargestMessage) {
        const std::size_t size = std::min(kLargestMessage, message.bytes.size() - first);
        requests_.push_back(begin(rank, message.bytes.data() + first, static_cast<int>(size)));
      }
    }
  };
  in_pieces(incoming, transport::receive);
  in_pieces(outgoing, [](int rank, const char* bytes, int size) {
    ++traffic_so_far.messages;
    traffic_so_far.bytes += size;
    return transport::send(rank, bytes, size);
  });
  traffic_so_far.seconds += watch.seconds();
}

bool Exchange::poll() {
  if (requests_.empty()) return true;
  const Stopwatch watch;
  std::erase_if(requests_, transport::is_done);
  traffic_so_far.seconds += watch.seconds();
  return requests_.empty();
}

void Exchange::finish() {
  if (requests_.empty()) return;
  const Stopwatch watch;
  const double before = traffic_so_far.seconds;
  for (int tries = 1; !poll(); ++tries) {
    if (tries < 100) continue;
    if (transport::another_rank_has_failed()) throw AnotherRankHasFailed();
    std::this_thread::yield();  // the rank that is awaited may need this core
  }
  traffic_so_far.seconds = before + watch.seconds();
}

void send(int rank, Message message) {
  Exchange size, content;
  size.outgoing[rank].put(message.bytes.size());
  content.outgoing[rank] = std::move(message);
  size.start();
  content.start();
  size.finish();
  content.finish();
}

Message receive(int rank) {
  const auto get = [&](std::size_t size) {
    Exchange exchange;
    exchange.incoming[rank].bytes.resize(size);
    exchange.start();
    exchange.finish();
    return std::move(exchange.incoming[rank]);
  };
  return get(get(sizeof(std::size_t)).take<std::size_t>());
}

Mail deliver(Mail outgoing) {
  std::erase_if(outgoing, [](const auto& letter) { return letter.second.bytes.empty(); });
  if (count() == 1) return outgoing;
  auto to_self = outgoing.extract(own());
  Collective sizes;
  std::int64_t* to = sizes.hold<std::int64_t>(std::vector<std::int64_t>(count()));
  std::int64_t* from = sizes.hold<std::int64_t>(std::vector<std::int64_t>(count()));
  for (const auto& [rank, message] : outgoing) to[rank] = std::ssize(message.bytes);
  sizes.wait_for(transport::all_to_all(to, from));
  Exchange exchange;
  exchange.outgoing = std::move(outgoing);
  for (int rank = 0; rank < count(); ++rank) {
    if (from[rank] > 0) exchange.incoming[rank].bytes.resize(from[rank]);
  }
  exchange.start();
  exchange.finish();
  exchange.incoming.insert(std::move(to_self));
  return std::move(exchange.incoming);
}

Message gather(Message own_part) {
  if (count() == 1) return own_part;
  Collective call;
  const Message& part = call.hold(std::move(own_part));
  std::int64_t* lengths =
      call.hold<std::int64_t>(std::vector<std::int64_t>(count() + 1, std::ssize(part.bytes)));
  call.wait_for(transport::all_gather(lengths + count(), lengths));
  int* sizes = call.hold<int>(std::vector<int>(count()));
  int* offsets = call.hold<int>(std::vector<int>(count()));
  std::int64_t total = 0;
  for (int rank = 0; rank < count(); total += lengths[rank++]) {
    sizes[rank] = static_cast<int>(lengths[rank]);
    offsets[rank] = static_cast<int>(total);
  }
  if (total > std::numeric_limits<int>::max()) {
    throw RunError(fmt::format("this needs {} on every rank, and MPI can gather only 2 GB",
                               format_bytes(static_cast<double>(total))));
  }
  Message& all = call.hold(Message());
  all.bytes.resize(total);
  if (total > 0)
    call.wait_for(transport::all_gather(part.bytes.data(), all.bytes.data(), sizes, offsets));
  return std::move(all);
}

void visit_on_first(Message own_part, const std::function<void(Message&)>& visit) {
  if (!is_first()) return send(0, std::move(own_part));
  for (int rank = 0; rank < count(); ++rank) {
    Message part = rank == 0 ? std::exchange(own_part, {}) : receive(rank);
    visit(part);
  }
}

Mail ask_slices(std::size_t size, std::span<const std::int64_t> places,
                const std::function<void(std::int64_t, Message&)>& answer) {
  Mail questions, answers;
  for (const std::int64_t place : places) questions[rank_with(place, size)].put(place);
  for (auto& [rank, message] : deliver(std::move(questions))) {
    for (Message& reply = answers[rank]; message.has_more();)
      answer(message.take<std::int64_t>(), reply);
  }
  return deliver(std::move(answers));
}

std::string from_first(const std::string& text) {
  const std::vector<char> letters =
      gather(std::vector(text.begin(), is_first() ? text.end() : text.begin()));
  return {letters.begin(), letters.end()};
}

double max(double value) {
  if (count() == 1) return value;
  Collective call;
  double* held = call.hold<double>({&value, 1});
  call.wait_for(transport::max(held, 1));
  return *held;
}

void sum(std::span<std::int64_t> values) {
  if (count() == 1 || values.empty()) return;
  Collective call;
  std::int64_t* held = call.hold<std::int64_t>(values);
  call.wait_for(transport::sum(held, static_cast<int>(values.size())));
  std::copy_n(held, values.size(), values.begin());
}

}  // namespace loup::ranks
