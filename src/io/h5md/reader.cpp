#include "io/h5md/reader.hpp"

#include "io/h5md/contents.hpp"
#include "loup/error.hpp"

namespace loup {

struct H5mdReader::State {
  std::filesystem::path path;
  h5::Contents contents;
};

H5mdReader::H5mdReader(const std::filesystem::path& path)
    : state_(h5::guarded<InputError>(path, [&] {
        return std::make_unique<State>(State{path, h5::Contents(path)});
      })) {}

H5mdReader::~H5mdReader() = default;

const TrajectoryHeader& H5mdReader::header() const { return state_->contents.header; }
const Parameters& H5mdReader::parameters() const { return state_->contents.parameters; }

const std::vector<std::int64_t>& H5mdReader::frame_steps() const {
  return state_->contents.frame_steps;
}

void H5mdReader::read_frame(std::size_t index, Frame& frame) const {
  h5::guarded<InputError>(state_->path, [&] { state_->contents.read_frame(index, frame); });
}

ThermoTable H5mdReader::thermo() const {
  return h5::guarded<InputError>(state_->path, [&] { return state_->contents.thermo(); });
}

}  // namespace loup
