#include "io/h5md/resume.hpp"

#include <algorithm>

#include "io/h5md/bonds.hpp"
#include "io/h5md/contents.hpp"
#include "io/h5md/pair_parameters.hpp"
#include "io/h5md/safe_file.hpp"
#include "io/h5md/series.hpp"

namespace loup::h5 {
namespace {

void require_same(bool same, const char* what) {
  if (!same)
    throw Failure(fmt::format("cannot resume, because it was written with other {}", what));
}

bool has_same_species(const Topology& whole, const TrajectoryHeader& header) {
  bool is_same = true;
  std::size_t place = 0;
  header.for_each_slice([&](const Topology& slice, auto) {
    for (const std::int32_t type : slice.type) is_same = is_same && whole.type[place++] == type;
  });
  return is_same;
}

void require_same_header(const Contents& contents, const TrajectoryHeader& b) {
  const TrajectoryHeader& a = contents.header;
  const auto same_type = [](const ParticleType& x, const ParticleType& y) {
    return x.name == y.name && x.mass == y.mass;
  };
  require_same(a.topology.id == b.topology.id &&
                   (a.changing.types || has_same_species(a.topology, b)) &&
                   a.system_size == b.system_size,
               "particles");
  require_same(std::ranges::equal(a.topology.types, b.topology.types, same_type), "types");
  require_same(has_same_connectivity(contents.file(), b), "bonds or molecules");
  require_same(has_same_bond_forces(contents.file(), b), "bond forces");
  require_same(a.units == b.units, "units");
  require_same(has_same_lennard_jones(a.pair, b.pair), "pair forces");
  require_same(a.has_velocity == b.has_velocity && a.has_force == b.has_force &&
                   a.has_energy == b.has_energy && a.has_stress == b.has_stress &&
                   a.changing == b.changing,
               "frame fields");
  require_same(a.double_precision == b.double_precision, "frame precision");
}

}  // namespace

ResumePoint find_resume_point(const std::filesystem::path& path, const TrajectoryHeader& header,
                              const H5mdLayout& layout,
                              std::optional<std::int64_t> keep_frames_until,
                              std::optional<std::int64_t> keep_rows_until) {
  const Contents contents(path, H5mdReader::Bonds::kSkip);
  require_same_header(contents, header);
  require_same(contents.thermo_names == layout.thermo_names, "thermo series");

  const auto keep = [](const std::vector<std::int64_t>& steps,
                       std::optional<std::int64_t> keep_until, std::optional<std::int64_t>& last) {
    const auto end = keep_until ? std::ranges::upper_bound(steps, *keep_until) : steps.end();
    if (end != steps.begin()) last = *(end - 1);
    return static_cast<std::size_t>(end - steps.begin());
  };
  ResumePoint point;
  point.frames = keep(contents.frame_steps, keep_frames_until, point.last_frame_step);
  point.thermo_rows = keep(contents.thermo_steps(), keep_rows_until, point.last_thermo_step);
  point.parameters = contents.parameters;
  for (const auto& [name, text] : layout.parameters) point.parameters[name] = text;
  point.parameters_changed = point.parameters != contents.parameters;
  return point;
}

void drop_later_rows(const std::filesystem::path& path, const std::vector<SeriesPlan>& plans,
                     const ResumePoint& point, bool keeps_journal) {
  SafeFile file(path, OrderedStore::Mode::shorten);
  // The series by which readers count rows shrink first, so that they are never longer than the
  // rest.
  for (const bool leaders : {true, false}) {
    bool changed = false;
    for (const SeriesPlan& plan : plans) {
      if (plan.leads != leaders || plan.is_absent_from(file)) continue;
      Series series(open(file, plan.path));
      const std::size_t rows = plan.clock == Clock::frames ? point.frames : point.thermo_rows;
      if (series.written_rows() == rows) continue;
      series.resize(rows);
      changed = true;
    }
    if (!changed) continue;
    if (keeps_journal) file.store().keep_journal(journal_path(path));
    file.commit();
    if (keeps_journal) file.store().sync();
  }
}

}  // namespace loup::h5
