#include "explain/functions.hpp"

#include "base/error.hpp"

namespace benchrun::runner::explain {
namespace {

// Shares of the change in time.
constexpr double most = 0.5;
constexpr double much = 0.25;
constexpr double some = 0.1;

std::string number_text(double value) {
  return value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value, value >= 10 ? 3 : 2);
}

// "18% more instructions", "4.2 times the instructions"
std::string relative_text(const MeasureChange& measure) {
  const double ratio = measure.candidate / measure.base;
  if (ratio >= 2) return fmt::format("{:.1f} times the {}", ratio, measure.name);
  const double percent = 100 * std::abs(ratio - 1);
  return fmt::format("{:.{}f}% {} {}", percent, percent < 9.5 ? 1 : 0, ratio > 1 ? "more" : "fewer",
                     measure.name);
}

// "2 more allocations", "1 fewer page fault"
std::string difference_text(const MeasureChange& measure) {
  const std::string count = number_text(std::abs(measure.candidate - measure.base));
  return fmt::format("{} {} {} per operation", count, measure.candidate > measure.base ? "more" : "fewer",
                     measure.name.substr(0, measure.name.size() - (count == "1" ? 1 : 0)));
}

// The total has the noise of all functions, and of the kernel's few samples, so those that are clear count
// too.
double share_on_cpu(const Explanation& found, const Evidence& evidence) {
  double listed = 0;
  for (const FunctionChange& function : found.functions) listed += function.change;
  return std::max(listed / evidence.change, evidence.uses.cpu.change() / evidence.change);
}

// Whether the kernel's samples, clear of the noise or not, hold a sizeable part of this change in time.
bool kernel_has_a_part(const TimeUses& uses, double change) {
  return change != 0 && uses.kernel.change() / change >= much * std::max(1.0, uses.cpu.change() / change);
}

class Sentence {
 public:
  Sentence(const Explanation& found, const Evidence& evidence)
      : found_(found), evidence_(evidence), is_slower_(evidence.change > 0) {}

  std::string text() const {
    if (!evidence_.leak.empty() && is_slower_)
      return evidence_.leak + (found_.functions.empty() ? "" : "; " + place());
    if (evidence_.change == 0) return without_time("its time did not change measurably");
    if (std::isnan(evidence_.sampled_change)) return without_time("it could not be profiled");
    const double on_cpu = share_on_cpu(found_, evidence_);
    if (on_cpu < most) {
      if (share(evidence_.sampled_change) < much && on_cpu < much)
        return without_time("the difference in time did not show under the profiler");
      if (share(evidence_.unsampled_cpu) >= most)
        return fmt::format("uses {} CPU time in processes or threads that were not sampled", more());
      if (blames_waiting(found_, evidence_))
        return fmt::format("spends {} time waiting, off the CPU: look at sleeps, locks or I/O", more());
      if (on_cpu < much && use_of_time().empty())
        return fmt::format("takes {} for a reason that the samples do not show",
                           is_slower_ ? "longer" : "less time");
    }
    if (const std::string cause = use_of_time(); !cause.empty()) return cause + "; " + place();
    return by_instructions();
  }

 private:
  const char* more() const { return is_slower_ ? "more" : "less"; }
  double share(double change) const { return change / evidence_.change; }

  // With several threads, CPU time changes by more than the score.
  double share_of_cpu(double change) const {
    const double on_cpu = share_on_cpu(found_, evidence_);
    return share(change) / (on_cpu >= most ? on_cpu : 1);
  }
  bool explains(const Difference& use, double least) const {
    return use.is_clear && share_of_cpu(use.change()) >= least;
  }

  const MeasureChange* measure(const char* name) const {
    const auto found = std::ranges::find(found_.measures, name, &MeasureChange::name);
    return found != found_.measures.end() ? &*found : nullptr;
  }

  // Null unless it has moved the way that the time did.
  const MeasureChange* moved_along(const char* name) const {
    const MeasureChange* found = measure(name);
    return found != nullptr && found->moved && (found->candidate > found->base) == is_slower_ ? found
                                                                                              : nullptr;
  }

  std::string place() const {
    if (found_.functions.empty() || share(found_.functions.front().change) <= 0)
      return "no function stands out from the sampling noise";
    const FunctionChange& first = found_.functions.front();
    return fmt::format("{} of the {} is in {}{}",
                       share_of_cpu(first.change) >= most ? "most" : "the largest part",
                       is_slower_ ? "extra time" : "saving", first.name,
                       first.note.starts_with("in place of") ? ", " + first.note
                       : first.callee.empty() || first.callee.starts_with('[')
                           ? ""
                           : (is_slower_ ? ", calling " : ", which spends less in ") + first.callee);
  }

  std::string in_kernel() const {
    const MeasureChange* faults = moved_along(measure_name::faults);
    return fmt::format("spends {} time in the kernel{}", more(),
                       faults != nullptr ? ", with " + difference_text(*faults) : "");
  }

  std::string use_of_time() const {
    const TimeUses& uses = evidence_.uses;
    std::vector<std::string> causes;
    const MeasureChange* allocations = moved_along(measure_name::allocations);
    const MeasureChange* faults = moved_along(measure_name::faults);
    const bool is_in_kernel = explains(uses.kernel, most);
    const bool is_copying = explains(uses.copying, allocations != nullptr ? much : most);
    if (allocations != nullptr &&
        (explains(uses.allocating, some) || is_copying || (is_in_kernel && faults != nullptr))) {
      const auto site = std::ranges::find_if(found_.functions, allocates, &FunctionChange::callee);
      const bool is_elsewhere =
          site != found_.functions.end() && site != found_.functions.begin() && share(site->change) > 0;
      causes.push_back("makes " + difference_text(*allocations) +
                       (is_elsewhere ? ", with a cost in " + site->name : ""));
    } else if (explains(uses.allocating, most)) {
      causes.push_back(fmt::format("spends {} time in the allocator", more()));
    }
    if (is_in_kernel) {
      causes.push_back(in_kernel());
    } else if (is_copying) {
      causes.push_back(fmt::format("spends {} time copying memory", more()));
    }
    return fmt::to_string(fmt::join(causes, " and "));
  }

  std::string by_instructions() const {
    const MeasureChange* counted = measure(measure_name::instructions);
    if (counted == nullptr || !(counted->base > 0 && counted->candidate > 0)) return place();
    // Both as the slower side over the faster.
    const auto growth = [this](double ratio) { return (is_slower_ ? ratio : 1 / ratio) - 1; };
    const double instructions = growth(counted->candidate / counted->base);
    const double time = growth(1 + evidence_.change);
    const char* speed = is_slower_ ? "longer" : "less time";
    const bool accounts_for_time = instructions >= 0.4 * time;
    // The count leaves out the kernel, so time there does not show that the counted instructions are slower.
    if (!accounts_for_time && kernel_has_a_part(evidence_.uses, evidence_.change))
      return evidence_.uses.kernel.is_clear ? in_kernel() + "; " + place() : place();
    if (evidence_.doubts_instructions && !accounts_for_time) return place();
    if (std::abs(instructions) <= std::min(0.03, time / 10)) {
      return fmt::format(
          "{}the same number of instructions takes {}: look at memory access, contention or branches; {}",
          counted->moved ? "about " : "", speed, place());
    }
    if (accounts_for_time) {
      const bool is_elsewhere =
          found_.functions.empty() || found_.functions.front().note == same_instructions;
      return fmt::format(
          "does {}{}; {}", relative_text(*counted),
          is_elsewhere && !evidence_.counted_in.empty() ? ", mostly in " + evidence_.counted_in : "",
          place());
    }
    return fmt::format(
        "does {}, {} on average they take {}: look at memory access, contention or slow instructions; {}",
        relative_text(*counted), instructions > 0 ? "and" : "but", speed, place());
  }

  // The counts alone, with nothing said of what they cost.
  std::string without_time(const char* reason) const {
    std::vector<std::string> facts;
    if (const auto* counted = measure(measure_name::instructions);
        counted != nullptr && counted->moved && counted->base > 0) {
      facts.push_back("does " + relative_text(*counted) +
                      (evidence_.counted_in.empty() ? "" : ", mostly in " + evidence_.counted_in));
    }
    for (const auto& [name, verb] :
         {std::pair(measure_name::allocations, "makes "), std::pair(measure_name::faults, "takes ")}) {
      if (const auto* counted = measure(name); counted != nullptr && counted->moved)
        facts.push_back(verb + difference_text(*counted));
    }
    facts.emplace_back(reason);
    return fmt::to_string(fmt::join(facts, "; "));
  }

  const Explanation& found_;
  const Evidence& evidence_;
  bool is_slower_;
};

}  // namespace

bool blames_waiting(const Explanation& found, const Evidence& evidence) {
  const Difference& waiting = evidence.uses.waiting;
  return evidence.change != 0 && waiting.is_clear && waiting.change() / evidence.change >= most &&
         share_on_cpu(found, evidence) < most;
}

std::string sentence_for(const Explanation& found, const Evidence& evidence) {
  return Sentence(found, evidence).text();
}

void say_if_figures_differ(Explanation& found, const Comparison& row, const Evidence& evidence) {
  if (found.functions.empty() || evidence.change == 0) return;
  const auto fits = [&row](double change) {
    const double slack = some * std::abs(row.change);
    return change >= std::fmin(row.change_confidence[0], row.change - slack) &&
           change <= std::fmax(row.change_confidence[1], row.change + slack);
  };
  double listed = 0;
  for (const FunctionChange& function : found.functions) listed += function.change;
  const double first = found.functions.front().change;
  if (fits(listed) && (fits(first) || first / row.change < 1)) return;
  const std::string cause =
      fits(listed) ? "other functions make up for the first"
      : !fits(evidence.sampled_change)
          ? fmt::format("under the profiler the time changed by {:+.3g}%", 100 * evidence.sampled_change)
      : fits(evidence.uses.cpu.change()) ? "the rest is spread over functions that are not listed"
                                         : "they count the CPU time of all threads, and no waiting";
  found.missing.push_back(fmt::format("The functions come to {:+.3g}%, and the verdict to {:+.3g}%: {}.",
                                      100 * listed, 100 * row.change, cause));
}

bool needs_more_samples(const Profile& profile, double change, double direction, double base_ns) {
  if (change == 0 || profile.pairs.front().waited) return false;
  // The kernel is sampled far more seldom than other code, so a small change there needs more pairs.
  const TimeUses uses = time_uses(profile);
  if (kernel_has_a_part(uses, change) && !uses.kernel.is_clear) return true;
  return changed_functions(profile, direction, base_ns).empty();
}

std::optional<MeasureChange> counted_change(const char* name, const char* unit,
                                            const std::vector<CountedPair>& pairs, double least) {
  constexpr double stray_events = 10;
  CountedPair all;
  for (const CountedPair& pair : pairs) {
    for (const std::size_t side : {0, 1}) {
      all.events[side] += pair.events[side];
      all.operations[side] += pair.operations[side];
    }
  }
  const auto rate = [](const CountedPair& pair, std::size_t side) {
    return pair.events[side] / pair.operations[side];
  };
  MeasureChange found{name, unit, rate(all, 0), rate(all, 1)};
  const double change = found.candidate - found.base;
  if (!std::isfinite(change)) return std::nullopt;
  const auto agrees = [&](const CountedPair& pair) {
    const double own = (rate(pair, 1) - rate(pair, 0)) * (change > 0 ? 1 : -1);
    return own > least * std::max(rate(pair, 0), rate(pair, 1)) &&
           (own >= 0.5 || own * std::min(pair.operations[0], pair.operations[1]) > stray_events);
  };
  found.moved = std::ranges::all_of(pairs, agrees);
  return found;
}

void add_instructions(const std::array<InstructionCount, 2>& counts, Explanation& found, Evidence& evidence) {
  std::map<std::string, std::array<double, 2>> functions;
  for (const std::size_t side : {0, 1}) {
    if (!counts[side].failure.empty()) throw InputError(counts[side].failure);
    for (const auto& [name, count] : counts[side].functions) functions[plain_name(name)][side] += count;
  }
  const double change = counts[1].per_operation - counts[0].per_operation;
  const bool moved = std::abs(change) >= std::max(0.5, 0.001 * counts[0].per_operation);
  // Valgrind hides AVX-512, so that libc often takes another path. That is no matter where it is not the
  // cause.
  const bool was_cause_counted = !evidence.hosts.empty() && found.functions.front().callee.empty() &&
                                 std::ranges::all_of(evidence.hosts, [&functions](const auto& host) {
                                   return functions.contains(host);
                                 });
  for (const Warning& doubt : counts[counts[1].warnings.empty() ? 0 : 1].warnings) {
    evidence.doubts_instructions |= doubt.id != "icount-other-path" || !was_cause_counted;
    found.missing.push_back("Instructions were counted, but " + first_line_of(doubt.message) + ".");
  }
  if (moved || !evidence.doubts_instructions)
    found.measures.insert(found.measures.begin(), {measure_name::instructions, "", counts[0].per_operation,
                                                   counts[1].per_operation, moved});
  if (!moved) return;

  for (const auto& [name, count] : functions) {
    const double share = (count[1] - count[0]) / change;
    if (share > 0.5 && share < 1.5) evidence.counted_in = public_name(name);
  }
  // Such a function may only suffer from a change elsewhere, which leaves it less cache or less overlap.
  for (FunctionChange& function : found.functions) {
    const auto own = functions.find(function.name);
    if (own == functions.end() || function.inlined || !function.callee.empty() || !function.note.empty())
      continue;
    if (std::abs(own->second[1] - own->second[0]) < 0.001 * own->second[0]) function.note = same_instructions;
  }
}

}  // namespace benchrun::runner::explain
