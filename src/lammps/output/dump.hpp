#pragma once

#include <string>
#include <vector>

#include "lammps/session.hpp"

namespace loup::lammps {

/// When a dump is written, and which atoms it holds.
class Dump : public Observer {
 public:
  Dump(Session& session, const Args& args);

  void begin_run() override;
  void act() override;
  void renumber(std::int64_t) override { last_step_ = -1; }

  /// Applies one keyword of dump_modify.
  void modify(const Argument& option);
  virtual void write() = 0;

 protected:
  /// Returns false if this style has no such keyword.
  virtual bool set(const Argument& option) = 0;

  Session& session_;
  std::string group_;
  std::string path_;

 private:
  Interval interval_;
  std::int64_t delay_ = 0;
  std::int64_t last_step_ = -1;
  bool writes_first_ = false;
};

std::unique_ptr<Dump> make_text_dump(Session& session, const Args& args);
std::unique_ptr<Dump> make_frame_dump(Session& session, const Args& args);

}  // namespace loup::lammps
