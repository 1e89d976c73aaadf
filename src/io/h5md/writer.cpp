#include "io/h5md/writer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/h5md/analyses.hpp"
#include "io/h5md/layout.hpp"
#include "io/h5md/narrow.hpp"
#include "io/h5md/parameters.hpp"
#include "io/h5md/resume.hpp"
#include "io/h5md/safe_file.hpp"
#include "io/h5md/series.hpp"
#include "io/output_file.hpp"
#include "loup/error.hpp"

namespace loup {
namespace {

namespace fs = std::filesystem;
using h5::Failure;
using Mode = h5::OrderedStore::Mode;

/// Room for 32 frames or more, which a reader of the running file may fall behind by.
std::uint64_t headroom_for(const TrajectoryHeader& header) {
  return std::clamp<std::uint64_t>(32 * 88 * header.topology.size(), 4 << 20, 1 << 30);
}

/// Where the file's bytes belong, so that a rename replaces the target of a link and not the link.
fs::path resolve(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::absolute(follow_links(path), error);
  if (!error) target = fs::weakly_canonical(target, error);
  if (error) throw Failure("cannot open for writing: " + error.message());
  if (fs::exists(target, error) && !fs::is_regular_file(target, error)) {
    throw Failure("cannot write: it is not a regular file");
  }
  return target;
}

}  // namespace

struct H5mdWriter::State {
  State(const fs::path& file_path, const TrajectoryHeader& file_header, const H5mdLayout& layout,
        Mode mode)
      : path(file_path),
        target(resolve(file_path)),
        draft(mode == Mode::create ? target.string() + ".part" : ""),
        header(file_header),
        thermo_names(layout.thermo_names),
        keeps_journal(layout.keeps_journal),
        file(draft.empty() ? target : draft, mode) {
    file.store().set_headroom(headroom_for(header));
  }

  ~State() {
    std::error_code ignored;
    if (!draft.empty()) fs::remove(draft, ignored);
  }

  /// Runs `action` unless an earlier one has failed, which may have left half a frame.
  template <class Action>
  void attempt(Action action) {
    if (!failure.empty()) throw RunError(failure);
    try {
      action();
      file.store().check();
    } catch (const std::exception& error) {
      failure = fmt::format("{}: {}", path.string(), error.what());
      throw RunError(failure);
    }
  }

  void open_series() {
    for (const h5::SeriesPlan& plan : h5::plan_series(header, thermo_names)) {
      if (!plan.is_absent_from(file)) series.emplace(plan.path, h5::open(file, plan.path));
    }
    for (const std::string& name : thermo_names) {
      thermo.push_back(&series.at("/thermo/" + name + "/value"));
      observables.push_back(&series.at("/observables/" + name + "/value"));
    }
    thermo_step = &series.at("/thermo/" + thermo_names.front() + "/step");
    thermo_time = &series.at("/thermo/" + thermo_names.front() + "/time");
  }

  h5::Series& trajectory(const std::string& name) {
    return series.at(h5::kTrajectory + "/" + name);
  }

  static void append_values(const std::vector<h5::Series*>& columns,
                            std::span<const double> values) {
    if (values.size() != columns.size()) {
      throw Failure(fmt::format("got {} values for {} series", values.size(), columns.size()));
    }
    for (std::size_t i = 0; i < values.size(); ++i) columns[i]->append(&values[i]);
  }

  void append_box(const Box& box) {
    if (!last_frame_step) h5::describe_box(file, box);
    // Readers need a box with a volume. The true lengths are kept beside it.
    std::array<Vec3, 3> matrix;
    for (int k = 0; k < 3; ++k) matrix[k] = box.cell().column(k);
    trajectory("box/edges/value").append(&matrix);
    trajectory("box/lengths/value").append(&box.edges);
    trajectory("box/origin/value").append(&box.origin);
    if (!series.contains(h5::kTrajectory + "/box/flips/value"))
      return;  // an earlier release's file
    const h5::FlowRows flow = h5::rows_of(box.flow);
    trajectory("box/flips/value").append(&box.flips);
    trajectory("box/flow/value").append(&flow);
  }

  /// Writes `convert(first, items)` for each slice of the particles.
  template <class Item, class Convert>
  void append_field(const std::string& name, ParticleField field, const std::vector<Item>& items,
                    const Convert& convert) {
    if (feed == nullptr && items.size() != header.topology.size()) {
      throw Failure(fmt::format("got a {} for {} of {} particles", name, items.size(),
                                header.topology.size()));
    }
    h5::Series& values = trajectory(name + "/value");
    values.append_in_slices([&](std::size_t first, std::size_t count) -> const void* {
      const Item* slice =
          feed != nullptr ? static_cast<const Item*>(feed->next(field, count)) : &items[first];
      return convert(first, std::span(slice, count));
    });
  }

  void append_vectors(const std::string& name, ParticleField field, const std::vector<Vec3>& all,
                      const Frame& frame) {
    const h5::Narrower narrower = name == "position" ? h5::Narrower(frame.box) : h5::Narrower();
    append_field(
        name, field, all, [&](std::size_t first, std::span<const Vec3> vectors) -> const void* {
          if (header.double_precision) return vectors.data();
          floats.resize(3 * vectors.size());
          if (const auto bad = narrower.narrow(vectors, floats.data())) {
            throw Failure(fmt::format(
                "at step {} the {} of particle {} is ({}), which a frame of floats cannot hold",
                frame.step, name, header.topology.id[first + *bad],
                fmt::join(vectors[*bad], ", ")));
          }
          return floats.data();
        });
  }

  /// An Item is a double or a Tensor.
  template <class Item>
  void append_numbers(const std::string& name, ParticleField field, const std::vector<Item>& all,
                      std::int64_t step) {
    append_field(name, field, all, [&](std::size_t, std::span<const Item> items) -> const void* {
      const auto* numbers = reinterpret_cast<const double*>(items.data());
      if (header.double_precision) return numbers;
      floats.assign(numbers, numbers + items.size_bytes() / sizeof(double));
      if (std::ranges::all_of(floats, [](float number) { return std::isfinite(number); }))
        return floats.data();
      throw Failure(
          fmt::format("at step {} a frame of floats cannot hold a particle's {}", step, name));
    });
  }

  void append_species(const Frame& frame) {
    trajectory("species/value").append_in_slices([&](std::size_t first, std::size_t count) {
      species.resize(count);
      const auto* fed = static_cast<const std::int32_t*>(
          feed != nullptr ? feed->next(ParticleField::kType, count) : nullptr);
      for (std::size_t i = 0; i < count; ++i)
        species[i] = (fed != nullptr ? fed[i] : header.type_in(frame, first + i)) + 1;
      return species.data();
    });
  }

  void commit() {
    if (!has_news) return;
    {
      const h5::LibraryLock lock;
      for (auto& [name, one] : series) one.flush();
    }
    file.commit();
    has_news = false;
    if (draft.empty() || !last_frame_step) return;
    if (keeps_journal) file.store().keep_journal(h5::journal_path(target));
    std::error_code error;
    fs::rename(draft, target, error);
    if (error) throw Failure("cannot move it into place: " + error.message());
    draft.clear();
    if (keeps_journal) sync_name();
  }

  void sync_name() {
    if (draft.empty() && !std::exchange(folder_is_synced, true)) sync_folder_of(target);
  }

  fs::path path;    // as the user gave it
  fs::path target;  // with links resolved
  fs::path draft;   // where the file is until it has a frame; empty from then on
  const TrajectoryHeader& header;
  std::vector<std::string> thermo_names;
  bool keeps_journal;

  h5::SafeFile file;
  std::map<std::string, h5::Series> series;  // by path
  h5::AnalysisGroups analyses;
  std::vector<h5::Series*> thermo;
  std::vector<h5::Series*> observables;
  h5::Series* thermo_step = nullptr;
  h5::Series* thermo_time = nullptr;
  FrameFeed* feed = nullptr;  // of the frame that is being written
  std::vector<float> floats;  // one slice
  std::vector<std::int32_t> species;

  std::optional<std::int64_t> last_frame_step;
  std::optional<std::int64_t> last_thermo_step;
  bool has_news = false;
  bool analyses_are_synced = true;
  bool folder_is_synced = false;
  std::string failure;
};

H5mdWriter H5mdWriter::create(const fs::path& path, const TrajectoryHeader& header,
                              const H5mdLayout& layout) {
  return h5::guarded<RunError>(path, [&] {
    if (header.topology.size() == 0) throw Failure("its frames would hold no particles");
    if (layout.thermo_names.empty()) throw Failure("it needs at least one thermo series");
    auto state = std::make_unique<State>(path, header, layout, Mode::create);
    h5::create_layout(state->file, header, layout);
    h5::create_group(state->file,
                     "analysis");  // one write can replace a link, but not always add one
    state->open_series();
    state->file.store().check();
    return H5mdWriter(std::move(state));
  });
}

H5mdWriter H5mdWriter::resume(const fs::path& path, const TrajectoryHeader& header,
                              const H5mdLayout& layout, std::optional<std::int64_t> keep_until,
                              std::optional<std::int64_t> keep_rows_until) {
  return h5::guarded<RunError>(path, [&] {
    const h5::ResumePoint point = h5::find_resume_point(
        path, header, layout, keep_until, keep_rows_until ? keep_rows_until : keep_until);
    H5mdLayout updated = layout;
    updated.parameters = point.parameters;
    // A file without a frame would not open, so the old one stays until the new one has one.
    if (!point.last_frame_step) return create(path, header, updated);

    h5::drop_later_rows(path, h5::plan_series(header, layout.thermo_names), point,
                        layout.keeps_journal);
    auto state = std::make_unique<State>(path, header, layout, Mode::append);
    if (layout.keeps_journal) state->file.store().keep_journal(h5::journal_path(path));
    if (point.parameters_changed) {
      h5::write_parameters(state->file, header, updated);
      state->file.commit();
    }
    state->open_series();
    state->last_frame_step = point.last_frame_step;
    state->last_thermo_step = point.last_thermo_step;
    return H5mdWriter(std::move(state));
  });
}

H5mdWriter::H5mdWriter(std::unique_ptr<State> state) : state_(std::move(state)) {}
H5mdWriter::H5mdWriter(H5mdWriter&&) noexcept = default;
H5mdWriter& H5mdWriter::operator=(H5mdWriter&&) noexcept = default;
H5mdWriter::~H5mdWriter() = default;

void H5mdWriter::append_frame(const Frame& frame, std::span<const double> values, FrameFeed* feed) {
  State& state = *state_;
  state.feed = feed;
  const h5::LibraryLock lock;
  state.attempt([&] {
    state.append_vectors("position", ParticleField::kPosition, frame.position, frame);
    if (state.header.has_velocity)
      state.append_vectors("velocity", ParticleField::kVelocity, frame.velocity, frame);
    if (state.header.has_force)
      state.append_vectors("force", ParticleField::kForce, frame.force, frame);
    if (state.header.has_energy)
      state.append_numbers("energy", ParticleField::kEnergy, frame.energy, frame.step);
    if (state.header.has_stress)
      state.append_numbers("stress", ParticleField::kStress, frame.stress, frame.step);
    state.append_field("image", ParticleField::kImage, frame.image,
                       [](std::size_t, std::span<const Image> images) { return images.data(); });
    state.append_species(frame);
    if (state.header.changing.diameters) {
      state.append_field("diameter", ParticleField::kDiameter, frame.diameter,
                         [](std::size_t, std::span<const double> sizes) { return sizes.data(); });
    }
    state.append_box(frame.box);
    State::append_values(state.observables, values);
    if (state.series.contains(h5::kParticleNumber))
      state.series.at(h5::kParticleNumber).append(&state.header.system_size);
    state.trajectory("position/step").append(&frame.step);
    state.trajectory("position/time").append(&frame.time);
  });
  state.last_frame_step = frame.step;
  state.has_news = true;
}

void H5mdWriter::append_thermo(std::int64_t step, double time, std::span<const double> values) {
  State& state = *state_;
  const h5::LibraryLock lock;
  state.attempt([&] {
    State::append_values(state.thermo, values);
    state.thermo_step->append(&step);
    state.thermo_time->append(&time);
  });
  state.last_thermo_step = step;
  state.has_news = true;
}

void H5mdWriter::replace_analyses(const std::vector<AnalysisResult>& results) {
  commit();
  // The group that is overwritten must not be the one that a crash would bring back.
  if (state_->keeps_journal && !state_->analyses_are_synced) sync();
  state_->analyses_are_synced = false;
  const h5::LibraryLock lock;
  state_->attempt([&] { state_->analyses.replace(state_->file, results); });
}

void H5mdWriter::replace_parameters(const H5mdLayout& layout) {
  commit();
  const h5::LibraryLock lock;
  state_->attempt([&] {
    h5::write_parameters(state_->file, state_->header, layout);
    state_->file.commit();
  });
}

void H5mdWriter::commit() {
  state_->attempt([&] { state_->commit(); });
}

void H5mdWriter::sync() {
  commit();
  // Waiting for the disk needs no HDF5, so other writers go on meanwhile.
  State& state = *state_;
  state.attempt([&] {
    state.file.store().sync();
    state.sync_name();
  });
  state.analyses_are_synced = true;
}

void H5mdWriter::keep_journal() {
  State& state = *state_;
  if (std::exchange(state.keeps_journal, true) || !state.draft.empty()) return;
  state.attempt([&] { state.file.store().keep_journal(h5::journal_path(state.target)); });
}

bool H5mdWriter::has_failed() const { return !state_->failure.empty(); }

std::optional<std::int64_t> H5mdWriter::last_frame_step() const { return state_->last_frame_step; }

std::optional<std::int64_t> H5mdWriter::last_thermo_step() const {
  return state_->last_thermo_step;
}

}  // namespace loup
