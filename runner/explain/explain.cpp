#include "explain/explain.hpp"

#include "explain/command_explanation.hpp"
#include "explain/profiled_pairs.hpp"
#include "measure/instruction_counter.hpp"
#include "measure/layout_files.hpp"

namespace benchrun::runner::explain {
namespace {

// What the explanations of one comparison share.
struct Tools {
  Host& host;
  Layouts& layouts;
  SourceFiles sources;
  std::vector<ChangedFunction> changed;
  CodeFiles files;
};

// A prime, so that it keeps step with nothing periodic in the benchmark.
constexpr int frequency = 9973;
constexpr double sampled_fork_ns = 50e6;
constexpr double counted_fork_ns = 10e6;
constexpr std::size_t counted_pairs = 3;
// No further pair is begun that would end after these.
constexpr double usual_sampling_ns = 7e9;
constexpr double usual_counting_ns = 2e9;
// A step that takes longer is given up.
constexpr double longest_step_ns = 30e9;
constexpr double longest_emulation_ns = 15e9;
// Valgrind makes setup at least this much slower.
constexpr double slowdown_of_emulation = 8;

// A smaller change needs more samples.
std::size_t blocks_for(const Comparison& score) {
  const double size = std::abs(score.change);
  return score.basis == "long" || !is_change(score.verdict) ? 2 : size >= 0.25 ? 3 : size >= 0.1 ? 5 : 7;
}

// Profiles both sides of a match, until `end_ns` on the launcher's clock at the latest. `score` is its row
// for the score, and `changed` its worst row. What fails is named in the result; only Interrupted is thrown.
class MatchExplanation {
 public:
  MatchExplanation(Tools& tools, const Match& match, const Comparison& score, const Comparison& changed,
                   double end_ns)
      : tools_(tools),
        match_(match),
        score_(score),
        direction_((is_change(score.verdict) ? score : changed).verdict == Verdict::slower ? 1 : -1),
        end_ns_(end_ns),
        base_ns_(time_of_operation_ns(match.candidate.trial, score)),
        reader_(profile_, tools.files, tools.sources,
                [this](const std::string& path) { return tools_.layouts.original_of(match_, {path}).path; }) {
    evidence_.change = is_change(score.verdict) ? score.change : 0;
    if (score.memory && score.memory->leaks) evidence_.leak = score.memory->finding;
  }

  Explanation run() {
    attempt("Sampling was cut short", longest_step_ns, [this](const TimeLimit& limit) { sample(limit); });
    if (!profile_.pairs.empty()) read_profile();
    if (!hangs_) {
      // The counting allocator is the likelier to fail, beside one of the benchmark's own.
      if (!attempt("Allocations were not counted", longest_step_ns,
                   [this](const TimeLimit& limit) { count(limit, true); }))
        attempt("Page faults were not counted", longest_step_ns,
                [this](const TimeLimit& limit) { count(limit, false); });
      attempt("Instructions were not counted", longest_emulation_ns,
              [this](const TimeLimit& limit) { emulate(limit); });
    }
    found_.sentence = sentence_for(found_, evidence_);
    say_if_figures_differ(found_, score_, evidence_);
    return std::move(found_);
  }

 private:
  const Run& run_of(std::size_t side) const { return side == 0 ? match_.base : match_.candidate; }
  double now_ns() const { return tools_.host.launcher().now_ns(); }

  template <class Step>
  bool attempt(const char* failure, double longest_ns, const Step& step) {
    const bool is_last_of_budget = now_ns() + longest_ns > end_ns_;
    std::string cause;
    try {
      const TimeLimit limit(tools_.host.launcher(), std::min(end_ns_, now_ns() + longest_ns));
      limit.check();
      step(limit);
      return true;
    } catch (const OutOfTime&) {
      hangs_ = !is_last_of_budget;
      cause = is_last_of_budget ? "too little of --total-budget was left"
                                : fmt::format("it took more than {:g} s", longest_ns / 1e9);
    } catch (const std::exception& error) {
      cause = error.what();
    }
    cause = first_line_of(cause);
    found_.missing.push_back(fmt::format("{}: {}{}", failure, cause, cause.ends_with('.') ? "" : "."));
    return false;
  }

  void sample(const TimeLimit& limit) {
    const double start_ns = now_ns();
    const double allowed_ns = std::min(usual_sampling_ns, 0.7 * limit.left_ns());
    ProfiledPairs pairs(tools_.host, tools_.layouts, match_, {fmt::format("stack:frequency={}", frequency)});
    pairs.next(std::nullopt, PairLife::usual);
    pilot_ns_ = now_ns() - start_ns;

    const bool lives_long = score_.basis == "long";
    const double fork_ns = std::max(sampled_fork_ns, pilot_ns_ / 4);
    if (!lives_long) pairs.measure_for(fork_ns);
    double pair_ns = pilot_ns_ + 2 * fork_ns;
    const bool has_layouts = score_.layouts >= layouts_per_block;
    const std::size_t block = has_layouts && layouts_per_block * pair_ns < allowed_ns ? layouts_per_block : 1;
    if (has_layouts && block == 1)
      found_.missing.emplace_back(
          "There was time for one layout only, so a function's place may add to its difference.");

    const std::size_t wanted = blocks_for(score_) * layouts_per_block;
    for (std::size_t tries = 0; tries < 2 * wanted && !has_enough(wanted); ++tries) {
      const std::size_t layout = profile_.pairs.size() % block;
      const double before_ns = now_ns();
      if (layout == 0 && !profile_.pairs.empty() &&
          before_ns + static_cast<double>(block) * pair_ns > start_ns + allowed_ns)
        break;
      limit.check();
      if (const auto forks = pairs.next(has_layouts ? std::optional(layout) : std::nullopt,
                                        lives_long ? PairLife::long_lived : PairLife::usual)) {
        add_pair(*forks, layout);
      }
      pair_ns = (now_ns() - start_ns) / static_cast<double>(tries + 1);
    }
  }

  bool has_enough(std::size_t wanted) const {
    return profile_.pairs.size() >= wanted && profile_.pairs.size() % layouts_per_block == 0 &&
           !needs_more_samples(profile_, evidence_.change, direction_, base_ns_);
  }

  void add_pair(const ForkPair& forks, std::size_t layout) {
    const std::array totals{ForkTotals(match_.base, forks[0]), ForkTotals(match_.candidate, forks[1])};
    const double base_ns = totals[0].ns / totals[0].operations;
    SampledPair pair{.layout = layout,
                     .new_time = totals[1].ns / totals[1].operations / base_ns,
                     .waited = totals[0].waited || totals[1].waited};
    if (!(base_ns > 0) || !std::isfinite(pair.new_time)) return;
    std::array<Samples, 2> samples;
    for (const std::size_t side : {0, 1}) samples[side].add_fork(forks[side].summary->profiles.at(0).second);
    for (const std::size_t side : {0, 1})
      pair.sample_time[side] = 1e9 / frequency / totals[side].operations / base_ns;
    profile_.pairs.push_back(pair);
    for (const std::size_t side : {0, 1}) {
      reader_.add(samples[side], side, profile_.pairs.size() - 1);
      found_.samples += samples[side].count;
      if (std::string unseen = samples[side].blind_spot(); !unseen.empty()) blind_spot_ = std::move(unseen);
    }
  }

  void read_profile() {
    mark_changed(profile_, tools_.changed);
    found_.functions = changed_functions(profile_, direction_, base_ns_);
    if (!found_.functions.empty()) evidence_.hosts = hosts_of(profile_, found_.functions.front().name);
    found_.calls = call_nodes(profile_, base_ns_);
    const TimeUses& uses = evidence_.uses = time_uses(profile_);
    evidence_.sampled_change = stats::Sample(each_of(profile_.pairs, &SampledPair::new_time)).median() - 1;

    const auto add = [this](const char* name, const Difference& time) {
      found_.measures.push_back({name, "ns", time.base * base_ns_, time.candidate * base_ns_, time.is_clear});
    };
    add(measure_name::kernel, uses.kernel);
    if (uses.waiting.base != 0 && blind_spot_.empty()) add(measure_name::cpu, uses.cpu);
    if (blames_waiting(found_, evidence_) && blind_spot_.empty()) {
      if (uses.waiting.base >= 0 && uses.waiting.candidate >= 0) add(measure_name::waiting, uses.waiting);
      found_.missing.emplace_back(
          "Only time on the CPU is sampled, so the function that waits cannot be named.");
    }

    for (std::string& text : reader_.missing()) found_.missing.push_back(std::move(text));
    if (!blind_spot_.empty()) found_.missing.push_back(blind_spot_ + ".");
    if (!match_.candidate.benchmark->members.empty())
      found_.missing.emplace_back(
          "Times are for an operation of the whole group, so a slower member can make the others' functions "
          "look slower too.");
    if (match_.candidate.benchmark->manual_time)
      found_.missing.emplace_back(
          "The benchmark reports its own time, but the profile covers all of each call.");
  }

  void count(const TimeLimit& limit, bool allocations) {
    const double start_ns = now_ns();
    if (pilot_ns_ > limit.left_ns()) throw OutOfTime();
    std::vector<std::string> profilers{"rusage"};
    if (allocations) profilers.emplace_back("alloc:peak=false");
    ProfiledPairs pairs(tools_.host, tools_.layouts, match_, profilers);
    std::optional<ForkPair> pilot = pairs.next(std::nullopt, PairLife::usual);
    const double pair_ns = now_ns() - start_ns;
    pairs.measure_for(counted_fork_ns);
    std::vector<ForkPair> measured;
    for (std::size_t i = 0; i < counted_pairs && now_ns() + pair_ns < start_ns + usual_counting_ns &&
                            2 * pair_ns < limit.left_ns();
         ++i) {
      if (auto forks = pairs.next(std::nullopt, PairLife::usual)) measured.push_back(std::move(*forks));
    }
    if (measured.empty() && pilot) measured.push_back(std::move(*pilot));

    const auto add = [&](const char* name, const char* unit, const std::vector<std::string>& labels,
                         double least) {
      std::vector<CountedPair> counts(measured.size());
      for (std::size_t i = 0; i < measured.size(); ++i) {
        for (const std::size_t side : {0, 1}) {
          const ForkTotals totals(run_of(side), measured[i][side]);
          counts[i].operations[side] = totals.operations;
          for (const std::string& label : labels) counts[i].events[side] += totals.sum_of(label);
        }
      }
      auto change = counted_change(name, unit, counts, least);
      if (change) found_.measures.push_back(*change);
      return change;
    };
    if (allocations && !add(measure_name::allocations, "", {"alloc.count.norm"}, 0.005))
      found_.missing.emplace_back(
          "Allocations were not counted: -prof alloc gives no count for this benchmark.");
    add(measure_name::allocated, "B", {"alloc.rate.norm"}, 0.02);
    add(measure_name::faults, "", {"rusage.faults.minor.norm", "rusage.faults.major.norm"}, 0.05);
    add(measure_name::waits, "", {"rusage.switches.voluntary.norm"}, 0.2);
    if (blind_spot_.empty()) return;
    if (const auto cpu = add(measure_name::cpu, "ns", {"rusage.cpu.norm"}, 0.02); cpu && cpu->moved)
      evidence_.unsampled_cpu = (cpu->candidate - cpu->base) / base_ns_ - evidence_.uses.cpu.change();
  }

  void emulate(const TimeLimit& limit) {
    if (slowdown_of_emulation * pilot_ns_ > longest_emulation_ns)
      throw InputError("a fork takes too long to be run under Valgrind; -prof icount does it all the same");
    if (slowdown_of_emulation * pilot_ns_ + 1e9 > limit.left_ns()) throw OutOfTime();
    add_instructions(count_sides(tools_.host, match_.base, match_.candidate, {.repeat = false}), found_,
                     evidence_);
    if (!match_.candidate.benchmark->members.empty())
      std::erase_if(found_.functions,
                    [](const FunctionChange& one) { return one.note == same_instructions; });
  }

  Tools& tools_;
  const Match& match_;
  const Comparison& score_;
  double direction_;
  double end_ns_;
  double base_ns_;
  Profile profile_;
  StackReader reader_;
  double pilot_ns_ = 0;
  bool hangs_ = false;
  std::string blind_spot_;
  Evidence evidence_;
  Explanation found_;
};

// In less, not even the functions would be found.
constexpr double least_useful_ns = 1e9;
// With little time, the worst rows get this much each and the others none.
constexpr double fair_share_ns = 6e9;

}  // namespace

std::vector<std::size_t> explaining_order(const std::vector<Comparison>& rows) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&rows](std::size_t index) { return !is_change(rows[index].verdict); });
  std::ranges::stable_sort(order, {}, [&rows](std::size_t index) {
    return std::pair(rows[index].verdict, -std::abs(rows[index].change));
  });
  // The sizes of one benchmark mostly have one cause, and must not crowd out another benchmark.
  std::set<std::pair<Verdict, std::string>> seen;
  std::vector<bool> repeats(rows.size());
  for (const std::size_t index : order)
    repeats[index] = !seen.emplace(rows[index].verdict, in_family(rows[index].id).name).second;
  std::ranges::stable_sort(
      order, {}, [&](std::size_t index) { return std::pair(rows[index].verdict, bool{repeats[index]}); });
  return order;
}

// `explain` gets a row, that of its score, and the time by which to end.
template <class Explain>
static void explain_each(Host& host, const ExplainRequest& request, Log& log, ComparisonDocument& document,
                         const Explain& explain) {
  std::vector<Comparison>& rows = document.comparisons;
  const std::vector<std::size_t> order = explaining_order(rows);
  std::map<std::string, std::shared_ptr<const Explanation>> explained;  // by run
  std::string why_omitted;
  try {
    const double start_ns = host.now_ns();
    std::set<std::string> runs;
    for (const std::size_t index : order) runs.insert(key_of(rows[index].id));
    const std::size_t planned = std::min(runs.size(), request.most_runs);

    for (const std::size_t index : order) {
      const Comparison& row = rows[index];
      if (explained.contains(key_of(row.id))) continue;
      const double spent_ns = host.now_ns() - start_ns;
      const double left_ns = request.budget_ns - spent_ns;
      if (explained.size() == planned || left_ns < least_useful_ns) {
        why_omitted = explained.size() == planned ? fmt::format("--explain-rows is {}", planned)
                                                  : "too little of --total-budget was left";
        break;
      }
      const auto score = std::ranges::find_if(
          rows, [&row](const Comparison& one) { return one.id == row.id && one.metric.empty(); });
      if (score == rows.end()) continue;
      const auto to_come = static_cast<double>(planned - explained.size());
      log.line("# Explaining " + to_text(row.id), Log::Tone::faint);
      log.show_progress(1 - to_come / static_cast<double>(planned),
                        std::min(left_ns, to_come * fair_share_ns) / 1e9, "explaining");
      const double own_ns = std::min(left_ns, std::max(fair_share_ns, left_ns / to_come));
      explained[key_of(row.id)] = std::make_shared<Explanation>(explain(row, *score, host.now_ns() + own_ns));
    }
  } catch (const Interrupted& interruption) {
    why_omitted = "stopped by " + describe_signal(interruption.signal);
    log.alert(why_omitted + " while explaining; the verdicts stand");
  } catch (const std::exception& error) {
    why_omitted = error.what();
  }
  const auto omitted = std::make_shared<Explanation>(
      Explanation{.why_omitted = why_omitted.empty() ? "it has no score" : why_omitted});
  for (const std::size_t index : order) {
    const auto found = explained.find(key_of(rows[index].id));
    rows[index].explanation = found != explained.end() ? found->second : omitted;
  }
}

void explain_rows(Host& host, const std::vector<Match>& matches, const ExplainRequest& request, Log& log,
                  ComparisonDocument& document) {
  LayoutFiles layouts(host.processes().scratch() + "/explain", host.invocation()->seed);
  Tools tools{host, layouts, SourceFiles(request.sources),
              document.changed.value_or(ChangedFunctions()).list};
  explain_each(
      host, request, log, document, [&](const Comparison& row, const Comparison& score, double end_ns) {
        const auto match =
            std::ranges::find(matches, row.id, [](const Match& one) { return one.candidate.trial.id; });
        return MatchExplanation(tools, *match, score, row, end_ns).run();
      });
}

void explain_rows(Host& host, const CommandChoices& choices, const std::vector<CommandPair>& commands,
                  const ExplainRequest& request, Log& log, ComparisonDocument& document) {
  CodeFiles files;
  SourceFiles sources(request.sources);
  std::map<const CommandPair*, std::pair<Profile, Explanation>> profiles;  // which a command's figures share
  explain_each(
      host, request, log, document, [&](const Comparison& row, const Comparison& score, double end_ns) {
        const CommandPair& pair =
            *std::ranges::find_if(commands, [&row](const auto& one) { return is_row_of(one[1].id, row.id); });
        auto& [profile, found] = profiles[&pair];
        if (profile.pairs.empty()) {
          profile = profile_commands(host, choices, pair, files, sources,
                                     std::min(end_ns, host.now_ns() + usual_sampling_ns), found);
          mark_changed(profile, document.changed.value_or(ChangedFunctions()).list);
        }
        return explain_command(profile, score, row.id != pair[1].id, found);
      });
}

}  // namespace benchrun::runner::explain
