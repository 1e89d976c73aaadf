#include <cstdlib>

#include "parallel/transport.hpp"

// Without MPI there is one rank, which never needs to talk.

namespace loup::transport {

bool has_mpi() { return false; }
bool connect(Membership& /*world*/) { return false; }
Request send(int, const char*, int) { std::abort(); }
Request receive(int, char*, int) { std::abort(); }
Request all_to_all(const std::int64_t*, std::int64_t*) { std::abort(); }
Request all_gather(const std::int64_t*, std::int64_t*) { std::abort(); }
Request all_gather(const char*, char*, const int*, const int*) { std::abort(); }
Request max(double*, int) { std::abort(); }
Request sum(std::int64_t*, int) { std::abort(); }
bool is_done(Request) { std::abort(); }
bool another_rank_has_failed() { std::abort(); }
Verdict agree(bool, bool, int) { std::abort(); }
void disconnect(bool, int) { std::abort(); }
void abort_all(int) { std::abort(); }

}  // namespace loup::transport
