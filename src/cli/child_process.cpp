#include "cli/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "loup/error.hpp"
#include "parallel/threads.hpp"

namespace loup::cli {
namespace {

constexpr int kCannotExecute = 127;  // as in a shell

std::vector<std::string> environment_of(const Child& child) {
  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    // The child is no task of the launcher that started this process, and must not start MPI as
    // one.
    if (text.starts_with("PMIX_RANK=")) continue;
    if (!child.shares_cores || !text.starts_with("OMP_PROC_BIND=")) all.emplace_back(text);
  }
  // Each child would otherwise bind its threads to the same first cores.
  if (child.shares_cores) all.emplace_back("OMP_PROC_BIND=false");
  return all;
}

std::vector<char*> as_c_array(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t k = 0; k < words.size(); ++k) pointers[k] = words[k].data();
  return pointers;
}

/// Returns the child's id, or -1 with errno set.
pid_t start_child(const Child& child, int output) {
  // Between fork and exec, a process with threads must not allocate, so all is made ready here.
  std::vector<std::string> words = child.arguments;
  words.insert(words.begin(), "loup");
  std::vector<std::string> variables = environment_of(child);
  const std::vector<char*> arguments = as_c_array(words);
  const std::vector<char*> environment = as_c_array(variables);
  const pid_t parent = getpid();
  unbind_this_thread();  // the child inherits the cores that this thread may use
  const pid_t id = fork();
  if (id != 0) return id;
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
      dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 &&
      chdir(child.folder.c_str()) == 0) {
    execve(child.program.c_str(), arguments.data(), environment.data());
  }
  _exit(kCannotExecute);
}

/// Returns when the child has closed its end of the pipe, which it does by ending.
void follow_child(const Child& child, pid_t id, int input,
                  const std::function<void(std::string_view)>& take_line) {
  constexpr int kMilliseconds = 50;
  std::string pending;
  std::array<char, 4096> piece{};
  while (true) {
    // The signal is repeated, because one that comes before exec is lost.
    if (child.stop != nullptr && *child.stop) kill(id, SIGTERM);
    pollfd waiting{input, POLLIN};
    if (poll(&waiting, 1, kMilliseconds) <= 0) continue;
    const ssize_t count = read(input, piece.data(), piece.size());
    if (count <= 0) break;
    pending.append(piece.data(), count);
    for (std::size_t end = pending.find('\n'); end != std::string::npos; end = pending.find('\n')) {
      take_line(std::string_view(pending).substr(0, end));
      pending.erase(0, end + 1);
    }
  }
  if (!pending.empty()) take_line(pending);
}

}  // namespace

ChildEnd run_child(const Child& child, const std::function<void(std::string_view)>& take_line) {
  const auto failure = [](int error) {
    return RunError(fmt::format("cannot run another process: {}", std::strerror(error)));
  };
  std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, the system discards the exit status
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw failure(errno);
  const pid_t id = start_child(child, ends[1]);
  const int error = errno;
  close(ends[1]);
  if (id > 0) follow_child(child, id, ends[0], take_line);
  close(ends[0]);
  if (id < 0) throw failure(error);

  int status = 0;
  rusage usage{};
  while (wait4(id, &status, 0, &usage) < 0) {
    if (errno != EINTR) throw failure(errno);
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 0, WIFSIGNALED(status) ? WTERMSIG(status) : 0,
          1024.0 * static_cast<double>(usage.ru_maxrss)};
}

}  // namespace loup::cli
