#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "parallel/message.hpp"

/// The processes of a run. There is one, unless mpirun has started a build with MPI, and with one
/// all of this is next to free.
///
/// Only the main thread may communicate. Every rank must make the same collective calls in the same
/// order. If one throws instead, the others leave their next wait with an exception of their own.
namespace loup::ranks {

int count();
int own();
inline bool is_first() { return own() == 0; }

/// The ranks that share this machine, this one included.
int on_this_node();

/// How a process ends.
struct Outcome {
  int status = 0;
  std::string error;  // empty if there is none
};

/// Runs a program on all ranks, logs one error at most, and returns the status that they share.
/// Only the first rank logs and prints. `program` must let exceptions that it does not know pass.
int run_program(const std::function<Outcome()>& program);

/// The part of [0, size) that a rank looks after when things are in the order of their ids.
struct Slice {
  /// Slices begin at multiples of this, so the pieces of Team's ordered sums never straddle two.
  static constexpr std::size_t kGrain = 4096;

  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] bool contains(std::size_t place) const { return place >= begin && place < end; }
};
Slice slice_of(std::size_t size, int rank = own());
int rank_with(std::size_t place, std::size_t size);

/// One message for each rank, keyed by that rank.
using Mail = std::map<int, Message>;

/// Messages whose sizes both sides know, which travel while the ranks work. Ranks must start their
/// exchanges in the same order.
class Exchange {
 public:
  Exchange() = default;
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange();

  /// The incoming messages must have their sizes. Leave both alone until finish().
  void start();
  /// Lets MPI make progress on the messages, and returns whether all have arrived.
  bool poll();
  void finish();

  Mail outgoing;
  Mail incoming;

 protected:
  std::vector<int> requests_;
};

/// Between two ranks.
void send(int rank, Message message);
Message receive(int rank);

// The rest is collective.

/// Sends each message to its rank, which may be this one. Returns the messages for this rank that
/// are not empty.
Mail deliver(Mail outgoing);

/// The messages of all ranks, joined in their order.
Message gather(Message own_part);

template <class T>
std::vector<T> gather(std::vector<T> own_part) {
  if (count() == 1) return own_part;
  Message message;
  message.put_values(own_part.data(), own_part.size());
  own_part = std::vector<T>();
  message = gather(std::move(message));
  std::vector<T> all(message.bytes.size() / sizeof(T));
  message.take_values(all.data(), all.size());
  return all;
}

/// Calls `visit` on the first rank with the message of each rank in turn, so that it never has to
/// hold them all.
void visit_on_first(Message own_part, const std::function<void(Message&)>& visit);

/// Like gather(), but only the first rank gets the result, and the others get nothing.
template <class T>
std::vector<T> gather_on_first(std::vector<T> own_part) {
  if (count() == 1) return own_part;
  Message message;
  message.put_values(own_part.data(), own_part.size());
  own_part = std::vector<T>();
  std::vector<T> all;
  visit_on_first(std::move(message), [&](Message& part) {
    const std::size_t before = all.size();
    all.resize(before + part.bytes.size() / sizeof(T));
    part.take_values(all.data() + before, all.size() - before);
  });
  return all;
}

/// Sends each of `places`, which are among `size`, to the rank whose slice has it. That rank calls
/// `answer(place, message)`. Each rank's answers come back in the order of the questions.
Mail ask_slices(std::size_t size, std::span<const std::int64_t> places,
                const std::function<void(std::int64_t, Message&)>& answer);

/// Broadcasts the first rank's value to all.
template <class T>
T from_first(const T& value) {
  if (count() == 1) return value;
  Message message;
  if (is_first()) message.put(value);
  return gather(std::move(message)).take<T>();
}
std::string from_first(const std::string& text);

double max(double value);
inline bool any(bool value) { return max(value ? 1 : 0) > 0; }
inline void barrier() { max(0); }

/// Adds each element over the ranks, in place.
void sum(std::span<std::int64_t> values);

/// The sum of a count over the ranks.
inline std::size_t total(std::size_t own_count) {
  auto count = static_cast<std::int64_t>(own_count);
  sum({&count, 1});
  return count;
}

/// What this rank has spent on communication so far.
struct Traffic {
  double seconds = 0;         // in MPI, which includes waiting for slower ranks
  std::int64_t messages = 0;  // sent to single ranks
  std::int64_t bytes = 0;     // in these
  std::int64_t collectives = 0;
};
const Traffic& traffic();

}  // namespace loup::ranks
