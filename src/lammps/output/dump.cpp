#include "lammps/output/dump.hpp"

namespace loup::lammps {
namespace {

std::unique_ptr<Dump> make(Session& session, const Args& args) {
  session.world.require_box();
  const std::string& style = args.all[3].text();
  return style == "dcd" || style == "h5md" ? make_frame_dump(session, args)
                                           : make_text_dump(session, args);
}

Dump& find(Session& session, const std::string& id) {
  if (!session.dumps.contains(id)) fail("there is no dump {}", id);
  return static_cast<Dump&>(*session.dumps.at(id));
}

void add(Session& session, const Args& args) {
  if (session.dumps.contains(args["ID"].text()))
    fail("there is a dump {} already", args["ID"].text());
  session.dumps.emplace(args["ID"].text(), make(session, args));
}

void apply(Dump& dump, const Args& options) {
  for (std::size_t k = 2; k < options.all.size(); ++k) dump.modify(options.all[k]);
}

void modify(Session& session, const Args& args) { apply(find(session, args["ID"].text()), args); }

void remove(Session& session, const Args& args) {
  find(session, args["ID"].text());
  session.dumps.erase(args["ID"].text());
}

void write_once(Session& session, const Args& args) {
  Words dump{"dump", "once", args["GROUP"].text(), args["STYLE"].text(), "1", args["FILE"].text()};
  Words options{"dump_modify", "once"};
  for (const std::string& word : args["WORD"].words) dump.push_back(word);
  for (const std::string& word : args["modify"].words) options.push_back(word);
  const auto once = make(session, match(dump).args);
  apply(*once, match(options).args);

  once->write();
}

}  // namespace

Dump::Dump(Session& session, const Args& args)
    : session_(session),
      group_(args["GROUP"].text()),
      path_(args["FILE"].text()),
      interval_(args["N"], 1) {
  static_cast<void>(session.group(group_));
  with_step(path_, 0);
  if (path_.ends_with(".bin") || path_.ends_with(".zst"))
    fail("{}: this kind of dump file is not supported", path_);
}

void Dump::begin_run() {
  const std::int64_t step = session_.clock.step;
  const bool is_due = interval_.includes(step) || (writes_first_ && last_step_ < 0);
  next = is_due ? step : interval_.next(session_);
}

void Dump::act() {
  const std::int64_t step = session_.clock.step;
  if (step >= delay_ && std::exchange(last_step_, step) != step) write();
  next = interval_.next(session_);
}

/// Atoms are always sorted and wrapped, and each frame is always flushed.
void Dump::modify(const Argument& option) {
  const std::string& name = option.name;
  if (name == "every") {
    interval_ = {option, 1};
  } else if (name == "delay") {
    delay_ = option.integer(0);
  } else if (name == "first") {
    writes_first_ = option.is("yes");
  } else if (name != "sort" && name != "pbc" && name != "flush" && name != "buffer" &&
             !set(option)) {
    fail("the keyword {} does not go with this style of dump", name);
  }
}

Commands dump_commands() {
  return {
      {"dump ID GROUP STYLE=atom,atom/gz,xyz,xyz/gz,dcd N FILE", add},
      {"dump ID GROUP STYLE=custom,custom/gz N FILE ATTRIBUTE...", add},
      {"dump ID GROUP h5md N FILE | position image velocity force species box=yes create_group=yes "
       "author:1",
       add},
      {"dump_modify ID | every:1 delay:1 first? append? pad:1 format=none,*:1 element:* scale? "
       "image? "
       "unwrap? "
       "region:1 thresh=none,*:2 header? time? units? sort=id,off pbc? flush? buffer?",
       modify},
      {"undump ID", remove},
      {"write_dump GROUP STYLE=atom,atom/gz,custom,custom/gz,xyz,xyz/gz,dcd,h5md FILE WORD... | "
       "modify:*",
       write_once},
  };
}

}  // namespace loup::lammps
