#include "lammps/fixes/sampler.hpp"

#include <algorithm>

#include "lammps/language/formula.hpp"

namespace loup::lammps {

WindowAverage read_averaging(const Argument& mode) {
  if (mode.is("window")) return WindowAverage(mode.integer(1, kNever, 1));
  return WindowAverage(mode.is("running") ? WindowAverage::kAll : 1);
}

Sampler::Sampler(Session& session, const Args& args)
    : Fix(session, args),
      every_(args["EVERY"].integer(1, 1'000'000'000)),
      repeat_(args["REPEAT"].integer(1, 1'000'000'000)),
      frequency_(args["FREQUENCY"].integer(1, kNever / 4)),
      start_(args["start"] ? args["start"].integer(0) : 0),
      format_(args["format"] ? args["format"].text() : " %g"),
      overwrites_(args["overwrite"]) {
  if (frequency_ % every_ != 0) fail("Nfreq must be a multiple of Nevery");
  if (style != "ave/correlate" && every_ * repeat_ > frequency_)
    fail("Nevery * Nrepeat must not exceed Nfreq");
  static_cast<void>(formatted(0));
  begin_window();
}

void Sampler::begin_window() {
  if (std::exchange(taken_, 0) > 0) {
    session_.shell.log.warn(
        fmt::format("{}: the step has jumped, so fix {} drops the samples of its unfinished window",
                    session_.shell.place(), id));
  }
  sums_.clear();
  const std::int64_t span = (repeat_ - 1) * every_;
  // LAMMPS also takes a single sample at once if `start` lies within the window that follows.
  const std::int64_t step = session_.clock.step;
  const bool is_due = repeat_ == 1 && step % frequency_ == 0 && start_ <= step + frequency_;
  const std::int64_t earliest_end = is_due ? step : std::max(step + span, start_);
  next = (earliest_end + frequency_ - 1) / frequency_ * frequency_ - span;
}

void Sampler::begin_run() {
  if (next < session_.clock.step) begin_window();
}

void Sampler::require_inputs(const Words& names) const {
  if (next > session_.clock.last) return;
  for (const std::string& name : names) {
    const auto reference = Reference::parse(name);
    if (!reference) continue;
    const std::string& wanted = reference->id;
    const bool exists = reference->kind == 'v' ? session_.shell.variables.contains(wanted)
                        : reference->kind == 'c'
                            ? session_.computes.contains(wanted)
                            : std::ranges::count(session_.fixes, wanted, &Fix::id) > 0;
    if (!exists) fail("fix {} reads {}, which is not defined", id, name);
  }
}

void Sampler::renumber(std::int64_t shift) {
  if (shift % frequency_ == 0 && taken_ > 0) {
    next += shift;
  } else {
    begin_window();
  }
}

void Sampler::act() {
  sample();
  next += every_;
  if (++taken_ < repeat_) return;
  finish();
  taken_ = 0;
  sums_.clear();
  next += frequency_ - repeat_ * every_;
}

void Sampler::state(Archive& archive) {
  Fix::state(archive);
  archive_items(archive, taken_, sums_, file_);
}

void Sampler::open(const Args& args, Words titles) {
  open_named_file(args, file_);
  for (std::size_t k = 0; k < titles.size() && file_; ++k) {
    const Argument& given = args[fmt::format("title{}", k + 1)];
    file_.write((given ? given.text() : titles[k]) + "\n");
  }
}

void Sampler::write(const std::string& text) {
  if (overwrites_) file_.rewind();
  file_.write(text);
}

std::string joined(const Words& words) {
  std::string text;
  for (const std::string& word : words) text += " " + word;
  return text;
}

}  // namespace loup::lammps
