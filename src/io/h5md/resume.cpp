#include "io/h5md/resume.hpp"

#include <algorithm>

#include "io/h5md/contents.hpp"
#include "io/h5md/safe_file.hpp"
#include "io/h5md/series.hpp"

namespace loup::h5 {
namespace {

void require_same(bool same, const char* what) {
  if (!same)
    throw Failure(fmt::format("cannot resume, because it was written with other {}", what));
}

void require_same_header(const TrajectoryHeader& a, const TrajectoryHeader& b) {
  const auto same_type = [](const ParticleType& x, const ParticleType& y) {
    return x.name == y.name && x.mass == y.mass;
  };
  const auto same_pair = [](const PairCoeff& x, const PairCoeff& y) {
    return x.types == y.types && x.epsilon == y.epsilon && x.sigma == y.sigma &&
           x.cutoff == y.cutoff;
  };
  require_same(a.topology.id == b.topology.id && a.topology.type == b.topology.type &&
                   a.system_size == b.system_size,
               "particles");
  require_same(std::ranges::equal(a.topology.types, b.topology.types, same_type), "types");
  // Files from before loup had bonds lack the molecule ids of their start file.
  require_same(a.topology.bonds == b.topology.bonds &&
                   (a.topology.molecule.empty() || a.topology.molecule == b.topology.molecule),
               "bonds or molecules");
  require_same(a.topology.bonds.empty() || b.bond_coeffs.empty() || a.bond_coeffs == b.bond_coeffs,
               "bond forces");
  require_same(a.units == b.units, "units");
  require_same(std::ranges::equal(a.pairs, b.pairs, same_pair) && a.truncation == b.truncation,
               "pair forces");
  require_same(a.has_velocity == b.has_velocity && a.has_force == b.has_force &&
                   a.has_energy == b.has_energy && a.has_stress == b.has_stress,
               "frame fields");
  require_same(a.double_precision == b.double_precision, "frame precision");
}

}  // namespace

ResumePoint find_resume_point(const std::filesystem::path& path, const TrajectoryHeader& header,
                              const H5mdLayout& layout,
                              std::optional<std::int64_t> keep_frames_until,
                              std::optional<std::int64_t> keep_rows_until) {
  const Contents contents(path);
  require_same_header(contents.header, header);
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
