#include "loup/results.hpp"

#include <utility>

#include "library/public_results.hpp"
#include "stages/findings.hpp"

namespace loup::results {

// Only the reading of a frame changes anything, and the lock round HDF5 covers that.
struct Run::State : Findings {
  using Findings::Findings;
};

Run::Run(const std::filesystem::path& path) : state_(std::make_unique<State>(path)) {}
Run::Run(Run&&) noexcept = default;
Run& Run::operator=(Run&&) noexcept = default;
Run::~Run() = default;

const std::string& Run::units() const { return state_->file.header().units; }

std::map<std::string, std::string> Run::parameters() const {
  return {state_->file.parameters().begin(), state_->file.parameters().end()};
}

bool Run::is_finished() const { return loup::is_finished(state_->stages, state_->table); }

Thermo Run::thermo() const {
  const ThermoTable& table = state_->table;
  return {table.step, table.time, table.names, table.columns};
}

std::vector<Stage> Run::stages() const {
  std::vector<Stage> all;
  all.reserve(state_->stages.size());
  for (const StageAverages& found : state_->stages) {
    all.push_back({found.stage.name, found.ensemble.name, found.stage.first_step,
                   found.stage.last_step(), found.rows, found.converged, to_public(found.series),
                   to_public(found.derived), found.drifting, found.warnings});
  }
  return all;
}

std::vector<Analysis> Run::analyses() const {
  std::vector<Analysis> all;
  all.reserve(state_->analyses.size());
  for (const AnalysisResult& result : state_->analyses) all.push_back(to_public(result));
  return all;
}

std::vector<std::string> Run::cautions() const { return state_->warnings(); }

Topology Run::topology() const {
  const loup::Topology& inner = state_->file.header().topology;
  Topology outer{.molecules = inner.molecule, .diameters = inner.diameter};
  for (const auto& [name, mass] : inner.types) {
    outer.type_names.push_back(name);
    outer.type_masses.push_back(mass.value_or(1));
  }
  for (std::size_t k = 0; k < inner.size(); ++k) {
    outer.ids.push_back(inner.id[k]);
    outer.types.push_back(inner.type[k] + 1);
  }
  outer.bonds = ids_of<2>(inner.bonds, inner);
  outer.angles = ids_of<3>(inner.angles.list, inner);
  outer.dihedrals = ids_of<4>(inner.dihedrals.list, inner);
  return outer;
}

const std::vector<std::int64_t>& Run::frame_steps() const { return state_->file.frame_steps(); }
const std::vector<double>& Run::frame_times() const { return state_->file.frame_times(); }

Frame Run::frame(std::size_t index) const {
  loup::Frame read;
  state_->file.read_frame(index, read);
  const Box& box = read.box;
  std::vector<std::int64_t> types(read.type.begin(), read.type.end());
  for (std::int64_t& type : types) ++type;
  return {.step = read.step,
          .time = read.time,
          .dimension = box.dimension,
          .periodic = box.periodic,
          .box = box.edges,
          .tilt = box.tilt,
          .origin = box.origin,
          .positions = {read.position.begin(), read.position.end()},
          .images = std::move(read.image),
          .velocities = {read.velocity.begin(), read.velocity.end()},
          .forces = {read.force.begin(), read.force.end()},
          .energies = std::move(read.energy),
          .stresses = std::move(read.stress),
          .types = std::move(types),
          .diameters = std::move(read.diameter)};
}

}  // namespace loup::results
