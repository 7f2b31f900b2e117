#include "reach/reach.hpp"

#include "reach/traps.hpp"

namespace benchrun::runner::reach {

using watcher::Breakpoint;

struct Reach::FilePair : FileDifference {
  using FileDifference::FileDifference;

  // At an offset in the file.
  std::uint32_t function_at(std::size_t side, std::uint64_t offset) const {
    const std::optional<Parts>& parts = sides[side].parts;
    if (!parts) return no_part;
    for (const binary::Section& section : parts->file.sections()) {
      const Address address = section.sh_addr + offset - section.sh_offset;
      const std::uint32_t index = section.is_code() ? parts->index_at(address, &section) : no_part;
      if (index != no_part) return index;
    }
    return no_part;
  }

  std::array<std::vector<Trap>, 2> traps;
  std::array<std::vector<Breakpoint>, 2> plans;
  std::array<std::set<std::uint32_t>, 2> entries;  // functions that the harness has called
  std::array<std::vector<bool>, 2> still_leading;  // without the ways to those
  std::optional<bool> leads_anyway;
};

void Reach::Finding::give_up(const std::string& why, bool may_run_more) {
  if (cause.empty()) cause = why;
  is_done = true;
  is_blind |= may_run_more;
}

Reach::Reach(std::string scratch, const std::array<SourceFolders, 2>& sources)
    : scratch_(std::move(scratch)), trees_{sources[0].actual, sources[1].actual}, sources_(sources) {
  for (const char* side : side_names) fs::create_directory(scratch_ + "/" + side);
}

Reach::~Reach() = default;

Trees& Reach::trees_of(const Finding& row) {
  const std::array roots = trees_[0].empty() ? Trees::roots_of(row.programs) : trees_;
  return trees_by_roots_.try_emplace(roots, roots).first->second;
}

void Reach::add_suite(const Finding& row) {
  if (suites_.insert(row.programs[1]).second && row.programs[0] != row.programs[1])
    pair_of(row.programs, trees_of(row));
}

std::vector<std::string> Reach::watcher(const std::string& helper_folder, std::size_t side,
                                        const std::string& name) const {
  return {helper_folder + "/benchrun-watcher", scratch_ + "/" + side_names[side], name};
}

void Reach::read_log(std::size_t side, Trace& trace) const {
  const std::string log = scratch_ + "/" + side_names[side] + watcher::log_name;
  trace.add(text_of_file(log), scratch_);
  if (truncate(log.c_str(), 0) != 0) trace.obstacle = "the watcher did not start on this machine";
}

Reach::FilePair& Reach::pair_of(const std::array<std::string, 2>& paths, const Trees& trees) {
  for (const std::size_t side : {0, 1}) {
    if (pairs_[side].contains(paths[side])) return *pairs_[side].at(paths[side]);
  }
  FilePair& pair = *(pairs_[0][paths[0]] = pairs_[1][paths[1]] = std::make_shared<FilePair>(paths, trees));
  pair.traps = traps_for_changes(pair, sources_, functions_);
  for (const std::size_t side : {0, 1}) {
    if (!pair.sides[side].functions.empty()) write_plan(pair, side);
  }
  return pair;
}

void Reach::write_plan(FilePair& pair, std::size_t side) {
  const Parts& parts = *pair.sides[side].parts;
  std::vector<Trap>& traps = pair.traps[side];
  const std::vector<bool> leads = pair.leading(side, {});
  for (std::uint32_t i = 0; i < leads.size(); ++i) {
    if (leads[i] && parts.all()[i].body != nullptr) traps.push_back({i, false, {parts.all()[i].start}});
  }
  std::vector<Breakpoint>& plan = pair.plans[side];
  for (std::uint32_t i = 0; i < traps.size(); ++i) {
    for (const Address address : traps[i].instructions) {
      const char original = parts.file.at<char>(address);
      if (original != '\xCC')
        plan.push_back({parts.file.offset_of(address, 1), i, original, traps[i].is_change});
    }
  }
  std::ranges::stable_sort(plan, {}, &Breakpoint::offset);
  const auto coincide = [](const Breakpoint& a, const Breakpoint& b) { return a.offset == b.offset; };
  plan.erase(std::unique(plan.begin(), plan.end(), coincide), plan.end());
  update_file(scratch_ + "/" + side_names[side] + watcher::plan_name(pair.paths[side]),
              {reinterpret_cast<const char*>(plan.data()), plan.size() * sizeof(Breakpoint)});
}

void Reach::add_hits(Finding& row, std::size_t side, const Trace& trace) {
  for (const Trace::Hit& hit : trace.hits) {
    FilePair& pair = *pairs_[side].at(hit.path);
    const Trap& trap = pair.traps[side].at(
        std::ranges::lower_bound(pair.plans[side], hit.offset, {}, &Breakpoint::offset)->trap);
    if (trap.is_change && row.cause.empty()) {
      const std::string_view symbol = pair.sides[side].parts->all()[trap.part].name;
      row.cause = !trap.functions.empty() ? "runs a changed function"
                                          : fmt::format("runs {}, which differs or may name what does",
                                                        shortened(plain_name(readable_name(symbol))));
    }
    for (ChangedFunction* function : trap.functions) function->runs[to_text(row.id)] = row.id.name;
    if (hit.path == row.programs[side]) row.leads.emplace(side, trap.part);
    // The user's own code is inlined only into the harness's templates.
    const std::uint32_t caller =
        hit.caller.path == hit.path ? pair.function_at(side, hit.caller.offset) : no_part;
    const std::string_view name = caller != no_part ? pair.sides[side].parts->all()[caller].name : "";
    if (caller != no_part
            ? is_harness_symbol(name) && function_name(name).find('<') > function_name(name).find('(')
            : hit.caller.path.find("benchrun-worker") != std::string::npos)
      pair.entries[side].insert(trap.part);
  }
  double in_changes = 0;
  for (const Trace::Place& sample : trace.samples) {
    if (!pairs_[side].contains(sample.path)) continue;
    const FilePair& pair = *pairs_[side].at(sample.path);
    if (pair.sides[side].functions.contains(pair.function_at(side, sample.offset))) ++in_changes;
  }
  row.share = std::max(row.share, in_changes / static_cast<double>(trace.samples.size() + 1));
}

// Code that has not changed may ask whether a name exists, and go another way without calling it.
std::string Reach::lone_export_in(std::size_t side, const Trace& trace) const {
  std::vector<const FileDifference*> files;
  for (const auto& [path, is_planted] : trace.code) {
    if (pairs_[side].contains(path)) files.push_back(pairs_[side].at(path).get());
  }
  for (const FileDifference* file : files) {
    for (const std::string& name : file->lone_exports) {
      const auto asks = [&name](const FileDifference::Side& asker) {
        return asker.file && asker.file->image().find(name + '\0') != std::string::npos;
      };
      if (!name.starts_with("_Z") && std::ranges::any_of(files, [&](const FileDifference* other) {
            return other != file && std::ranges::all_of(other->sides, asks);
          }))
        return "may ask for " + name + ", which only one side exports";
    }
  }
  return {};
}

bool Reach::add(Finding& row, const Traces& traces) {
  Trees& trees = trees_of(row);
  bool is_complete = true;
  std::string cause;
  for (const std::size_t side : {1, 0}) {
    if (traces[side] == nullptr) continue;
    const Trace& trace = *traces[side];
    if (!trace.obstacle.empty() ||
        (suites_.empty() ? trace.code.empty() : !trace.code.contains(row.programs[side])))
      row.give_up("cannot be watched: " +
                  (trace.obstacle.empty() ? "its code was not seen to load" : trace.obstacle));
    row.has_other_code |= std::ranges::any_of(trace.code, [&](const auto& file) {
      return file.first != row.programs[side] && (!belongs_to_system(file.first) || suites_.empty());
    });
    for (const auto& [path, is_planted] : trace.code) {
      std::array<std::string, 2> paths{path, path};
      paths[1 - side] = trees.counterpart(path, side);
      if (paths[0] == paths[1]) continue;
      const FilePair& pair = pair_of(paths, trees);
      is_complete &= is_planted || pair.plans[side].empty();
      const bool is_open_to_others = row.has_other_code || pair.looks_up_names;
      const std::string& why = pair.for_all.empty() && is_open_to_others ? pair.for_others : pair.for_all;
      if (!why.empty()) cause = fmt::format("loads {}, which {}", paths[1], why);
      if (pair.paths != paths)
        row.give_up("cannot be watched: " + path + " is held against another file too");
      if (!pair.for_all.empty() && !pair.sides[side].parts) row.give_up(cause);
    }
    add_hits(row, side, trace);
    if (cause.empty() && row.cause.empty() && row.has_other_code) cause = lone_export_in(side, trace);
  }
  if (row.cause.empty()) row.cause = cause.empty() ? trees.differing_input(traces) : cause;
  return is_complete;
}

bool Reach::could_show_more(const Finding& row) {
  const auto is_unrun = [](const auto& function) { return function.second.runs.empty(); };
  if (row.is_done || (!row.cause.empty() && std::ranges::none_of(functions_[1], is_unrun))) return false;
  if (row.programs[0] == row.programs[1] && trees_[0].empty()) return false;
  if (suites_.empty()) return true;
  FilePair& pair = pair_of(row.programs, trees_of(row));
  const bool has_changes = !pair.sides[0].functions.empty() || !pair.sides[1].functions.empty();
  if (!pair.leads_anyway) {
    pair.leads_anyway = !pair.sides[1].file || trees_of(row).has_other_inputs(*pair.sides[1].file, suites_);
    for (std::size_t side = 0; has_changes && side < 2; ++side) {
      pair.still_leading[side] = pair.leading(side, pair.entries[side]);
      if (pair.leads_unseen(side, pair.still_leading[side])) pair.leads_anyway = true;
    }
  }
  return *pair.leads_anyway || (has_changes && row.has_other_code) ||
         std::ranges::any_of(
             row.leads, [&pair](const auto& lead) { return pair.still_leading[lead.first][lead.second]; });
}

std::vector<ChangedFunction> Reach::changed_functions() const {
  std::vector<ChangedFunction> all;
  std::set<std::pair<std::string, std::string>> in_new;
  for (const std::size_t side : {1, 0}) {
    for (const auto& [key, function] : functions_[side]) {
      const std::pair<std::string, std::string> name(function.name, fs::path(function.file).filename());
      if (side == 1) in_new.insert(name);
      if (side == 1 || !in_new.contains(name)) all.push_back(function);
    }
  }
  std::stable_partition(all.begin(), all.end(),
                        [](const ChangedFunction& function) { return !function.runs.empty(); });
  return all;
}

}  // namespace benchrun::runner::reach
