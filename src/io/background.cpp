#include "io/background.hpp"

#include <chrono>
#include <utility>

#include "parallel/threads.hpp"

namespace loup {
namespace {

constexpr std::chrono::milliseconds kLongestDelay{200};
constexpr std::size_t kFullBatch = 4096;

}  // namespace

Background::Background(std::function<void()> end_batch)
    : end_batch_(std::move(end_batch)), thread_([this] { serve(); }) {}

Background::~Background() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

std::uint64_t Background::add(std::function<void()> job, bool urgent) {
  wait_for(added_ > 2 * kFullBatch ? added_ - 2 * kFullBatch : 0);  // bounds the memory
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(job));
  if (urgent || waiting_.size() == kFullBatch) {
    urgent_ = true;
    changed_.notify_all();
  }
  return ++added_;
}

void Background::wait_for(std::uint64_t job) {
  std::unique_lock lock(mutex_);
  if (done_ < job) {
    urgent_ = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return done_ >= job || error_; });
  }
  if (error_) std::rethrow_exception(error_);
}

void Background::serve() {
  unbind_this_thread();
  std::unique_lock lock(mutex_);
  while (!error_ && !(closing_ && waiting_.empty())) {
    changed_.wait_for(lock, kLongestDelay, [&] { return urgent_ || closing_; });
    urgent_ = false;
    const auto batch = std::exchange(waiting_, {});
    if (batch.empty()) continue;
    lock.unlock();
    std::exception_ptr error;
    try {
      for (const auto& job : batch) job();
      end_batch_();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    error_ = error;
    done_ += batch.size();
    changed_.notify_all();
  }
}

}  // namespace loup
