#pragma once

#include "formats/table/parts.hpp"
#include "measure/command_executor.hpp"
#include "measure/figure_rows.hpp"
#include "measure/layout_files.hpp"
#include "measure/pair_source.hpp"
#include "measure/watching.hpp"

namespace benchrun::runner {

// What happens in one run of ten shows in 99 of 100 samples of this size.
inline constexpr std::size_t runs_for_early_same = 44;

// The time off the CPU that runs have when nothing disturbs them. None for a command that waits, uses several
// CPUs or never had one to itself, since what it lost cannot then be told from what it spent.
inline std::optional<double> usual_time_off_cpu(const CommandRecord& record) {
  std::vector<double> undisturbed;
  for (const CommandSample& sample : record.samples) {
    if (sample.cpu_ns() > 1.02 * sample.wall_ns) return std::nullopt;
    if (sample.cpu_ns() > 0.985 * sample.wall_ns) undisturbed.push_back(sample.wall_ns - sample.cpu_ns());
  }
  return undisturbed.empty() ? std::nullopt : std::optional(stats::Sample(undisturbed).median());
}

inline double usual_waits(const CommandRecord& record) {
  std::vector<double> waits;
  waits.reserve(record.samples.size());
  for (const CommandSample& sample : record.samples) waits.push_back(static_cast<double>(sample.usage.waits));
  return stats::Sample(waits).median();
}

// In two revisions, a command that names nothing of theirs probably runs an installed copy.
inline bool ignores_the_trees(const CommandRecord& base, const CommandRecord& candidate) {
  const PlannedCommand& command = *candidate.command;
  const auto lies_in_tree = [&command](const std::string& word) {
    std::error_code ignored;
    return !word.starts_with('/') && fs::exists(fs::path(command.folder) / word, ignored);
  };
  return !command.tree.build_dir.empty() && base.program == candidate.program &&
         base.command->words == command.words &&
         std::none_of(command.words.begin() + 1, command.words.end(), lies_in_tree);
}

inline bool runs_its_own_program(const CommandRecord& record) {
  const PlannedCommand& command = *record.command;
  return record.program.starts_with(command.folder + "/") ||
         record.program.starts_with(command.tree.build_dir + "/");
}

inline std::optional<Warning> warning_of_foreign_program(const CommandRecord& base,
                                                         const CommandRecord& candidate) {
  if (ignores_the_trees(base, candidate)) {
    return Warning{warning_id::same_files,
                   fmt::format("both sides ran {}\nIt is no part of either revision. Name a file that the "
                               "project holds or builds, by a relative path.",
                               candidate.program)};
  }
  const bool is_base_own = runs_its_own_program(base);
  if (candidate.command->tree.build_dir.empty() || is_base_own == runs_its_own_program(candidate))
    return std::nullopt;
  return Warning{"installed-program",
                 fmt::format("the {} side ran {}, which is no part of it\nThat revision does not build the "
                             "program. With a relative path, its row would fail instead.",
                             side_names[is_base_own ? 1 : 0], (is_base_own ? candidate : base).program)};
}

// Where both commands only compute, on one CPU, this takes the time for which other work had that CPU out of
// the ratios of the score's row.
inline void leave_out_other_work(Comparison& row, const CommandRecord& base, const CommandRecord& candidate) {
  const std::optional<double> base_off_ns = usual_time_off_cpu(base);
  const std::optional<double> new_off_ns = usual_time_off_cpu(candidate);
  if (!row.metric.empty() || !base_off_ns || !new_off_ns) return;
  // The kernel may count the exit as a wait.
  const double free_waits = std::min({1.0, usual_waits(base), usual_waits(candidate)});
  for (std::size_t i = 0; i < row.pairs.size(); ++i) {
    const CommandSample& before = base.samples[i];
    const CommandSample& after = candidate.samples[i];
    if (static_cast<double>(std::max(before.usage.waits, after.usage.waits)) > free_waits) continue;
    row.pairs[i].median_log_ratio = row.pairs[i].total_log_ratio =
        log_cost(after.cpu_ns() + *new_off_ns) - log_cost(before.cpu_ns() + *base_off_ns);
  }
}

// The row of the score (for an empty label) or of a metric, with a pair for each run of both. None if a side
// lacks the metric.
inline std::optional<Comparison> row_of_runs(const Result& base, const Result& candidate,
                                             const std::string& label, double threshold) {
  if (!label.empty() && (!base.secondary.contains(label) || !candidate.secondary.contains(label)))
    return std::nullopt;
  const Metric& before = label.empty() ? base.primary : base.secondary.at(label);
  const Metric& after = label.empty() ? candidate.primary : candidate.secondary.at(label);
  Comparison row{.id = candidate.id, .metric = label, .unit = after.unit, .threshold = threshold};
  row.better = after.better;
  if (base.id != candidate.id) row.base_id = base.id;
  for (std::size_t i = 0; i < std::min(before.raw.size(), after.raw.size()); ++i) {
    const double from = before.raw[i].front();
    const double to = after.raw[i].front();
    if (!std::isnan(from + to)) row.pairs.push_back(pair_of_scores(from, to, row.better));
  }
  if (!label.empty() && row.pairs.empty()) return std::nullopt;
  return row;
}

// Where the commands of one comparison are watched, and what that has found.
struct CommandWatch {
  CommandWatch(const std::string& scratch, const ComparisonChoices& choices, Events& its_events)
      : reach(scratch, {choices.base.sources, choices.candidate.sources}), events(its_events) {}

  reach::Reach reach;
  Events& events;
  std::size_t unwatched = 0;
};

// The pairs of two commands: one run of each.
class CommandPairs final : public PairSource {
 public:
  CommandPairs(CommandPair& commands, CommandRunner& runner, LayoutFiles& layouts,
               const CompareRequest& request, std::size_t runs_without_base, CommandWatch* watch,
               std::vector<std::string> figure_patterns)
      : sides_{{{.command = &commands[0], .looks_for_figures = true},
                {.command = &commands[1], .looks_for_figures = true}}},
        commands_(commands),
        figure_patterns_(std::move(figure_patterns)),
        runner_(runner),
        layouts_(layouts),
        request_(request),
        runs_without_base_(runs_without_base),
        watch_(watch),
        threshold_(request.trials.settings.threshold.value_or(default_threshold)) {}

  const RunId& id() const override { return sides_[1].command->id; }

  // Another command's scripts may change what these have set up.
  PairNeeds needs() const override {
    const CommandChoices& choices = request_.commands;
    return {.machine = true,
            .one_stretch = !choices.setup.empty() || !choices.cleanup.empty() || !choices.prepare.empty(),
            .further_rows = further_rows_,
            .pairs_for_same = request_.comparison.min_pairs ? 0 : runs_for_early_same};
  }

  std::optional<double> expected_ns(PairLife) const override { return pair_ns_; }

  PairEnd run_pair(const PairOrder& order, SharedCpu&) override {
    const std::int64_t start_ns = read_clock_ns();
    PairEnd end;
    if (pair_ns_) {
      end.kind = measure_in(order.layout) ? PairEnd::Kind::counted : PairEnd::Kind::started_again;
      if (end.kind == PairEnd::Kind::started_again) drop_pairs();
    } else {
      begin();
      pair_ns_ = 0;
      for (const CommandRecord& side : sides_)
        *pair_ns_ += side.warmup_ns.empty() ? 0 : side.warmup_ns.back();
      if (!request_.commands.setup.empty() || runner_.context().has_warmup_by_choice)
        end.uncharged_ns = static_cast<double>(read_clock_ns() - start_ns);
      const std::int64_t watching_ns = read_clock_ns();
      if (!has_nothing_selected()) find_if_affected();
      end.uncharged_ns += static_cast<double>(read_clock_ns() - watching_ns);
      further_rows_ = figures().paired.size();
    }
    if (request_.comparison.only_watches || has_nothing_selected()) return {PairEnd::Kind::broken};
    if (!sides_[0].failure && !sides_[1].failure && !is_unaffected_) return end;
    while (!sides_[1].failure && sides_[1].samples.size() < runs_without_base_) runner_.measure(sides_[1]);
    return {PairEnd::Kind::broken};
  }

  void drop_pairs() override {
    layouts_met_.clear();
    for (CommandRecord& side : sides_) {
      side.samples.clear();
      side.spent_ns = 0;
    }
  }

  void end() override {
    if (pair_ns_) runner_.end(group());
    // Where the user has named the base, a typing error must not pass for a base that is broken.
    if (const auto& failure = sides_[0].failure; failure && request_.commands.base && sides_[0].is_missing)
      throw InputError("--base-command: " + failure->message);
  }

  std::vector<Comparison> rows() const override {
    const std::array<Result, 2> both = results();
    std::vector rows{row_of_runs(both[0], both[1], "", threshold_).value()};
    if (is_added() || has_nothing_selected()) return {};
    if (mark_unmeasured(rows[0], both[0], both[1])) {
      rows[0].base_score = both[0].primary.score;
      rows[0].new_score = both[1].primary.score;
      if (request_.commands.are_guessed() && rows[0].fails_alike)
        add_note(rows[0], "to adapt it: " + call_for(""));
      return rows;
    }
    leave_out_other_work(rows[0], sides_[0], sides_[1]);
    // A program's own timer says more than the time of its process, which may be fixed, or mostly setup.
    const std::vector<Comparison> printed = figures().paired;
    if ((request_.commands.are_guessed() || !figure_patterns_.empty()) &&
        std::ranges::count(printed, false, &Comparison::is_set_aside) != 0)
      rows.clear();
    rows.insert(rows.end(), printed.begin(), printed.end());
    if (is_unaffected_ || request_.comparison.only_watches) {
      for (const std::string& label : request_.comparison.metrics)
        rows.push_back({.id = id(), .metric = label, .threshold = threshold_});
      for (Comparison& row : rows) {
        row.verdict = is_unaffected_ ? Verdict::unaffected : Verdict::unresolved;
        row.change = 0;
        row.base_score = row.new_score =
            row.id == id() && row.metric.empty() ? both[1].primary.score : row.new_score;
      }
      if (const auto foreign = warning_of_foreign_program(sides_[0], sides_[1]);
          foreign && !runner_.context().has_shell)
        rows[0].warnings.push_back(*foreign);
      return rows;
    }
    for (const std::string& label : request_.comparison.metrics) {
      if (std::ranges::count(rows, label, &Comparison::metric) > 0) continue;
      if (auto row =
              label == icount_label ? row_of_counts() : row_of_runs(both[0], both[1], label, threshold_))
        rows.push_back(std::move(*row));
    }
    for (Comparison& row : rows) {
      if (row.metric == icount_label || row.pairs.size() != layouts_met_.size()) continue;
      for (std::size_t i = 0; i < row.pairs.size(); ++i) row.pairs[i].layout = layouts_met_[i];
      row.layouts = std::set(layouts_met_.begin(), layouts_met_.end()).size();
    }
    return rows;
  }

  // By itself, a command that lacked CPUs might have kept them all busy.
  Doubt doubt() const override {
    const auto slowing = [this](const CommandRecord& side) {
      return side.lacked_cpus ? std::max(1.0, static_cast<double>(runner_.cpu_count()) / side.cpus_used())
                              : 1;
    };
    return {slowing(sides_[0]), slowing(sides_[1])};
  }

  void add_remarks(Comparison& row) const override {
    if (placing_)
      placing_->add_remarks(row,
                            [this](Placing placing) { return layouts_.layouts_of(builds_, placing).luck(); });
    if (!row.metric.empty()) return;
    warn_of_placement(row, {});
    add_remarks_on_figures(row);
    if (row.id != id()) return;
    const CommandContext& context = runner_.context();
    const std::array<Result, 2> both = results();
    for (const std::size_t side : {0, 1}) add_side_warnings(row, side_names[side], both[side].warnings);
    if (sides_[0].statuses != sides_[1].statuses) warn_of_statuses(row);
    if (const auto foreign = warning_of_foreign_program(sides_[0], sides_[1]); foreign && !context.has_shell)
      row.warnings.push_back(*foreign);
    if (context.has_shell)
      add_note(row, fmt::format("each side includes {} for the shell",
                                time_text(stats::Sample(context.empty_ns).mean())));
    const std::optional<Comparison> counts = row_of_counts();
    if (counts && !std::isnan(counts->change) &&
        std::ranges::count(request_.comparison.metrics, icount_label) == 0) {
      add_note(row, fmt::format("instructions: {} → {} ({:+.2f}%)", count_text(counts->base_score),
                                count_text(counts->new_score), 100 * counts->change));
    }
  }

  void add_unpaired_to(ComparisonDocument& document) const override {
    if (sides_[1].failure || (sides_[0].failure && !is_added())) return;
    for (const Comparison& row : rows_of_figures(sides_, threshold_).paired)
      document.declared->insert(row.id.name);
    FigureRows printed = figures();
    if (is_added() && printed.added.empty()) printed.added.push_back(id());
    if (is_unaffected_) return;
    document.added.insert(document.added.end(), printed.added.begin(), printed.added.end());
    document.removed.insert(document.removed.end(), printed.removed.begin(), printed.removed.end());
  }

  Result new_result(bool) const override { return result_of(sides_[1], runner_.context()); }

 private:
  std::array<CommandRecord*, 2> group() { return {&sides_[0], &sides_[1]}; }

  // Those that were asked for.
  FigureRows figures() const {
    FigureRows rows = rows_of_figures(sides_, threshold_);
    const std::vector<RunId>& only = request_.selection.runs;
    const auto is_left_out = [&](const RunId& figure) {
      return !select_names({figure.name}, figure_patterns_, request_.selection.excludes).front() ||
             (!only.empty() && std::ranges::count(only, figure) == 0);
    };
    std::erase_if(rows.paired, [&](const Comparison& row) { return is_left_out(row.id); });
    std::erase_if(rows.added, is_left_out);
    std::erase_if(rows.removed, is_left_out);
    return rows;
  }

  bool is_added() const {
    return request_.commands.are_guessed() && sides_[0].is_missing && !sides_[1].failure;
  }

  bool has_nothing_selected() const {
    return !figure_patterns_.empty() && !sides_[0].warmup_ns.empty() && !sides_[1].warmup_ns.empty() &&
           figures().paired.empty();
  }

  std::string call_for(const char* more) const {
    return fmt::format("{} --command {}{}", request_.commands.call, shell_quoted(sides_[1].command->text),
                       more);
  }

  void add_remarks_on_figures(Comparison& row) const {
    if (row.rounding > row.threshold && row.verdict == Verdict::unresolved)
      add_note(row, fmt::format("too few digits to show the threshold: the last is worth {}",
                                percent_text(row.rounding)));
    const FigureRows printed = rows_of_figures(sides_, threshold_);
    if (printed.of_other_work.contains(row.id.name)) {
      if (row.verdict != Verdict::slower) row.verdict = Verdict::unresolved;
      add_note(row, "the numbers in its label differ between the sides, and so may its work");
    }
    const auto has_own_timer = [&printed](const Comparison& other) {
      return !other.is_set_aside && !printed.whole_runs.contains(other.id.name);
    };
    const auto first = std::ranges::find_if(printed.paired, has_own_timer);
    if (first != printed.paired.end() && first->id == row.id && printed.has_unread_numbers &&
        row.verdict == Verdict::same)
      add_note(row, "the program also prints numbers that vary and were not read; see --figure");
    if (first != printed.paired.end() || !request_.commands.are_guessed()) return;
    // The time of the whole run is all that is left.
    const bool has_lost_figures = row.id == id() && !(printed.paired.empty() && printed.removed.empty());
    if (row.verdict == Verdict::slower || (!has_lost_figures && !printed.has_unread_numbers)) return;
    row.verdict = Verdict::unresolved;
    row.is_set_aside = true;
    row.note =
        has_lost_figures
            ? "the two sides print no figure in common, and the time of a whole run does not stand in"
            : "it prints numbers that vary and were not read, so the time of its run says little; try: " +
                  call_for(R"( --figure '(?<name>.*?)[ :=]+(?<value>[0-9.]+)$')");
  }

  // Without such a file a program may well run, and measure nothing.
  bool names_data_beside_it(std::size_t side) const try {
    const binary::ElfFile program(sides_[side].program);
    for (const fs::path& file : fs::directory_iterator(fs::path(sides_[side].program).parent_path())) {
      const fs::path name = file.filename();
      if (name.has_extension() && !reach::is_for_building_or_reading(name) && !binary::is_elf_file(file) &&
          !fs::exists(commands_[side].folder / name) &&
          program.image().find(name.native()) != std::string::npos)
        return true;
    }
    return false;
  } catch (const binary::UnusableFile&) {
    return false;
  }

  // Builds often put a program's data beside it. If it works only there, moves both commands to that folder.
  bool needs_own_folder() {
    if (!request_.commands.are_guessed() || sides_[1].has_timed_out) return false;
    if (!(sides_[0].failure && sides_[1].failure) && !(names_data_beside_it(0) && names_data_beside_it(1)))
      return false;
    CommandPair moved = commands_;
    for (const std::size_t side : {0, 1}) {
      moved[side].folder = fs::path(moved[side].words.front() = sides_[side].program).parent_path();
      if (sides_[side].is_missing || fs::equivalent(moved[side].folder, commands_[side].folder)) return false;
    }
    if (!runner_.try_out(moved[0]) && !runner_.try_out(moved[1])) return false;
    commands_ = moved;
    return true;
  }

  // The warmup shows which files each side runs.
  void begin() {
    const auto log_of = [this](std::size_t side) {
      return fmt::format("{}/files{}", runner_.scratch(), side);
    };
    for (const std::size_t side : {0, 1})
      sides_[side].adapt = [&, side](Launch& launch) {
        watch_files(launch.environment, redirector_, log_of(side));
      };
    const std::array<CommandRecord, 2> untried = sides_;
    runner_.begin(group());
    if (needs_own_folder()) {
      sides_ = untried;
      runner_.begin(group());
    }
    for (const std::size_t side : {0, 1}) {
      sides_[side].adapt = nullptr;
      if (sides_[0].failure || sides_[1].failure) continue;
      LinkedBuild& build = builds_[side];
      build = watched_build(fs::path(sides_[side].command->folder) / sides_[side].program, log_of(side));
      for (const auto& paths : {std::vector{build.path}, build.programs, build.libraries}) {
        for (const std::string& path : paths) {
          (side == 0 ? request_.comparison.base : request_.comparison.candidate)
              .later_builds.refuse_if_they_wrote(path);
          build.stamp += file_stamp({path});
        }
      }
    }
    if (sides_[0].failure || sides_[1].failure) return;
    placing_.emplace(request_.comparison,
                     [this] { return layouts_.layouts_of(builds_, Placing::moved).obstacle(); });
    for (CommandRecord& side : sides_) {
      const std::string fault = std::exchange(side.fault_of_adapting, {});
      while (!fault.empty() && placing_->placing()) placing_->give_up(fault);
    }
  }

  void find_if_affected() {
    is_unaffected_ = request_.comparison.carried.contains(key_of(id()));
    if (watch_ == nullptr || is_unaffected_ || sides_[0].failure || sides_[1].failure) return;
    const reach::Reach::Finding found = watch_commands(watch_->reach, runner_, request_.comparison, sides_);
    watch_->unwatched += found.is_blind ? 1 : 0;
    is_unaffected_ = found.cause.empty();
    if (!is_unaffected_) watch_->events.watched({id()}, found.cause);
  }

  // A program that looks at its own file or folder may do other work in a stand-in, and still end well. The
  // warmup ran as linked, but may have been cold, so a difference has to show once more.
  bool works_otherwise_as_linked(const CommandRecord& side) {
    const auto differs = [&side](double linked_ns) {
      constexpr double noise_ns = 2e6;
      const auto [least, most] = std::ranges::minmax(side.samples, {}, &CommandSample::wall_ns);
      return linked_ns > 2 * most.wall_ns + noise_ns || least.wall_ns > 2 * linked_ns + noise_ns;
    };
    if (side.failure || !differs(side.warmup_ns.back())) return false;
    CommandRecord linked{.command = side.command};
    for (int run = 0; run < 3; ++run) {
      runner_.measure(linked);
      if (linked.failure || !differs(linked.samples.back().wall_ns)) return false;
    }
    return true;
  }

  // False if the stand-ins have failed.
  bool measure_in(std::size_t layout) {
    // Of two pairs in a row, each side leads one.
    const std::size_t number = sides_[1].samples.size();
    const std::uint64_t seed = runner_.context().invocation->seed;
    const std::size_t first =
        (stats::derive_seed(seed, "order", static_cast<std::int64_t>(number / 2)) + number) % 2;
    PairedLayouts& files = layouts_.layouts_of(builds_, placing_->placing().value_or(Placing::copied));
    layouts_.make_room(files, layout);
    for (const std::size_t side : {first, 1 - first}) {
      // Each side's files are written just before it runs, so that neither finds more of them in the caches.
      if (placing_->placing() && files.replaces_any())
        sides_[side].adapt = [&](Launch& launch) {
          redirect(launch.program, launch.environment, redirector_, files, side, layout);
        };
      runner_.measure(sides_[side]);
      sides_[side].adapt = nullptr;
      if (const std::string fault = std::exchange(sides_[side].fault_of_adapting, {}); !fault.empty()) {
        placing_->give_up(fault);
        return false;
      }
    }
    if (placing_->placing() && files.replaces_any() && number + 1 == layouts_per_block &&
        (works_otherwise_as_linked(sides_[0]) || works_otherwise_as_linked(sides_[1]))) {
      while (placing_->placing())
        placing_->give_up("a copy of its files takes quite another time than they do");
      return false;
    }
    if (placing_->moves_code()) layouts_met_.push_back(layout);
    pair_ns_ = (sides_[0].spent_ns + sides_[1].spent_ns) / static_cast<double>(number + 1);
    return true;
  }

  std::array<Result, 2> results() const {
    return {result_of(sides_[0], runner_.context()), result_of(sides_[1], runner_.context())};
  }

  // A count that failed must not pass for one that nobody asked for.
  std::optional<Comparison> row_of_counts() const {
    if (!sides_[0].instructions || !sides_[1].instructions) return std::nullopt;
    Comparison row{.id = id(), .metric = icount_label, .unit = icount_unit, .threshold = threshold_};
    if (sides_[0].command->id != id()) row.base_id = sides_[0].command->id;
    const InstructionCount& base = *sides_[0].instructions;
    const InstructionCount& candidate = *sides_[1].instructions;
    if (!mark_unmeasured(row, outcome_as_result(base), outcome_as_result(candidate)))
      judge_counts(row, base.forks, candidate.forks, table_alpha);
    return row;
  }

  std::array<CommandRecord, 2> sides_;
  CommandPair& commands_;
  std::vector<std::string> figure_patterns_;  // none where all are wanted
  std::size_t further_rows_ = 0;
  CommandRunner& runner_;
  std::string redirector_ = preloadable(helper_folder() + "/libbenchrun-redirect.so", runner_.scratch());
  LayoutFiles& layouts_;
  LayoutFiles::Builds builds_;  // as the warmup has shown them
  std::optional<RowPlacing> placing_;
  std::vector<std::size_t> layouts_met_;  // by each pair, if its code moved
  const CompareRequest& request_;
  std::size_t runs_without_base_;  // that the new side gets if the base fails
  CommandWatch* watch_;            // null where all are measured
  bool is_unaffected_ = false;
  double threshold_;
  std::optional<double> pair_ns_;  // once the warmup is done
};

}  // namespace benchrun::runner
