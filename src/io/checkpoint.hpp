#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "core/state.hpp"

namespace loup {

/// What a run needs to know about a checkpoint before it loads one.
struct CheckpointHeader {
  std::int64_t step = 0;
  std::int64_t last_frame = 0;  // the steps that the output had safely reached
  std::int64_t last_row = 0;
  std::string platform;
  std::string settings;
  /// Only a live simulation has this: all that it takes to make it again without its deck's file.
  std::string recipe;
  /// With a recipe: for each stage, the steps that it has not needed. It is empty if all are 0.
  std::vector<std::int64_t> spared_steps;
};

/// The newest checkpoint of an output file, and the one before it.
std::array<std::filesystem::path, 2> checkpoint_paths(const std::filesystem::path& output);

/// Writes, syncs and renames a checkpoint into place. The file that was there moves to `backup`, if
/// that is given. It is collective, and the file does not depend on the number of ranks. Throws
/// RunError.
void write_checkpoint(const std::filesystem::path& path, CheckpointHeader header,
                      const StateRegistry& parts, const std::filesystem::path& backup = {},
                      bool is_durable = true);

/// A checkpoint that cannot be read, though an earlier one may be.
struct DamagedCheckpoint {
  std::string reason;
};

/// Verifies the checksum of the whole file. Throws DamagedCheckpoint, or InputError if a newer
/// release wrote it.
CheckpointHeader inspect_checkpoint(const std::filesystem::path& path);

/// Loads a checkpoint that passed inspection. Parts that it does not hold stay as they are.
/// A part may add others to `parts` as it loads.
void load_checkpoint(const std::filesystem::path& path, const StateRegistry& parts);

// The same three for the bytes of such a file, on one rank. `name` is for messages.
std::string checkpoint_as_bytes(CheckpointHeader header, const StateRegistry& parts);
CheckpointHeader inspect_checkpoint(std::string_view bytes, const std::string& name);
void load_checkpoint(std::string_view bytes, const std::string& name, const StateRegistry& parts);
/// Bytes that are only ever loaded by this process, and so need no checksum.
std::string parts_as_bytes(const StateRegistry& parts);

/// These two keep any state in memory, with its names, so that it can have optional parts.
std::string save_to_bytes(const std::function<void(Archive&)>& state);
void load_from_bytes(std::string_view bytes, const std::string& name,
                     const std::function<void(Archive&)>& state);

}  // namespace loup
