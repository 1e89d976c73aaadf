#include "io/h5md/reader.hpp"

#include "io/h5md/analyses.hpp"
#include "io/h5md/contents.hpp"
#include "io/h5md/parameters.hpp"
#include "loup/error.hpp"

namespace loup {

bool is_run_output(const std::filesystem::path& path) {
  return h5::guarded<InputError>(path, [&] {
    if (H5Fis_hdf5(path.c_str()) <= 0) return false;
    const h5::Handle file = h5::open_read_only(path);
    return h5::has_loup_parameters(file) && h5::exists(file, "/parameters/stages");
  });
}

struct H5mdReader::State {
  std::filesystem::path path;
  h5::Contents contents;

  /// A running writer can outgrow HDF5's view of the file, so a failure gets a second try.
  template <class Action>
  auto read(Action action) {
    return h5::guarded<InputError>(path, [&] {
      try {
        return action();
      } catch (const h5::Failure&) {
        contents.reopen(path);
        return action();
      }
    });
  }
};

H5mdReader::H5mdReader(const std::filesystem::path& path, Bonds bonds)
    : state_(h5::guarded<InputError>(path, [&] {
        return std::make_unique<State>(State{path, h5::Contents(path, bonds)});
      })) {}

H5mdReader::~H5mdReader() = default;

const TrajectoryHeader& H5mdReader::header() const { return state_->contents.header; }
const Parameters& H5mdReader::parameters() const { return state_->contents.parameters; }

const std::vector<std::int64_t>& H5mdReader::frame_steps() const {
  return state_->contents.frame_steps;
}

const std::vector<double>& H5mdReader::frame_times() const {
  return state_->contents.frame_times();
}

void H5mdReader::read_frame(std::size_t index, Frame& frame) const {
  state_->read([&] { state_->contents.read_frame(index, frame); });
}

ThermoTable H5mdReader::thermo() const {
  return state_->read([&] { return state_->contents.thermo(); });
}

std::vector<AnalysisResult> H5mdReader::analyses() const {
  return state_->read([&] { return h5::read_analyses(state_->contents.file()); });
}

}  // namespace loup
