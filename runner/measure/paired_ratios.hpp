#pragma once

#include "analysis/unpaired.hpp"
#include "measure/comparison_scheduler.hpp"
#include "measure/fork_pairs.hpp"
#include "measure/layout_files.hpp"

namespace benchrun::runner {

// Holds the runs of a plain run against their baselines in pairs, as a comparison does.
class PairedRatios {
 public:
  // `runs` are those of all shards, and `paired` the same as sides of a comparison. Layouts are files,
  // unless a `substitute` is given.
  PairedRatios(Host& host, const std::vector<Run>& runs, const std::function<std::vector<Run>()>& paired,
               Layouts* substitute = nullptr)
      : host_(host), substitute_(substitute) {
    if (!allows_pairs(host) ||
        std::ranges::none_of(runs, [](const Run& run) { return run.ratio.has_value(); }))
      return;
    const std::vector<Run> sides = paired();
    std::map<std::string, std::size_t> positions;
    for (const Run& run : runs) positions.emplace(key_of(run.trial.id), run.position);
    for (const Run& run : runs) {
      if (!run.ratio || !run.ratio->baseline || run.ratio->baseline == run.trial.id) continue;
      const std::size_t base = positions.at(key_of(*run.ratio->baseline));
      if (run.trial.settings.forks == 0 || runs[base].trial.settings.forks == 0) continue;
      matches_.emplace(run.position, Match{as_side(sides[base]), as_side(sides[run.position])});
      ratios_[run.position] = {.baseline = run.ratio->baseline, .not_paired = "its pairs were not finished"};
    }
  }

  // `spent_ns` is what the forks of each run took, by its position. Throws Interrupted, or InputError if a
  // fork cannot be started; the ratios that are finished are kept.
  void measure(const RunDocument& results, const std::map<std::size_t, double>& spent_ns, Events& events,
               const std::function<void()>& after_ratio) {
    std::map<std::size_t, bool> has_score;
    for (const Result& result : results)
      has_score[result.position] = result.primary.score > 0 && !result.failure;
    // A baseline that is in another shard has yet to show that it works.
    std::erase_if(matches_, [&](const auto& each) {
      if (has_score[each.first] && has_score.try_emplace(each.second.base.position, true).first->second)
        return false;
      ratios_.erase(each.first);
      return true;
    });
    if (matches_.empty()) return;
    events.stage_begins(Stage::ratios);
    host_.launcher().on_output = [&events](std::string_view bytes) { events.output(bytes); };
    std::optional<LayoutFiles> files;
    Layouts& layouts = substitute_ != nullptr
                           ? *substitute_
                           : files.emplace(host_.processes().scratch(), host_.invocation()->seed);
    Progress progress;
    for (const auto& [position, match] : matches_) progress.left += spent_ns.at(position) / 1e9;
    for (const auto& [position, match] : matches_) {
      events.progress(progress, match.candidate.trial.id);
      ratios_[position] = ratio_of(match, spent_ns.at(position), layouts, events);
      progress.elapsed += spent_ns.at(position) / 1e9;
      progress.left -= spent_ns.at(position) / 1e9;
      after_ratio();
    }
  }

  RunDocument with_ratios(RunDocument results) const {
    for (Result& result : results) {
      if (ratios_.contains(result.position)) result.ratio = ratios_.at(result.position);
    }
    fill_ratios(results);
    return results;
  }

 private:
  // However quick a run was, its fewest pairs may take this long.
  static constexpr double time_to_spare_ns = 1e9;

  // Further forks would get in the way of a tool that watches them, or have other inputs than were asked for.
  static bool allows_pairs(const Host& host) {
    return !host.trials.smoke && host.forks.wrap.empty() && !host.forks.fork_seed &&
           std::ranges::all_of(host.profilers,
                               [](const auto& profiler) { return profiler->gives_metrics(); });
  }

  // -i and -r are meant for the forks that give the score.
  static Run as_side(Run run) {
    Settings& settings = run.trial.settings;
    if (run.trial.id.mode != Mode::ss) settings.measurement = {1, {}, settings.measurement.batch_size};
    settings.threshold = ratio_resolution;
    return run;
  }

  Ratio ratio_of(const Match& match, double own_ns, Layouts& layouts, Events& events) {
    const auto from_forks = [&match](const char* reason) {
      return Ratio{.baseline = match.base.trial.id, .not_paired = reason};
    };
    if (match.base.trial.settings.setups > 0 || match.candidate.trial.settings.setups > 0)
      return from_forks("pairs would repeat the setups");
    const ComparisonChoices choices{.budget = TimeSpan{std::llround(own_ns)}};
    Events unheard;  // a ratio has no verdict
    ComparisonScheduler scheduler(host_, unheard, choices, {.matches = 1, .table_rows = 1});
    PairTools tools{host_, events, layouts, scheduler.cpu(), own_ns};
    SharedOriginals originals(host_, events, layouts);
    ComparisonSide loaded;
    auto pairs = std::make_unique<ForkPairs>(match, tools, originals, choices, std::array{&loaded, &loaded});

    // The scheduler would overrun any budget for the fewest pairs, so the pilot decides whether to start.
    bool works = true;
    while (works && !pairs->expected_ns(PairLife::usual))
      works = pairs->run_pair({}, tools.cpu).kind != PairEnd::Kind::broken;
    const auto fewest = static_cast<double>(Looks(1, {}, 0).owed_size());
    if (works && fewest * *pairs->expected_ns(PairLife::usual) > std::max(own_ns, time_to_spare_ns))
      return from_forks("pairs would take longer than its run did");
    if (works) {
      scheduler.add(std::move(pairs));
      scheduler.run(false, [] {});
    }
    const std::vector<Comparison> rows = scheduler.rows();
    const auto row = std::ranges::find(rows, "", &Comparison::metric);
    if (row == rows.end() || row->verdict == Verdict::failed || row->verdict == Verdict::skipped)
      return from_forks("a side failed or gave no score in pairs");
    const auto [low, high] = row->change_confidence;
    if (!(low > -1 && std::isfinite(high))) return from_forks("its pairs gave no interval");
    const bool may_be_luck =
        row->layouts == 1 && is_change(row->verdict) && layouts.luck(match, Placing::copied).code_has_moved;
    return {
        .baseline = match.base.trial.id,
        .value = 1 + row->change,
        .confidence = {1 + low, 1 + high},
        .note = may_be_luck ? "measured only as linked, so the interval leaves out where the code lies" : "",
        .pairs = row->pairs.size()};
  }

  Host& host_;
  Layouts* substitute_;
  std::map<std::size_t, Match> matches_;  // by position
  std::map<std::size_t, Ratio> ratios_;
};

}  // namespace benchrun::runner
