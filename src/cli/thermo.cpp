#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "io/h5md/reader.hpp"

namespace loup::cli {

int thermo_command(const std::filesystem::path& file) {
  const ThermoTable table = H5mdReader(file).thermo();
  fmt::print("step,time,{}\n", fmt::join(table.names, ","));
  for (std::size_t row = 0; row < table.step.size(); ++row) {
    fmt::print("{},{}", table.step[row], table.time[row]);
    for (const std::vector<double>& column : table.columns) fmt::print(",{}", column[row]);
    fmt::print("\n");
  }
  return kFinished;
}

}  // namespace loup::cli
