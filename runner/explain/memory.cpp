#include "explain/profiled_pairs.hpp"
#include "explain/stack_reader.hpp"

namespace benchrun::runner::explain {
namespace {

// Of the shortest window of a fork. A first look is brief; one that confirms outlasts a cache that fills.
constexpr double first_look_ns = 0.5e6;
constexpr double long_look_ns = 16e6;
constexpr std::size_t most_confirmations = 5;
constexpr double longest_row_ns = 60e9;

struct Quantity {
  double MemoryUse::*member;
  double least;  // difference that counts
};
constexpr std::array<Quantity, 3> quantities{
    {{&MemoryUse::growth, 0.25}, {&MemoryUse::bytes, 0.25}, {&MemoryUse::allocations, 0.001}}};

using Uses = std::array<std::vector<MemoryUse>, 2>;

// 1 if every fork of the new side has more than every fork of the base, -1 if less, and otherwise 0.
int direction_of(const Uses& uses, const Quantity& quantity, double threshold) {
  const auto exceeds = [&](std::size_t side) {
    const double least = std::ranges::min(uses[side], {}, quantity.member).*quantity.member;
    const double most = std::ranges::max(uses[1 - side], {}, quantity.member).*quantity.member;
    return least > most * (1 + threshold) + quantity.least;
  };
  return exceeds(1) ? 1 : exceeds(0) ? -1 : 0;
}

std::string bytes_text(double bytes) { return quantity_text(bytes, unit_to_suit(bytes, "B")); }

std::string finding_of(const MemoryUse& base, const MemoryUse& now, double MemoryUse::*member) {
  const double before = base.*member;
  const double after = now.*member;
  if (member == &MemoryUse::growth) {
    return fmt::format("{} with each call, where the base grew by {}",
                       after == 0 ? "no longer grows" : "memory grows by " + bytes_text(after),
                       before == 0 ? "nothing" : bytes_text(before));
  }
  if (member == &MemoryUse::allocations)
    return fmt::format("makes {:.4g} allocation{} per operation, from {:.4g}", after, after == 1 ? "" : "s",
                       before);
  const std::string share = before == 0 ? ""
                                        : fmt::format(" ({:.0f}% {})", 100 * std::abs(after / before - 1),
                                                      after > before ? "more" : "fewer");
  return fmt::format("allocates {} per operation, from {}{}", bytes_text(after), bytes_text(before), share);
}

class MemoryCounter {
 public:
  MemoryCounter(Host& host, const std::array<SourceFolders, 2>& sources, std::vector<ChangedFunction> changed)
      : forks_(with_profilers(host.forks, {"alloc:peak=false"})),
        host_(host.trials, forks_, std::nullopt, &host.launcher()),
        seed_(host.invocation()->seed),
        sources_(sources),
        changed_(std::move(changed)) {}

  Uses first_look(const Match& match, const Comparison& row) {
    return {{{use_of(run(match, 0, row, first_look_ns), match.base)},
             {use_of(run(match, 1, row, first_look_ns), match.candidate)}}};
  }

  MemoryComparison confirmed(const Match& match, const Comparison& row, Uses uses) {
    const auto differs = [&] {
      return std::ranges::any_of(
          quantities, [&](const auto& one) { return direction_of(uses, one, row.threshold) != 0; });
    };
    const auto repeats = [&uses](std::size_t side) {
      return uses[side].size() == 2 && uses[side][0] == uses[side][1];
    };
    for (std::size_t i = 0; i < most_confirmations && differs() && !(repeats(0) && repeats(1)); ++i) {
      if (i == 0) uses = {};
      uses[0].push_back(use_of(run(match, 0, row, long_look_ns), match.base));
      uses[1].push_back(use_of(run(match, 1, row, long_look_ns), match.candidate));
    }
    MemoryComparison found{uses[0].back(), uses[1].back()};
    std::vector<std::string> findings;
    int bytes = 0, allocations = 0;
    for (const Quantity& quantity : quantities) {
      const int direction = direction_of(uses, quantity, row.threshold);
      if (direction == 0) continue;
      const auto member = quantity.member;
      findings.push_back(finding_of(found.base, found.candidate, member));
      // What was none counts as one, so that a trailer can bound it.
      const double before = found.base.*member;
      found.change = std::max(found.change, (found.candidate.*member - before) / (before == 0 ? 1 : before));
      if (member == &MemoryUse::growth) found.leaks = direction > 0;
      if (member != &MemoryUse::growth) (member == &MemoryUse::bytes ? bytes : allocations) = direction;
    }
    if (findings.empty()) return found;
    if (bytes != 0 || allocations != 0 || found.leaks)
      found.place = place_of(match, row, bytes == 0 && allocations != 0 ? "allocations" : "bytes",
                             bytes != 0 ? bytes : allocations);
    const CodePlace& place = found.place;
    found.finding = fmt::format("{}{}{}", fmt::join(findings, ", and "),
                                place.function.empty() ? "" : ", in " + place.function,
                                place.file.empty() ? "" : fmt::format(" at {}:{}", place.file, place.line));
    return found;
  }

 private:
  // Both sides make the same calls from the same seed, so code that has not changed gives equal counts.
  ForkMeasurement run(const Match& match, std::size_t side, const Comparison& row, double window_ns,
                      const char* sites = "") {
    const Run& run = side == 0 ? match.base : match.candidate;
    const double call_ns = time_of_operation_ns(run.trial, row) * std::max(1.0, 1 + row.change) *
                           static_cast<double>(run.trial.settings.ops_per_invocation);
    const bool is_single_shot = run.trial.id.mode == Mode::ss;
    const auto calls = static_cast<std::uint64_t>(
        is_single_shot ? static_cast<double>(run.trial.settings.measurement.batch_size)
                       : std::clamp(window_ns / call_ns, 1.0, 1e6));
    ForkRequest request = host_.request_for(run, seed_);
    request.profilers.front().options.emplace_back("ledger", sites);
    request.directed = request.report_at_once = request.shares_pages = true;
    request.trial->settings.warmup.count = 1;
    request.trial->settings.measurement.count = 3;
    const std::unique_ptr<Fork> fork = start(request, run, side);
    // Each window doubles the calls so far, so that a container which doubles its room grows in each.
    for (std::uint32_t i = 0; i < 4; ++i) {
      fork->direct(Window{.warmup = i == 0,
                          .iteration = std::max(1U, i) - 1,
                          .calls = is_single_shot ? calls : calls << (std::max(1U, i) - 1)});
      if (fork->next_reading() == nullptr) break;
      if (i == 3) fork->direct(std::nullopt);
    }
    ForkMeasurement measured = fork->finish().measurement;
    if (!measured.summary)
      throw InputError(measured.failure ? measured.failure->message : "it skipped itself");
    return measured;
  }

  std::unique_ptr<Fork> start(const ForkRequest& request, const Run& run, std::size_t side) {
    const Environment environment = host_.environment_for(run);
    auto& [catalog, original] = originals_[side];
    if (std::exchange(catalog, run.catalog.get()) != run.catalog.get()) {
      original.reset();
      if (catalog->listing_ns > slow_load_ns && host_.trials.settings.setups != 0) {
        original = host_.launcher().start({.plugin_path = request.plugin_path,
                                           .args = request.args,
                                           .load_timeout_ns = request.load_timeout_ns,
                                           .is_original = true},
                                          environment);
        if (original->await_setup() != "") original.reset();
      }
    }
    std::unique_ptr<Fork> copy = original ? original->copy(request).fork : nullptr;
    return copy ? std::move(copy) : host_.launcher().start(request, environment);
  }

  static MemoryUse use_of(const ForkMeasurement& fork, const Run& run) {
    const ForkTotals totals(run, fork);
    MemoryUse use{totals.sum_of("alloc.count.norm") / totals.operations,
                  totals.sum_of("alloc.rate.norm") / totals.operations, unlimited};
    std::optional<double> before;
    for (const WindowReading& window : fork.windows) {
      const auto live = std::ranges::find(window.probes, "alloc.live", &ProbeValue::label);
      if (live == window.probes.end()) continue;
      if (before)
        use.growth = std::min(use.growth,
                              std::max(0.0, live->amount - *before) / window_operations(run.trial, window));
      before = live->amount;
    }
    if (!std::isfinite(use.allocations + use.bytes + use.growth))
      throw InputError("-prof alloc gives no count for it");
    return use;
  }

  // With no direction, as for a block that is no longer freed, the function that allocates most.
  CodePlace place_of(const Match& match, const Comparison& row, const char* weight, int direction) {
    Profile profile{.pairs = {{}}};
    StackReader reader(profile, files_, sources_, [](const std::string& path) { return path; });
    double most = 1;
    for (std::size_t side = direction == 0 ? 1 : 0; side < 2; ++side) {
      Samples samples;
      samples.add_fork(run(match, side, row, first_look_ns, weight).summary->profiles.at(0).second);
      reader.add(samples, side, 0);
      most = std::max(most, static_cast<double>(samples.weight));
    }
    // These are counts and no samples, so they have next to no noise.
    constexpr double certainty = 1e6;
    for (SampledStack& stack : profile.stacks) stack.samples *= certainty;
    profile.pairs[0].sample_time.fill(1 / most / certainty);
    mark_changed(profile, changed_);
    const std::vector<FunctionChange> functions =
        changed_functions(profile, direction == 0 ? 1 : direction, 1);
    return functions.empty() ? CodePlace()
                             : CodePlace{functions[0].name, functions[0].file, functions[0].line};
  }

  ForkChoices forks_;
  Host host_;
  std::uint64_t seed_;
  SourceFiles sources_;
  std::vector<ChangedFunction> changed_;
  CodeFiles files_;
  std::array<std::pair<const Catalog*, std::unique_ptr<Fork>>, 2> originals_{};
};

}  // namespace

void compare_memory(Host& host, const std::vector<Match>& matches,
                    const std::array<SourceFolders, 2>& sources, double budget_ns,
                    ComparisonDocument& document) {
  std::map<std::string, Comparison*> rows;
  for (Comparison& row : document.comparisons) {
    if (row.metric.empty() && !row.pairs.empty() && std::isfinite(row.change)) rows[key_of(row.id)] = &row;
  }
  // The forks of one file go together, for the sake of its original.
  std::vector<const Match*> order;
  for (const Match& match : matches) {
    if (rows.contains(key_of(match.candidate.trial.id))) order.push_back(&match);
  }
  if (order.empty()) return;
  std::ranges::stable_sort(order, {},
                           [](const Match* match) { return match->candidate.catalog->plugin.path; });
  MemoryCounter counter(host, sources, document.changed.value_or(ChangedFunctions()).list);
  for (const Match* match : order) {
    Comparison& row = *rows[key_of(match->candidate.trial.id)];
    try {
      if (budget_ns < 0) throw InputError("there was no time; --fail-on memory takes it");
      const double start_ns = host.now_ns();
      const TimeLimit limit(host.launcher(),
                            start_ns + longest_row_ns + 100 * time_of_operation_ns(match->base.trial, row));
      Uses uses = counter.first_look(*match, row);
      budget_ns -= host.now_ns() - start_ns;
      row.memory = counter.confirmed(*match, row, std::move(uses));
      if (!row.memory->finding.empty()) add_note(row, row.memory->finding);
    } catch (const OutOfTime&) {
      add_note(row, "memory was not compared: it took too long");
    } catch (const InputError& error) {
      add_note(row, "memory was not compared: " + first_line_of(error.what()));
    }
  }
}

}  // namespace benchrun::runner::explain
