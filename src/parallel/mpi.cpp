#include <mpi.h>

#include <array>

#include "parallel/transport.hpp"

// A rank that fails cannot join what the others are waiting in. So each rank, as it ends, tells the
// next one in a ring, and each listens to the one before it whenever it waits.

namespace loup::transport {
namespace {

Membership joined;
MPI_Comm endings = MPI_COMM_NULL;
MPI_Request listening = MPI_REQUEST_NULL;
int previous_has_failed = 0;

/// Calls `begin(&request)`.
template <class Begin>
Request started(const Begin& begin) {
  MPI_Request request = MPI_REQUEST_NULL;
  begin(&request);
  return MPI_Request_c2f(request);
}

}  // namespace

bool has_mpi() { return true; }

bool connect(Membership& world) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_size(MPI_COMM_WORLD, &joined.count);
  MPI_Comm_rank(MPI_COMM_WORLD, &joined.own);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &joined.on_this_node);
  MPI_Allreduce(&joined.own, &joined.node, 1, MPI_INT, MPI_MIN, node);
  MPI_Comm_free(&node);
  MPI_Comm_dup(MPI_COMM_WORLD, &endings);
  MPI_Irecv(&previous_has_failed, 1, MPI_INT, (joined.own + joined.count - 1) % joined.count, 0,
            endings, &listening);
  world = joined;
  return true;
}

Request send(int rank, const char* bytes, int size) {
  return started(
      [&](MPI_Request* r) { MPI_Isend(bytes, size, MPI_BYTE, rank, 0, MPI_COMM_WORLD, r); });
}

Request receive(int rank, char* bytes, int size) {
  return started(
      [&](MPI_Request* r) { MPI_Irecv(bytes, size, MPI_BYTE, rank, 0, MPI_COMM_WORLD, r); });
}

Request all_to_all(const std::int64_t* one_for_each, std::int64_t* one_from_each) {
  return started([&](MPI_Request* r) {
    MPI_Ialltoall(one_for_each, 1, MPI_INT64_T, one_from_each, 1, MPI_INT64_T, MPI_COMM_WORLD, r);
  });
}

Request all_gather(const std::int64_t* own, std::int64_t* one_from_each) {
  return started([&](MPI_Request* r) {
    MPI_Iallgather(own, 1, MPI_INT64_T, one_from_each, 1, MPI_INT64_T, MPI_COMM_WORLD, r);
  });
}

Request all_gather(const char* own, char* all, const int* sizes, const int* offsets) {
  return started([&](MPI_Request* r) {
    MPI_Iallgatherv(own, sizes[joined.own], MPI_BYTE, all, sizes, offsets, MPI_BYTE, MPI_COMM_WORLD,
                    r);
  });
}

Request max(double* values, int count) {
  return started([&](MPI_Request* r) {
    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD, r);
  });
}

Request sum(std::int64_t* values, int count) {
  return started([&](MPI_Request* r) {
    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD, r);
  });
}

bool is_done(Request request) {
  MPI_Request handle = MPI_Request_f2c(request);
  int done = 0;
  MPI_Test(&handle, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

bool another_rank_has_failed() {
  int has_ended = 0;
  MPI_Test(&listening, &has_ended, MPI_STATUS_IGNORE);
  return has_ended != 0 && previous_has_failed != 0;
}

Verdict agree(bool has_failed, bool has_own_error, int status) {
  const int failed = has_failed ? 1 : 0;
  MPI_Send(&failed, 1, MPI_INT, (joined.own + 1) % joined.count, 0, endings);
  MPI_Wait(&listening, MPI_STATUS_IGNORE);
  // The exit status is that of the lowest rank with an error of its own, or else that of rank 0.
  std::array<int, 2> lowest{has_own_error ? joined.own : joined.count + joined.own, status};
  MPI_Allreduce(MPI_IN_PLACE, lowest.data(), 1, MPI_2INT, MPI_MINLOC, endings);
  return {lowest[1], lowest[0] == joined.own};
}

void disconnect(bool has_open_requests, int status) {
  int any = has_open_requests ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, endings);
  if (any != 0 && joined.own == 0) abort_all(status);
  if (any != 0) MPI_Barrier(endings);  // until the first rank has ended them all
  MPI_Comm_free(&endings);
  MPI_Finalize();
}

void abort_all(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

}  // namespace loup::transport
