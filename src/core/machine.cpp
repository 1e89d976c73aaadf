#include "core/machine.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

#include "core/cgroup.hpp"
#include "loup/error.hpp"

namespace loup {
namespace {

double share_of_memory = 1;

const CgroupLimits& own_limits() {
  static const CgroupLimits limits = cgroup_limits();
  return limits;
}

}  // namespace

int usable_cores() {
  // OpenMP remembers the affinity mask from before it bound the main thread to one core.
  const double cores = std::min<double>(omp_get_num_procs(), std::ceil(own_limits().cores));
  return std::max(1, static_cast<int>(cores));
}

double usable_memory() {
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
    }
  }
  return std::min(bytes, own_limits().memory);
}

void set_share_of_memory(double share) { share_of_memory = share; }

void require_memory(double bytes, std::string_view what) {
  bytes *= share_of_memory;
  const double usable = usable_memory();
  if (bytes <= usable) return;
  throw InputError(fmt::format("{} would need about {} of memory, but this process may use {}",
                               what, format_bytes(bytes), format_bytes(usable)));
}

double peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  std::string name = "unknown";
  std::string numbers;  // virtual machines often give several generations one name
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    const std::string value = line.substr(colon + 2);
    if (line.starts_with("model name")) name = value;
    if (line.starts_with("cpu family")) numbers += "family " + value;
    if (line.starts_with("model\t")) numbers += ", model " + value;
  }
  return numbers.empty() ? name : fmt::format("{} ({})", name, numbers);
}

std::string format_bytes(double bytes) {
  constexpr std::array kUnits{"bytes", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

}  // namespace loup
