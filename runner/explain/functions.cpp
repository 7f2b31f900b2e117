#include "explain/functions.hpp"

#include "formats/flame_graph.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner::explain {
namespace {

// That a profile of two equal sides lists any function.
constexpr double alpha = 0.02;
constexpr double fewest_degrees_of_freedom = 4;
// Without pairs that show their own scatter, it is taken to be this many times what counting alone gives.
constexpr double unseen_scatter = 3;
constexpr double many_degrees_of_freedom = 1000;

// The samples that some part of the code has had, by pair and side.
class SampleCounts {
 public:
  void add(const SampledStack& stack) { counts_[stack.pair][stack.side] += stack.samples; }

  void add(const SampleCounts& other) {
    for (const auto& [pair, counts] : other.counts_) {
      for (const std::size_t side : {0, 1}) counts_[pair][side] += counts[side];
    }
  }

  double at(std::size_t pair, std::size_t side) const {
    return counts_.contains(pair) ? counts_.at(pair)[side] : 0;
  }

 private:
  std::map<std::size_t, std::array<double, 2>> counts_;
};

// Tells the differences of one profile from its noise.
class Noise {
 public:
  explicit Noise(const Profile& profile) : pairs_(profile.pairs) {
    for (const SampledStack& stack : profile.stacks) all_.add(stack);
  }

  // `rivals` is the number of parts that are looked at, any of which could stand out by chance.
  // An edited function differs between layouts, and evens out over them. So only the scatter between pairs of
  // one layout is noise.
  Difference difference(const SampleCounts& counts, std::size_t rivals = 1) const {
    if (pairs_.empty()) return {};
    const auto pairs = static_cast<double>(pairs_.size());
    std::array<double, 2> means{};
    double counting_variance = 0;
    std::map<std::size_t, std::vector<double>> changes;  // by layout
    for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
      std::array<double, 2> times{};
      for (const std::size_t side : {0, 1}) {
        const double count = counts.at(pair, side);
        const double step = pairs_[pair].sample_time[side];
        times[side] = count * step;
        means[side] += times[side] / pairs;
        counting_variance += std::pow(step / pairs, 2) * count * (1 - count / (all_.at(pair, side) + 1));
      }
      changes[pairs_[pair].layout].push_back(times[1] - times[0]);
    }

    double squares = 0;
    double freedom = 0;
    for (const auto& [layout, values] : changes) {
      if (values.size() < 2) continue;
      squares += stats::Sample(values).variance() * static_cast<double>(values.size() - 1);
      freedom += static_cast<double>(values.size() - 1);
    }
    const double own_alpha = alpha / static_cast<double>(std::max<std::size_t>(1, rivals));
    const double of_counting =
        stats::student_critical_value(own_alpha, many_degrees_of_freedom) * std::sqrt(counting_variance);
    const double margin = freedom < fewest_degrees_of_freedom
                              ? unseen_scatter * of_counting
                              : std::max(of_counting, stats::student_critical_value(own_alpha, freedom) *
                                                          std::sqrt(squares / freedom / pairs));
    return {means[0], means[1], std::abs(means[1] - means[0]) > margin};
  }

  // Of the time that is not CPU time. Never clear unless most pairs waited.
  // Other work on the machine lengthens a wait, and so a few pairs may be far off.
  Difference waiting() const {
    const auto waited = static_cast<std::size_t>(std::ranges::count(pairs_, true, &SampledPair::waited));
    if (2 * waited <= pairs_.size()) return {};
    std::vector<double> bases;
    std::vector<double> changes;
    for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
      const auto cpu = [&](std::size_t side) { return all_.at(pair, side) * pairs_[pair].sample_time[side]; };
      bases.push_back(1 - cpu(0));
      changes.push_back(pairs_[pair].new_time - cpu(1) - bases.back());
    }
    const double base = stats::trimmed_mean(bases);
    return {base, base + stats::trimmed_mean(changes),
            !stats::trimmed_mean_interval(changes, alpha).holds(0)};
  }

  const SampleCounts& all() const { return all_; }

 private:
  const std::vector<SampledPair>& pairs_;
  SampleCounts all_;
};

constexpr std::size_t most_functions = 8;
// Of the whole difference, or the largest. Less than this is as likely the placement of code or data.
constexpr double least_share = 0.05;
// Of the base's time. A smaller function has too few samples to stand out, so it is no rival.
constexpr double least_rival = 0.005;
// Of a function's difference, for a callee or caller to be named, or for a loss elsewhere to be set against
// it.
constexpr double telling_share = 0.3;

// How much time has moved to or from each of several things.
using Gains = std::map<std::string, double>;

// The one that moved most in the direction of `change`, if that is at least `share` of it.
std::string leader(const Gains& gains, double change, double share) {
  const auto best =
      std::ranges::max_element(gains, {}, [change](const auto& gain) { return gain.second / change; });
  return best != gains.end() && best->second / change >= share ? best->first : "";
}

struct Function {
  SampleCounts counts;
  Gains callees;
  Gains callers;
  Gains lines;
  std::map<std::string, std::array<const Call*, 2>> places;  // by line, then side
  std::array<bool, 2> is_on{};                               // any stack of that side, as a caller too
  std::array<std::set<std::string>, 2> inlined_into;
  std::string note;
  bool is_changed = false;
};

using Functions = std::map<std::string, Function>;

// The position of the call that answers for a sample: the innermost that is most nearly the user's own.
std::size_t owner_of(const Profile& profile, const SampledStack& stack) {
  std::size_t owner = 0;
  for (std::size_t i = 1; i < stack.calls.size(); ++i) {
    if (profile.calls[stack.calls[i]].origin <= profile.calls[stack.calls[owner]].origin) owner = i;
  }
  return owner;
}

// `malloc` says more than the std::vector that led to it, whose use the line shows anyway.
std::string callee_of(const Profile& profile, const SampledStack& stack, std::size_t owner) {
  for (std::size_t i = owner + 1; i < stack.calls.size(); ++i) {
    if (const Call& call = profile.calls[stack.calls[i]]; call.origin >= Origin::system) return call.name;
  }
  return owner + 1 < stack.calls.size() ? profile.calls[stack.calls[owner + 1]].name : "";
}

Functions functions_of(const Profile& profile) {
  Functions functions;
  std::vector<std::array<bool, 2>> is_used(profile.calls.size());
  for (const SampledStack& stack : profile.stacks) {
    const std::size_t owner = owner_of(profile, stack);
    const Call& call = profile.calls[stack.calls[owner]];
    const double gain = profile.time_of(stack) * (stack.side == 0 ? -1 : 1);
    Function& function = functions[call.name];
    function.counts.add(stack);
    function.is_changed |= call.is_changed;
    function.callees[callee_of(profile, stack, owner)] += gain;
    if (call.line > 0) {
      function.lines[call.line_key] += gain;
      function.places[call.line_key][stack.side] = &call;
    }
    for (std::size_t i = owner; i-- > 0;) {
      const Call& caller = profile.calls[stack.calls[i]];
      if (caller.origin != Origin::own || caller.name == call.name) continue;
      function.callers[caller.name] += gain;
      if (call.inlined) function.inlined_into[stack.side].insert(caller.name);
      break;
    }
    for (const std::uint32_t index : stack.calls) is_used[index][stack.side] = true;
  }
  for (std::size_t index = 0; index < is_used.size(); ++index) {
    for (const std::size_t side : {0, 1}) {
      if (is_used[index][side] && profile.calls[index].origin == Origin::own)
        functions[profile.calls[index].name].is_on[side] = true;
    }
  }
  return functions;
}

// A function that only one side has was often renamed, inlined or split off. Then its time has only changed
// its name, and must not hide the real difference. Each is joined to what took its place, if anything did.
void join_replaced(Functions& functions, const Noise& noise) {
  std::map<std::string, double> changes;
  std::vector<std::string> one_sided;
  for (const auto& [name, function] : functions) {
    const Difference difference = noise.difference(function.counts);
    changes[name] = difference.change();
    if (function.is_on[0] != function.is_on[1] && difference.is_clear) one_sided.push_back(name);
  }
  std::ranges::stable_sort(one_sided, std::greater(),
                           [&](const auto& name) { return std::abs(changes[name]); });
  const auto caller_of = [&](const std::string& name) {
    return leader(functions.at(name).callers, changes[name], 0);
  };

  for (const std::string& name : one_sided) {
    if (!functions.contains(name)) continue;
    const double change = changes[name];
    const std::string caller = caller_of(name);
    std::string other;
    const auto consider = [&](const std::string& rival) {
      const auto left_by = [&](const std::string& key) { return std::abs(change + changes[key]); };
      const double offset = -changes[rival] / change;
      if (offset >= telling_share && (other.empty() || left_by(rival) < left_by(other))) other = rival;
    };
    for (const std::string& rival : one_sided) {
      if (functions.contains(rival) && caller_of(rival) == caller) consider(rival);
    }
    const bool is_renamed = !other.empty();
    if (!is_renamed && functions.contains(caller)) consider(caller);
    if (other.empty()) {
      if (functions[name].note.empty())
        functions[name].note = change > 0 ? "not seen in the base" : "seen in the base only";
      continue;
    }
    // The name that the new side has is the one to look for, but a call that was added has saved nothing.
    const bool keeps_own = change > 0 && (is_renamed || change + changes[other] > 0);
    const std::string kept = keeps_own ? name : other;
    const std::string dropped = keeps_own ? other : name;
    Function& function = functions[kept];
    function.counts.add(functions[dropped].counts);
    for (const auto& [callee, gain] : functions[dropped].callees) function.callees[callee] += gain;
    function.note = is_renamed  ? "in place of " + dropped
                    : keeps_own ? "counted with " + dropped + ", which held this time in the base"
                                : fmt::format("counted with {}, which only the {} calls", dropped,
                                              change > 0 ? "new side" : "base");
    changes[kept] += changes[dropped];
    functions.erase(dropped);
  }
}

FunctionChange describe(const std::string& name, const Function& function, const Difference& difference,
                        double base_ns) {
  const double change = difference.change();
  FunctionChange found{.name = name,
                       .change = change,
                       .base_ns = difference.base * base_ns,
                       .new_ns = difference.candidate * base_ns,
                       .callee = leader(function.callees, change, telling_share),
                       .caller = leader(function.callers, change, telling_share),
                       .note = function.note};
  const std::size_t side = function.is_on[1] ? 1 : 0;
  found.inlined = function.inlined_into[side].contains(found.caller);
  // Lines are those of the new side, which the user has at hand, unless the function is gone.
  Gains lines = function.lines;
  for (const auto& [key, calls] : function.places) {
    if (calls[side] == nullptr) lines[key] -= 1e6 * change;
    if (calls[1] != nullptr && calls[1]->is_edited && lines[key] / change >= least_share)
      lines[key] += 10 * change;
  }
  const auto place = function.places.find(leader(lines, change, -1e3));
  if (place != function.places.end()) {
    found.file = place->second[side]->file;
    found.line = place->second[side]->line;
  }
  return found;
}

}  // namespace

std::vector<FunctionChange> changed_functions(const Profile& profile, double direction, double base_ns) {
  const Noise noise(profile);
  Functions functions = functions_of(profile);
  join_replaced(functions, noise);
  const auto rivals =
      static_cast<std::size_t>(std::ranges::count_if(functions, [&noise](const auto& function) {
        const Difference difference = noise.difference(function.second.counts);
        return difference.base + difference.candidate >= least_rival;
      }));

  std::vector<FunctionChange> found;
  double largest = std::abs(noise.difference(noise.all()).change());
  for (const auto& [name, function] : functions) {
    const Difference difference = noise.difference(function.counts, rivals);
    if (!difference.is_clear || difference.base + difference.candidate < least_rival) continue;
    found.push_back(describe(name, function, difference, base_ns));
    largest = std::max(largest, std::abs(difference.change()));
  }
  std::erase_if(
      found, [largest](const auto& function) { return std::abs(function.change) < least_share * largest; });
  std::ranges::stable_sort(found, std::greater(),
                           [](const auto& function) { return std::abs(function.change); });
  found.resize(std::min(found.size(), most_functions));
  std::ranges::stable_sort(found, std::greater(),
                           [direction](const auto& function) { return direction * function.change; });
  // A function that was edited is the likelier cause, where others only pay for it.
  const double most = found.empty() ? 0 : direction * found.front().change;
  std::stable_partition(found.begin(), found.end(), [&](const FunctionChange& function) {
    return functions[function.name].is_changed && direction * function.change >= telling_share * most;
  });
  return found;
}

TimeUses time_uses(const Profile& profile) {
  SampleCounts kernel;
  SampleCounts allocating;
  SampleCounts copying;
  for (const SampledStack& stack : profile.stacks) {
    const auto has = [&](bool (*test)(std::string_view)) {
      return std::ranges::any_of(stack.calls,
                                 [&](std::uint32_t call) { return test(profile.calls[call].name); });
    };
    if (profile.calls[stack.calls.back()].origin == Origin::kernel) kernel.add(stack);
    if (has(allocates)) {
      allocating.add(stack);
    } else if (has(copies)) {
      copying.add(stack);
    }
  }
  const Noise noise(profile);
  constexpr std::size_t uses = 3;
  return {noise.difference(noise.all()), noise.difference(kernel, uses), noise.difference(allocating, uses),
          noise.difference(copying, uses), noise.waiting()};
}

std::set<std::string> hosts_of(const Profile& profile, const std::string& function) {
  std::set<std::string> hosts;
  for (const SampledStack& stack : profile.stacks) {
    std::size_t at = owner_of(profile, stack);
    if (profile.calls[stack.calls[at]].name != function) continue;
    while (at > 0 && profile.calls[stack.calls[at]].inlined) --at;
    hosts.insert(profile.calls[stack.calls[at]].name);
  }
  return hosts;
}

std::vector<CallNode> call_nodes(const Profile& profile, double base_ns) {
  constexpr std::size_t deepest = 48;
  constexpr double least_drawn = 0.004;
  TimedStacks leaves;
  double total = 0;
  for (const SampledStack& stack : profile.stacks) {
    std::vector<std::string_view> path;
    for (const std::uint32_t call : stack.calls) {
      const std::string_view name = profile.calls[call].name;
      if (path.size() < deepest && (path.empty() || path.back() != name)) path.push_back(name);
    }
    leaves[path][stack.side] += profile.time_of(stack) * base_ns;
    total += profile.time_of(stack) * base_ns;
  }
  std::vector<CallNode> nodes = runner::call_nodes(leaves);
  std::erase_if(
      nodes, [total](const CallNode& node) { return node.base_ns + node.new_ns < least_drawn * total / 2; });
  return nodes;
}

// Debug information often has only the last part of an inlined function's name. The rest is taken from where
// the function was not inlined.
void mark_changed(Profile& profile, const std::vector<ChangedFunction>& changed) {
  std::vector<Call>& calls = profile.calls;
  for (Call& call : calls)
    call.is_changed = call.is_edited || std::ranges::count(changed, call.name, &ChangedFunction::name) != 0;
  const auto key_of = [](const Call& call) {
    const std::size_t scope_end = call.name.rfind("::");
    return std::pair(call.name.substr(scope_end == std::string::npos ? 0 : scope_end + 2),
                     fs::path(call.file).filename().string());
  };
  std::map<std::pair<std::string, std::string>, std::set<std::string>> full_names;
  for (const Call& call : calls) {
    if (!call.inlined || call.name.find("::") != std::string::npos)
      full_names[key_of(call)].insert(call.name);
  }
  for (Call& call : calls) {
    if (!call.inlined || call.name == "operator()" || call.name.find("::") != std::string::npos) continue;
    const auto found = full_names.find(key_of(call));
    if (found != full_names.end() && found->second.size() == 1) call.name = *found->second.begin();
  }
}

bool allocates(std::string_view name) {
  return name.starts_with("operator new") || name.starts_with("operator delete") || name == "malloc" ||
         name == "calloc" || name == "realloc" || name == "free" || name == "aligned_alloc" ||
         name == "posix_memalign" || name == "memalign" || name == "_int_free" || name == "_int_malloc";
}

bool copies(std::string_view name) { return name == "memcpy" || name == "mempcpy" || name == "wmemcpy"; }

}  // namespace benchrun::runner::explain
