#include "measure/watching.hpp"

#include "measure/pair_source.hpp"
#include "plan/slicing.hpp"

namespace benchrun::runner {

namespace {

using Finding = reach::Reach::Finding;

constexpr double brief_watch_ns = 5e6;
// As many as `same` takes, within about the time of a long life.
constexpr std::size_t watched_processes = 16;
constexpr double longest_for_processes_ns = 350e6;
constexpr const char* saves_time = "was not watched, to save --total-budget";

std::string obstacle_to_watching(const ComparisonChoices& choices) {
  const bool counts_places = choices.layouts.value_or(layouts_per_block) < layouts_per_block;
  return counts_places ? "is measured as linked, so the places of its functions count" : "";
}

std::string text_of(const NamedValues& variables) {
  std::string text;
  for (const auto& [name, value] : variables) text += name + "=" + value + '\0';
  return text;
}

std::string surroundings_of(const Run& run) {
  const Environment& its = run.trial.settings.environment;
  return fmt::format("{}\n{}\n{}", text_of(its.variables), fmt::join(its.preload, ":"), its.folder);
}

// The rows of one benchmark's code.
struct WatchedFamily {
  std::size_t rows = 0;
  bool is_affected = false;
  bool has_unaffected = false;
};

struct WatchedRow {
  std::array<const Run*, 2> runs;  // an added one has no base
  Finding found;
  WatchedFamily* family = nullptr;
  std::size_t processes = 0;
};

// One process of a row.
struct Order {
  WatchedRow* row = nullptr;
  double life_ns = 0;
  double lived_ns = 0;
  reach::Trace trace;
  std::unique_ptr<Fork> fork;
};
using Orders = std::array<Order, 2>;

class PlanWatch {
 public:
  PlanWatch(Host& host, const ComparisonChoices& choices, Events& events)
      : reach(host.processes().scratch(), {choices.base.sources, choices.candidate.sources}),
        host_(host),
        choices_(choices),
        events_(events),
        budget_ns_(choices.total_budget ? choices.effort * static_cast<double>(choices.total_budget->ns)
                                        : unlimited) {}

  void watch(std::deque<WatchedRow>& rows) {
    for (WatchedRow& row : rows) prepare(row);
    watch_briefly(rows);
    watch_long_lives(rows);
    // Twice, since one row may show that a function of its family runs only in some processes.
    for (int pass = 0; pass < 2; ++pass) {
      for (WatchedRow& row : rows) watch_more_processes(row);
    }
    for (Original& original : originals_) end(original);
  }

  reach::Reach reach;

 private:
  // A process that has loaded a slow file, and of which that file's forks are copies.
  struct Original {
    std::string key;
    std::unique_ptr<Fork> fork;
    reach::Trace trace;
  };

  void prepare(WatchedRow& row) {
    const auto [base, candidate] = row.runs;
    Finding& found = row.found;
    row.family = &families_[in_family(candidate->trial.id).name];
    ++row.family->rows;
    found.id = candidate->trial.id;
    found.programs[1] = candidate->catalog->plugin.path;
    found.programs[0] = base != nullptr ? base->catalog->plugin.path : base_of_[found.programs[1]];
    if (base == nullptr) found.cause = "is new";
    if (found.programs[0].empty()) return found.give_up("is new");
    base_of_[found.programs[1]] = found.programs[0];
    if (!host_.forks.wrap.empty()) return found.give_up("cannot be watched under --wrap");
    reach.add_suite(found);
    if (base == nullptr) return;
    found.cause = obstacle_to_watching(choices_);
    const reach::Trees& trees = reach.trees_of(found);
    if (base->trial.id != candidate->trial.id ||
        trees.counterpart(found.programs[0], 0) != found.programs[1] ||
        trees.as_new(surroundings_of(*base), 0) != surroundings_of(*candidate))
      found.cause = "has another name, file or environment on each side";
  }

  void watch_briefly(std::deque<WatchedRow>& rows) {
    // To watch a row that is measured anyway only takes time from it.
    double wasted_ns = 0;
    for (WatchedRow& row : rows) {
      if (wasted_ns > budget_ns_ / 50 && row.family->is_affected && !row.family->has_unaffected)
        row.found.give_up(saves_time);
      const double before_ns = host_.now_ns();
      run({Order{row.runs[0] != nullptr ? &row : nullptr, brief_watch_ns}, Order{&row, brief_watch_ns}});
      row.family->has_unaffected |= row.found.cause.empty();
      if (!row.found.cause.empty()) wasted_ns += host_.now_ns() - before_ns;
      report(row, rows.size() - ++done_);
    }
  }

  // Until they meet a difference the sides are alike, so each can take half of the rows.
  void watch_long_lives(std::deque<WatchedRow>& rows) {
    std::deque<WatchedRow*> open;
    for (WatchedRow& row : rows) {
      if (!row.found.cause.empty() && budget_ns_ != unlimited && reach.could_show_more(row.found))
        row.found.give_up(saves_time);
      open.push_back(&row);
    }
    const auto next = [&](std::size_t side) -> WatchedRow* {
      while (!open.empty() && !reach.could_show_more(open.front()->found)) open.pop_front();
      // Only the new side has all the functions that may still be found to run.
      if (open.empty() || (side == 0 && !open.front()->found.cause.empty())) return nullptr;
      WatchedRow* row = open.front();
      open.pop_front();
      return row;
    };
    while (WatchedRow* row = next(1)) {
      WatchedRow* other = next(0);
      watch_long_life({other, row});
      if (other != nullptr && !other->found.cause.empty()) open.push_back(other);
      report(*row, open.size());
    }
  }

  void watch_more_processes(WatchedRow& row) {
    const std::size_t sharers = row.family->is_affected ? 1 : row.family->rows;
    for (const double end_ns = host_.now_ns() + longest_for_processes_ns;
         row.processes * sharers < watched_processes && row.found.cause.empty() &&
         reach.could_show_more(row.found) && host_.now_ns() < end_ns;)
      run({Order{&row}, Order{&row}});
  }

  void report(const WatchedRow& row, std::size_t left) {
    const double seconds = (host_.now_ns() - start_ns_) / 1e9;
    events_.progress({seconds, seconds * static_cast<double>(left) / static_cast<double>(done_), true},
                     row.runs[1]->trial.id);
  }

  TrialSpec alone(const Run& run) const {
    const auto trials = trials_of(*run.benchmark, host_.trials, host_.cpu_count(), ForkUse::alone);
    const auto found =
        std::ranges::find(trials, run.trial.id.mode, [](const TrialSpec& trial) { return trial.id.mode; });
    return found != trials.end() ? *found : run.trial;
  }

  void watch_long_life(std::array<WatchedRow*, 2> rows) {
    const double budget_ns =
        choices_.effort * (choices_.budget ? static_cast<double>(choices_.budget->ns) : default_budget_ns);
    std::array<double, 2> wanted{}, asked{};
    for (const std::size_t side : {0, 1}) {
      if (rows[side] != nullptr)
        wanted[side] = long_life_ns(alone(*rows[side]->runs[side]), std::max(budget_ns, default_budget_ns));
    }
    asked = wanted;
    // Other work may take its CPU, and a long pair would make up for that.
    for (int attempt = 0; asked[0] + asked[1] > 0; ++attempt) {
      const Orders done = run({Order{asked[0] > 0 ? rows[0] : nullptr, asked[0]},
                               Order{asked[1] > 0 ? rows[1] : nullptr, asked[1]}});
      for (const std::size_t side : {0, 1}) {
        const Order& order = done[side];
        const bool is_short = order.row != nullptr && order.row->found.cause.empty() &&
                              order.row->runs[side]->trial.id.mode != Mode::ss &&
                              order.lived_ns < 0.95 * wanted[side];
        if (order.trace.is_busy || (is_short && attempt == 2))
          order.row->found.give_up("cannot be watched at its full speed");
        asked[side] =
            is_short && attempt < 2 ? asked[side] * std::min(1.2 * wanted[side] / order.lived_ns, 8.0) : 0;
      }
    }
  }

  ForkRequest request_for(std::size_t side, const Order& order) {
    const Run& run = *order.row->runs[side];
    ForkRequest request =
        host_.request_for(run, stats::derive_seed(host_.invocation()->seed, "watch", ++forks_));
    request.profilers.clear();
    request.cpus = host_.cpus;
    request.shares_pages = true;
    request.emulator = reach.watcher(helper_folder(), side);
    // Iterations are no longer than in a run, and a long pair has about eight calls, however slow.
    IterationSettings& measurement = request.trial->settings.measurement;
    const auto longest_ns =
        static_cast<double>(std::max<std::int64_t>(alone(run).settings.measurement.time.ns, 100'000));
    if (measurement.time.ns * measurement.count > order.life_ns || run.trial.id.mode == Mode::ss)
      return request;
    if (order.life_ns > brief_watch_ns)
      measurement.count = static_cast<int>(std::max(8.0, std::ceil(order.life_ns / longest_ns)));
    measurement.time.ns = static_cast<std::int64_t>(order.life_ns) / measurement.count;
    return request;
  }

  static void end(Original& original) {
    if (!original.fork) return;
    original.fork->go_on();
    std::exchange(original.fork, nullptr)->finish();
  }

  void load_originals(const Orders& orders) {
    std::vector<std::size_t> started;
    for (const std::size_t side : {0, 1}) {
      const Run* run = orders[side].row != nullptr ? orders[side].row->runs[side] : nullptr;
      const std::string key =
          run != nullptr ? run->catalog->plugin.path + surroundings_of(*run) : originals_[side].key;
      if (key == originals_[side].key) continue;
      end(originals_[side]);
      reach.read_log(side, originals_[side].trace);
      originals_[side] = {key};
      if (run->catalog->listing_ns < slow_load_ns || host_.trials.settings.setups == 0) continue;
      ForkRequest request = request_for(side, orders[side]);
      request.trial.reset();
      request.warm_first.clear();
      request.is_original = true;
      originals_[side].fork = host_.launcher().start(request, run->trial.settings.environment);
      started.push_back(side);
    }
    for (const std::size_t side : started) {
      if (originals_[side].fork->await_setup() != "") end(originals_[side]);
      reach.read_log(side, originals_[side].trace);
    }
  }

  // Both at once.
  Orders run(Orders orders, bool is_repeat = false) {
    for (Order& order : orders) {
      if (order.row != nullptr && host_.now_ns() - start_ns_ > budget_ns_ / 2)
        order.row->found.give_up(saves_time);
      if (order.row != nullptr && order.row->found.is_done) order.row = nullptr;
    }
    load_originals(orders);
    for (const std::size_t side : {0, 1}) {
      Order& order = orders[side];
      const ForkRequest request = order.row != nullptr ? request_for(side, order) : ForkRequest();
      if (order.row != nullptr && originals_[side].fork)
        order.fork = originals_[side].fork->copy(request).fork;
      order.trace = order.fork ? originals_[side].trace : reach::Trace();
      if (order.row != nullptr && !order.fork)
        order.fork = host_.launcher().start(request, order.row->runs[side]->trial.settings.environment);
    }
    for (const std::size_t side : {0, 1}) {
      Order& order = orders[side];
      if (order.row == nullptr) continue;
      ForkMeasurement fork = std::exchange(order.fork, nullptr)->finish().measurement;
      host_.review(*order.row->runs[side], fork);
      reach.read_log(side, order.trace);
      ++order.row->processes;
      if (fork.skip_reason || (fork.failure && fork.failure->skip_error)) {
        order.row->found.give_up("skips itself", false);
      } else if (fork.failure && order.trace.obstacle.empty()) {
        order.trace.obstacle = "it failed: " + fork.failure->message;
      }
      for (const WindowReading& window : fork.windows)
        order.lived_ns += std::max(window.threads.front().running_ns(),
                                   window.threads.size() > 1 ? window.process_wall_ns : 0.0);
    }
    const bool is_one_row = orders[0].row == orders[1].row;
    bool is_complete = true;
    for (const std::size_t side : {1, 0}) {
      if (orders[side].row == nullptr || (is_one_row && side == 0)) continue;
      reach::Traces traces{};
      traces[side] = &orders[side].trace;
      if (is_one_row) traces[0] = &orders[0].trace;
      WatchedRow& row = *orders[side].row;
      const bool has_seen_all = reach.add(row.found, traces);
      is_complete &= has_seen_all;
      if (is_repeat && !has_seen_all) row.found.give_up("cannot be watched: it runs other files each time");
      row.family->is_affected |= !row.found.cause.empty();
    }
    if (is_complete || is_repeat) return orders;
    for (Original& original : originals_) original.key.clear();
    return run({Order{orders[0].row, orders[0].life_ns}, Order{orders[1].row, orders[1].life_ns}}, true);
  }

  Host& host_;
  const ComparisonChoices& choices_;
  Events& events_;
  double budget_ns_;
  double start_ns_ = host_.now_ns();
  std::map<std::string, std::string> base_of_;
  std::map<std::string, WatchedFamily> families_;
  std::array<Original, 2> originals_;
  std::int64_t forks_ = 0;
  std::size_t done_ = 0;
};

// A program may do other work under another name.
bool may_go_by_name(const std::array<CommandRecord, 2>& sides,
                    const std::array<std::string, 2>& programs) try {
  const auto name_of = [&sides](std::size_t side) {
    return fs::path(sides[side].command->words.front()).filename().string();
  };
  if (name_of(0) == name_of(1)) return false;
  const binary::ElfFile file(programs[1]);
  const binary::Section* texts = file.find_section(".rodata");
  const auto is_known = [&](std::size_t side) {
    return file.bytes_of(*texts).find(name_of(side) + '\0') != std::string::npos;
  };
  return programs[0] == programs[1] || texts == nullptr || is_known(0) || is_known(1);
} catch (const binary::UnusableFile&) {
  return true;
}

}  // namespace

Reached watch_plan(Host& host, const ComparisonChoices& choices, ComparisonPlan& plan, Events& events) {
  Reached reached;
  std::vector<Match> matches;
  for (Match& match : std::exchange(plan.matches, {}))
    (choices.carried.contains(key_of(match.candidate.trial.id)) ? reached.unaffected : matches)
        .push_back(std::move(match));
  std::deque<WatchedRow> rows;
  for (const Match& match : matches) rows.push_back({{&match.base, &match.candidate}});
  for (const Run& run : plan.added) rows.push_back({{nullptr, &run}});
  events.stage_begins(Stage::watching);
  PlanWatch watch(host, choices, events);
  watch.watch(rows);
  reached.changed = {watch.reach.changed_functions(),
                     static_cast<std::size_t>(std::ranges::count_if(
                         rows, [](const WatchedRow& row) { return row.found.is_blind; }))};

  rows.resize(matches.size());
  std::vector<std::size_t> order(matches.size()), place_in_family(matches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&rows](std::size_t i) { return rows[i].found.share; });
  std::map<const WatchedFamily*, std::size_t> families;
  for (const std::size_t i : order)
    place_in_family[i] = rows[i].found.cause.empty() ? 0 : families[rows[i].family]++;
  std::ranges::stable_sort(order, {}, [&place_in_family](std::size_t i) { return place_in_family[i]; });
  std::map<std::string, std::vector<RunId>> by_cause;
  for (const std::size_t i : order) {
    by_cause[rows[i].found.cause].push_back(matches[i].candidate.trial.id);
    (rows[i].found.cause.empty() ? reached.unaffected : plan.matches).push_back(std::move(matches[i]));
  }
  for (const auto& [cause, ids] : by_cause) events.watched(ids, cause);
  return reached;
}

Finding watch_commands(reach::Reach& reach, CommandRunner& runner, const ComparisonChoices& choices,
                       std::array<CommandRecord, 2>& sides) {
  Finding found{.id = sides[1].command->id, .cause = obstacle_to_watching(choices)};
  std::array<std::string, 2> texts;
  for (const std::size_t side : {0, 1}) {
    const PlannedCommand& command = *sides[side].command;
    std::error_code ignored;
    found.programs[side] = fs::canonical(fs::path(command.folder) / sides[side].program, ignored);
    for (const std::string& word : std::span(command.words).subspan(1)) texts[side] += word + '\0';
    texts[side] +=
        text_of(command.variables) + command.folder + '\0' + command.prepare.text + '\0' + command.input;
  }
  if ((texts[0] != texts[1] && reach.trees_of(found).as_new(texts[0], 0) != texts[1]) ||
      may_go_by_name(sides, found.programs))
    found.cause = "is another command on each side";

  const auto end_ns = read_clock_ns() + static_cast<std::int64_t>(default_budget_ns);
  for (std::size_t runs = 1, repeats = 0; !found.is_blind; ++runs) {
    std::array<reach::Trace, 2> traces;
    std::array watched = sides;
    for (const std::size_t side : {0, 1}) {
      watched[side].adapt = [&](Launch& launch) {
        const std::vector<std::string> words = reach.watcher(helper_folder(), side, launch.words.front());
        launch.words.front() = std::exchange(launch.program, words.front());
        launch.words.insert(launch.words.begin(), words.begin(), words.end());
      };
      runner.measure(watched[side]);
      reach.read_log(side, traces[side]);
      sides[side].failure = watched[side].failure;
      if (traces[side].obstacle.empty() && watched[side].samples.empty())
        traces[side].obstacle = "it fails when it is traced";
    }
    const bool is_complete = reach.add(found, {&traces[0], &traces[1]});
    if (found.cause.empty() && watched[0].statuses != watched[1].statuses)
      found.cause = "ends with another status on each side";
    if (!is_complete && ++repeats > 2) found.give_up("cannot be watched: it runs other files each time");
    if (is_complete &&
        (runs >= watched_processes || read_clock_ns() > end_ns || !reach.could_show_more(found)))
      break;
  }
  return found;
}

}  // namespace benchrun::runner
