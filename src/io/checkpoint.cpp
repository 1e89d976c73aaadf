#include "io/checkpoint.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>
#include <vector>

#include "io/output_file.hpp"
#include "loup/error.hpp"
#include "parallel/ranks.hpp"

// A checkpoint is the magic text, the format version, the header, the parts, and a CRC-32 of all
// that. Each value follows its name and a zero byte. Numbers are little-endian.

namespace loup {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::string_view kMagic = "loup checkpoint";
constexpr std::uint32_t kFormatVersion = 1;

std::uint32_t add_to_checksum(std::uint32_t sum, const void* data, std::size_t size) {
  return size == 0 ? sum : crc32_z(sum, static_cast<const Bytef*>(data), size);
}

class Writing : public Archive {
 public:
  [[nodiscard]] bool loading() const override { return false; }

 private:
  void label(std::string_view name) override {
    std::string text(name);
    bytes(text.data(), text.size() + 1);
  }
};

/// On all ranks but the first, to which it sends what only this rank has, a piece at a time.
class Forwarder final : public Writing {
 public:
  void in_order_of_ranks(const std::function<void()>& own_part) override {
    is_own_part_ = true;
    own_part();
    is_own_part_ = false;
    if (!piece_.bytes.empty()) ranks::send(0, std::exchange(piece_, {}));
    ranks::send(0, {});
  }

 private:
  static constexpr std::size_t kPiece = 1 << 22;

  void bytes(void* data, std::size_t size) override {
    for (std::size_t first = 0; is_own_part_ && first < size; first += kPiece) {
      piece_.put_values(static_cast<const char*>(data) + first, std::min(kPiece, size - first));
      if (piece_.bytes.size() >= kPiece) ranks::send(0, std::exchange(piece_, {}));
    }
  }

  bool is_own_part_ = false;
  Message piece_;
};

class Saver final : public Writing {
 public:
  explicit Saver(OutputFile& file) : file_(file) {}
  void in_order_of_ranks(const std::function<void()>& own_part) override {
    own_part();
    for (int rank = 1; rank < ranks::count(); ++rank) {
      for (Message piece; !(piece = ranks::receive(rank)).bytes.empty();)
        bytes(piece.bytes.data(), piece.bytes.size());
    }
  }
  void finish() { file_.append(bytes_of(&checksum_)); }

 private:
  void bytes(void* data, std::size_t size) override {
    checksum_ = add_to_checksum(checksum_, data, size);
    file_.append({static_cast<const char*>(data), size});
  }

  OutputFile& file_;
  std::uint32_t checksum_ = 0;
};

class MemorySaver final : public Writing {
 public:
  std::string saved;

 private:
  void bytes(void* data, std::size_t size) override {
    if (size > 0) saved.append(static_cast<const char*>(data), size);
  }
};

class Loader final : public Archive {
 public:
  Loader(std::istream& file, std::filesystem::path path) : path_(std::move(path)), file_(file) {}
  [[nodiscard]] bool loading() const override { return true; }

  bool optional_part(std::string_view name, bool /*is_needed*/) override {
    const std::streampos before = file_.tellg();
    std::string found(name.size() + 1, ' ');
    if (file_.read(found.data(), std::ssize(found)) && found == std::string(name) + '\0')
      return true;
    file_.clear();
    file_.seekg(before);
    return false;
  }

 private:
  void label(std::string_view name) override {
    std::string found;
    if (std::getline(file_, found, '\0') && found == name) return;
    throw InputError(fmt::format("{}: expected \"{}\" in the checkpoint", path_.string(), name));
  }
  void bytes(void* data, std::size_t size) override {
    if (file_.read(static_cast<char*>(data), static_cast<std::streamsize>(size))) return;
    throw InputError(fmt::format("{}: cannot read the checkpoint", path_.string()));
  }

  std::filesystem::path path_;
  std::istream& file_;
};

void header_state(Archive& archive, CheckpointHeader& header, const std::filesystem::path& path) {
  std::uint32_t format = kFormatVersion;
  archive.value(kMagic, format);
  if (format > kFormatVersion) {
    throw InputError(fmt::format("{} has checkpoint format {}, which needs a newer loup",
                                 path.string(), format));
  }
  archive.value("step", header.step);
  archive.value("last frame", header.last_frame);
  archive.value("last row", header.last_row);
  archive.array("platform", header.platform);
  archive.array("settings", header.settings);
  if (archive.optional_part("has recipe", !header.recipe.empty()))
    archive.array("recipe", header.recipe);
  if (archive.optional_part("has spared steps", !header.spared_steps.empty()))
    archive.array("spared steps", header.spared_steps);
}

void save_all(Archive& archive, CheckpointHeader& header, const StateRegistry& parts) {
  header_state(archive, header, {});
  std::uint64_t count = parts.size();
  archive.value("parts", count);
  for (Stateful* part : parts) {
    std::string name = part->state_name();
    archive.array("part", name);
    part->state(archive);
  }
}

void load_all(Archive& archive, const std::filesystem::path& path, const StateRegistry& parts) {
  CheckpointHeader header;
  header_state(archive, header, path);
  std::uint64_t count = 0;
  archive.value("parts", count);
  for (std::string name; count > 0; --count) {
    archive.array("part", name);
    const auto part = std::find_if(parts.begin(), parts.end(),
                                   [&](const Stateful* p) { return p->state_name() == name; });
    if (part == parts.end()) {
      throw InputError(fmt::format("{} holds the state of \"{}\", which this run does not have",
                                   path.string(), name));
    }
    (*part)->state(archive);
  }
}

void verify_checksum(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  std::uint32_t stored = 0;
  std::streamsize left =
      static_cast<std::streamsize>(file.tellg()) - std::streamsize{sizeof stored};
  if (!file) throw DamagedCheckpoint{"it cannot be read"};
  if (left <= 0) throw DamagedCheckpoint{"it is cut short"};
  file.seekg(0);
  std::uint32_t checksum = 0;
  std::vector<char> piece(1 << 20);
  for (; left > 0 && file.read(piece.data(), std::min(left, std::ssize(piece)));
       left -= file.gcount()) {
    checksum = add_to_checksum(checksum, piece.data(), file.gcount());
  }
  if (!file.read(reinterpret_cast<char*>(&stored), sizeof stored) || stored != checksum) {
    throw DamagedCheckpoint{"its checksum is wrong"};
  }
}

}  // namespace

std::array<std::filesystem::path, 2> checkpoint_paths(const std::filesystem::path& output) {
  return {output.string() + ".checkpoint", output.string() + ".checkpoint.previous"};
}

void write_checkpoint(const std::filesystem::path& path, CheckpointHeader header,
                      const StateRegistry& parts, const std::filesystem::path& backup,
                      bool is_durable) {
  if (Forwarder forwarder; !ranks::is_first()) return save_all(forwarder, header, parts);
  const auto fill = [&](OutputFile& file) {
    Saver saver(file);
    save_all(saver, header, parts);
    saver.finish();
  };
  replace_file(path, fill, backup, is_durable);
}

CheckpointHeader inspect_checkpoint(const std::filesystem::path& path) {
  verify_checksum(path);
  std::ifstream file(path, std::ios::binary);
  Loader loader(file, path);
  CheckpointHeader header;
  header_state(loader, header, path);
  return header;
}

void load_checkpoint(const std::filesystem::path& path, const StateRegistry& parts) {
  std::ifstream file(path, std::ios::binary);
  Loader loader(file, path);
  load_all(loader, path, parts);
}

std::string checkpoint_as_bytes(CheckpointHeader header, const StateRegistry& parts) {
  std::string bytes = save_to_bytes([&](Archive& archive) { save_all(archive, header, parts); });
  const std::uint32_t checksum = add_to_checksum(0, bytes.data(), bytes.size());
  return bytes.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
}

std::string parts_as_bytes(const StateRegistry& parts) {
  CheckpointHeader header;
  return save_to_bytes([&](Archive& archive) { save_all(archive, header, parts); });
}

CheckpointHeader inspect_checkpoint(std::string_view bytes, const std::string& name) {
  if (!bytes.starts_with(kMagic)) throw DamagedCheckpoint{"it is not a checkpoint of loup"};
  std::uint32_t stored = 0;
  const std::size_t size = bytes.size() - sizeof stored;
  std::memcpy(&stored, &bytes[size], sizeof stored);
  if (stored != add_to_checksum(0, bytes.data(), size))
    throw DamagedCheckpoint{"its checksum is wrong"};
  CheckpointHeader header;
  load_from_bytes(bytes, name, [&](Archive& archive) { header_state(archive, header, name); });
  return header;
}

void load_checkpoint(std::string_view bytes, const std::string& name, const StateRegistry& parts) {
  load_from_bytes(bytes, name, [&](Archive& archive) { load_all(archive, name, parts); });
}

std::string save_to_bytes(const std::function<void(Archive&)>& state) {
  MemorySaver saver;
  state(saver);
  return std::move(saver.saved);
}

void load_from_bytes(std::string_view bytes, const std::string& name,
                     const std::function<void(Archive&)>& state) {
  std::istringstream stream{std::string(bytes)};
  Loader loader(stream, name);
  state(loader);
}

}  // namespace loup
