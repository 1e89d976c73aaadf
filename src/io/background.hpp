#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace loup {

/// A thread that writes while the steps go on. It takes jobs in batches, in order, and does
/// nothing more after one has failed. That error is thrown by the next call.
class Background {
 public:
  /// `end_batch` runs after each batch, to publish it.
  explicit Background(std::function<void()> end_batch);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  /// Finishes the jobs that are waiting.
  ~Background();

  /// Returns the job's number. Unless it is urgent, it may wait a moment for others to join it.
  std::uint64_t add(std::function<void()> job, bool urgent);

  /// Waits until this job and all before it are done and published.
  void wait_for(std::uint64_t job);
  void wait_for_all() { wait_for(added_); }
  void throw_if_failed() { wait_for(0); }

 private:
  void serve();

  std::function<void()> end_batch_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::function<void()>> waiting_;
  std::uint64_t added_ = 0;
  std::uint64_t done_ = 0;
  bool urgent_ = false;
  bool closing_ = false;
  std::exception_ptr error_;
  std::thread thread_;
};

}  // namespace loup
