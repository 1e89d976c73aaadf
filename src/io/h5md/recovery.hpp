#pragma once

#include <filesystem>

/// What a journal tells of an output file that was not closed. None of this needs HDF5.
namespace loup::h5 {

/// Whether the file lacks writes that its journal lists, which a crash of the machine can cause but
/// a kill cannot. It changes nothing, and returns false while a run is writing the file.
bool is_damaged_by_crash(const std::filesystem::path& output);

/// Brings the file to its last commit that is whole, and removes the journal. That is the last sync
/// at worst, and after a kill it is the last commit of all. It may itself be cut short at any
/// moment. The caller must hold the output's lock.
void recover(const std::filesystem::path& output);

}  // namespace loup::h5
