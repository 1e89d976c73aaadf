#include "cli/sweep/record.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>
#include <random>

#include "cli/json.hpp"
#include "cli/sweep/csv.hpp"
#include "io/output_file.hpp"
#include "loup/error.hpp"

namespace loup::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kRecordFormat = 1;
constexpr std::string_view kRecordFile = "sweep.json";

/// Makes processes take turns with the record. Where a file system has no locks, the tasks of a
/// job array are still safe, because they all write the same.
class RecordLock {
 public:
  explicit RecordLock(const fs::path& folder)
      : descriptor_(open((folder / ".sweep.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) {
      throw InputError(
          fmt::format("cannot write in {}: {}", folder.string(), std::strerror(errno)));
    }
    flock(descriptor_, LOCK_EX);
  }
  RecordLock(const RecordLock&) = delete;
  RecordLock& operator=(const RecordLock&) = delete;
  ~RecordLock() { close(descriptor_); }

 private:
  int descriptor_;
};

std::string format_record(const Record& record) {
  Json points = Json::array();
  for (const auto& [number, point] : record.points) {
    Json values = Json::object();
    for (const auto& [key, value] : point.values) values[key] = value;
    points.push_back({{"number", number}, {"values", values}});
  }
  const SweepSource& source = record.source;
  return format_json({{"format", kRecordFormat},
                      {"input", source.path.string()},
                      {"start_folder", source.start_folder.string()},
                      {"is_script", source.is_script},
                      {"set", source.overrides},
                      {"precision", source.precision},
                      {"keys", record.keys},
                      {"points", points}});
}

}  // namespace

Record read_record(const fs::path& folder) {
  const fs::path path = folder / kRecordFile;
  Record record;
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return record;
  record.text_read = text_of_file(path);
  try {
    const Json json = Json::parse(record.text_read);
    if (json.at("format").get<int>() > kRecordFormat)
      throw InputError(path.string() + " is from a newer loup");
    record.source = {json.at("input").get<std::string>(), json.at("is_script").get<bool>(),
                     json.at("set").get<std::vector<std::string>>(),
                     json.at("precision").get<std::string>(),
                     json.at("start_folder").get<std::string>()};
    json.at("keys").get_to(record.keys);
    for (const Json& item : json.at("points")) {
      Point point{item.at("number").get<std::size_t>()};
      for (const auto& [key, value] : item.at("values").items())
        point.values.emplace_back(key, value.get<std::string>());
      record.points[point.number] = point;
    }
  } catch (const Json::exception& problem) {
    throw InputError(fmt::format(
        "{} is damaged ({}). Delete it, and the sweep finds its points from their files",
        path.string(), problem.what()));
  }
  return record;
}

bool save_record(const fs::path& folder, const Record& record) {
  const std::string text = format_record(record);
  if (text == record.text_read) return true;
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw InputError(fmt::format("cannot create {}: {}", folder.string(), error.message()));
  const RecordLock lock(folder);
  const std::string present = text_of_file(folder / kRecordFile);
  if (present != record.text_read) return present == text;
  save_sweep_file(folder / kRecordFile, text);
  return true;
}

void save_sweep_file(const fs::path& path, const std::string& text) {
  // Processes on different nodes may have the same id, so the draft's name is random.
  const fs::path draft = fmt::format("{}.{:08x}", path.string(), std::random_device()());
  replace_file(draft, [&](OutputFile& file) { file.append(text); });
  std::error_code error;
  fs::rename(draft, path, error);
  if (error) {
    unlink(draft.c_str());
    throw RunError(fmt::format("cannot replace {}: {}", path.string(), error.message()));
  }
  sync_folder_of(path);
}

}  // namespace loup::cli
