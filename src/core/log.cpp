#include "core/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

namespace loup::log {
namespace {

/// Not registered with spdlog, so a program that uses the library keeps its own loggers.
spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("loup", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%v");
    return made;
  }();
  return instance;
}

}  // namespace

void info(std::string_view message) { logger().info("{}", message); }
void warn(std::string_view message) { logger().warn("warning: {}", message); }
void error(std::string_view message) { logger().error("error: {}", message); }

void keep_to_errors() { logger().set_level(spdlog::level::err); }

}  // namespace loup::log
