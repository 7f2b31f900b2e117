#include "explain/command_explanation.hpp"

#include "analysis/scores.hpp"
#include "exec/outside_sampler.hpp"

namespace benchrun::runner::explain {

Profile profile_commands(Host& host, const CommandChoices& choices, const CommandPair& commands,
                         CodeFiles& files, SourceFiles& sources, double end_ns, Explanation& found) {
  constexpr int samples_a_second = 3989;
  constexpr std::size_t most_pairs = 24;
  SettingChoices settings = host.trials.settings;
  settings.warmup_iterations = 0;
  settings.warmup_time.reset();
  Events silence;
  const Profilers none;
  CommandRunner runner({choices, settings, none, host.cpus, host.invocation()}, silence);
  std::array<CommandRecord, 2> sides{{{.command = &commands[0]}, {.command = &commands[1]}}};
  const std::array group{&sides[0], &sides[1]};
  runner.begin(group);
  Profile profile;
  StackReader reader(profile, files, sources, [](const std::string& path) { return path; });
  for (double pair_ns = 0;
       profile.pairs.size() < most_pairs && (pair_ns == 0 || host.now_ns() + pair_ns < end_ns);) {
    const std::size_t pair = profile.pairs.size();
    for (const std::size_t side : {pair % 2, 1 - pair % 2}) {
      const Samples samples = sample_from_outside(runner.starter(), host.cpus, samples_a_second,
                                                  [&] { runner.measure(sides[side]); });
      if (sides[side].failure) throw InputError(sides[side].failure->message);
      reader.add(samples, side, pair);
      found.samples += samples.count;
    }
    const double base_ns = sides[0].samples.back().wall_ns;
    pair_ns = base_ns + sides[1].samples.back().wall_ns;
    profile.base_ns += (base_ns - profile.base_ns) / static_cast<double>(pair + 1);
    profile.pairs.emplace_back(SampledPair{.new_time = pair_ns / base_ns - 1})
        .sample_time.fill(1e9 / samples_a_second / base_ns);
  }
  runner.end(group);
  found.missing = reader.missing();
  found.missing.emplace_back(
      "It was sampled from outside, in one layout, without the kernel and without callers.");
  return profile;
}

Explanation explain_command(Profile profile, const Comparison& row, bool is_figure, Explanation found) {
  const double direction = row.verdict == Verdict::slower ? 1 : -1;
  double base_ns = profile.base_ns;
  found.functions = changed_functions(profile, direction, base_ns);
  const auto is_changed = [&profile](std::uint32_t call) { return profile.calls[call].is_changed; };
  const auto is_cause = [&](const FunctionChange& function) {
    return direction * function.change > 0 && std::ranges::any_of(profile.calls, [&](const Call& call) {
             return call.is_changed && call.name == function.name;
           });
  };
  const bool has_changed = std::ranges::any_of(profile.calls, &Call::is_changed);
  if (is_figure && (found.functions.empty() || (has_changed && !is_cause(found.functions.front())))) {
    // A program that runs for a fixed time spends as much in a slower function, for fewer operations.
    if (has_changed)
      std::erase_if(profile.stacks,
                    [&](const SampledStack& stack) { return std::ranges::none_of(stack.calls, is_changed); });
    std::array<double, 2> totals{};
    for (const SampledStack& stack : profile.stacks) totals[stack.side] += profile.time_of(stack);
    for (SampledPair& pair : profile.pairs) {
      pair.sample_time[0] /= totals[0] > 0 ? totals[0] : 1;
      pair.sample_time[1] *= (1 + row.change) / (totals[1] > 0 ? totals[1] : 1);
    }
    base_ns = row.better == Better::higher ? 1e9 / row.base_score : row.base_score;
    found.functions = changed_functions(profile, direction, base_ns);
    found.missing.push_back(fmt::format(
        "A whole run shows no cause, so the figure is shared out among the {}functions by their samples.",
        has_changed ? "changed " : ""));
  } else if (is_figure) {
    found.missing.emplace_back("Times are of a whole run, which the figure is only a part of.");
  }
  found.calls = call_nodes(profile, base_ns);
  Evidence evidence{.uses = time_uses(profile)};
  const double listed = found.functions.empty() ? 0 : found.functions.front().change;
  evidence.change = is_figure && direction * listed > 0
                        ? direction * std::max(direction * listed, direction * evidence.uses.cpu.change())
                        : row.change;
  evidence.sampled_change = evidence.change;
  found.sentence = sentence_for(found, evidence);
  if (!is_figure) say_if_figures_differ(found, row, evidence);
  return found;
}

}  // namespace benchrun::runner::explain
