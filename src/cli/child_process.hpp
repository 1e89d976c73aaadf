#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace loup::cli {

/// A run of a program, which is usually this same one.
struct Child {
  std::vector<std::string> arguments;
  std::filesystem::path folder = ".";       // its working folder
  bool shares_cores = false;                // with other children
  const std::atomic<bool>* stop = nullptr;  // once this is true, the child is sent SIGTERM
  std::filesystem::path program = "/proc/self/exe";
};

struct ChildEnd {
  int status = 0;          // its exit status, if no signal ended it
  int signal = 0;          // the one that did
  double peak_memory = 0;  // in bytes
};

/// Runs the child to its end, and hands over each line of its standard output and error as it
/// comes. If this process is killed, so is the child. Several threads may call it at once.
ChildEnd run_child(const Child& child, const std::function<void(std::string_view)>& take_line);

}  // namespace loup::cli
