#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "analysis/merge.hpp"
#include "analysis/side_checks.hpp"
#include "commands/commands.hpp"
#include "commands/compare.hpp"
#include "measure/comparison_scheduler.hpp"
#include "plan/plan.hpp"

namespace benchrun::runner {
namespace {

struct Side {
  std::vector<Listed> all;
  std::vector<Run> runs;
  ComparisonSide facts;

  std::vector<RunId> ids() const {
    std::vector<RunId> found;
    found.reserve(runs.size());
    for (const Run& run : runs) found.push_back(run.trial.id);
    return found;
  }
};

Side list_side(Host& host, const std::string& input, const SideOptions& own) {
  Side side{.all = host.list({input}, own.environment), .facts = {.source = input}};
  std::set<const Catalog*> seen;
  for (const Listed& listed : side.all) {
    if (seen.insert(listed.catalog.get()).second) side.facts.plugins.push_back(listed.catalog->plugin);
  }
  return side;
}

void plan_side(Side& side, const std::set<const BenchmarkInfo*>& chosen, const SideOptions& own,
               const Host& host) {
  Options options = host.options;
  options.settings.environment.add(own.environment);
  if (own.param) {
    std::erase_if(options.params, [&own](const auto& param) { return param.first == own.param->first; });
    options.params.push_back({own.param->first, {own.param->second}});
  }
  std::vector<Listed> selected = side.all;
  std::erase_if(selected, [&chosen](const Listed& listed) { return !chosen.contains(listed.benchmark); });
  side.runs = make_runs(selected, side.all, options, static_cast<int>(host.cpus.size()));
}

// Sides that are meant to share their code differ in some other way.
bool differ_in_code_only(const CompareOptions& options) {
  const auto tunes = [](const SideOptions& side) {
    const NamedValues& variables = side.environment.variables;
    return side.pattern || side.param ||
           std::any_of(variables.begin(), variables.end(),
                       [](const auto& variable) { return !variable.first.starts_with("LD_"); });
  };
  return !tunes(options.base_side) && !tunes(options.new_side);
}

// A library that one side preloads stands in front of the one that both link.
bool is_shared_on_purpose(const std::string& path, const Options& options) {
  const std::vector<std::string>& for_both = options.settings.environment.preload;
  return options.compare.base_side.environment.preload != options.compare.new_side.environment.preload ||
         std::any_of(for_both.begin(), for_both.end(), [&path](const std::string& library) {
           std::error_code ignored;
           return std::filesystem::equivalent(library, path, ignored);
         });
}

void refuse_incomparable(const Host& host) {
  for (const auto& profiler : host.profilers) {
    if (profiler->gives_metrics()) continue;
    throw InputError(fmt::format("-prof {} gives no metric to compare; run it on each side by itself",
                                 profiler->choice().name));
  }
  for (const std::string& metric : host.options.compare.metrics) {
    if (!is_percentile(metric)) continue;
    throw InputError(fmt::format(
        "--metric {}: a comparison of plugins records no percentiles; compare two result files", metric));
  }
}

}  // namespace

int compare_plugins(const Options& options) {
  Outputs outputs(options, true);
  Gate gate(options);
  Host host(options);
  refuse_incomparable(host);
  Side base = list_side(host, options.inputs.front(), options.compare.base_side);
  Side candidate = list_side(host, options.inputs.back(), options.compare.new_side);
  if (candidate.all.empty()) throw InputError(options.inputs.back() + " declares no benchmarks");

  std::vector<Listed> both = base.all;
  both.insert(both.end(), candidate.all.begin(), candidate.all.end());
  std::set<const BenchmarkInfo*> chosen;
  for (const Listed& listed : choose_benchmarks(both, options)) chosen.insert(listed.benchmark);
  plan_side(base, chosen, options.compare.base_side, host);
  plan_side(candidate, chosen, options.compare.new_side, host);
  Pairing pairing = pair_runs(base.ids(), candidate.ids(), Options{.compare = options.compare});

  std::vector<Run> compared;
  std::size_t table_rows = 0;
  for (const auto& [from, to] : pairing.matches) {
    compared.push_back(candidate.runs[to]);
    table_rows += PairedComparison::row_labels(candidate.runs[to], options).size();
  }
  const std::vector<Warning> unchecked = gate.check_comparison_plan(compared, pairing.added, candidate.all);
  keep_own_shard(pairing, options);
  std::vector<ComparisonScheduler::Match> matches;
  for (const auto& [from, to] : pairing.matches) matches.emplace_back(&base.runs[from], &candidate.runs[to]);

  ComparisonDocument report{.base_side = base.facts,
                            .new_side = candidate.facts,
                            .added = pairing.added,
                            .removed = pairing.removed,
                            .invocation = host.invocation};
  Log log(options);
  host.launcher().on_output = [&log](std::string_view bytes) { log.relay(bytes); };
  log.line(headline(*host.invocation), Log::Tone::faint);
  log.line(fmt::format("# Base: {}; new: {}", base.facts.source, candidate.facts.source), Log::Tone::faint);

  ComparisonScheduler tournament(host, log, matches, table_rows, report);
  const auto save = [&] {
    report.comparisons = tournament.rows();
    report.warnings = {unfinished_warning()};
    if (!report.comparisons.empty()) outputs.save(Outputs::of(report), log);
  };
  const int stopped = until_stopped([&] { tournament.play([&] { outputs.save_when_due(save); }); }, log);

  report.comparisons = tournament.rows();
  if (stopped != exit_status::ok && report.comparisons.empty()) return stopped;
  report.warnings.clear();
  if (differ_in_code_only(options.compare)) {
    report.warnings = sameness_warnings(
        report.base_side, report.new_side,
        [&options](const std::string& path) { return is_shared_on_purpose(path, options); });
  }
  report.warnings.insert(report.warnings.end(), unchecked.begin(), unchecked.end());
  if (stopped != exit_status::ok) report.warnings.push_back(unfinished_warning());
  std::vector<Result> new_results = tournament.new_results();
  const int judged = conclude_comparison(report, new_results, options, gate, outputs, log);
  return stopped != exit_status::ok ? stopped : judged;
}

}  // namespace benchrun::runner
