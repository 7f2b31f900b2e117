#pragma once

#include "analysis/checks.hpp"
#include "measure/comparison_scheduler.hpp"
#include "measure/counted_rows.hpp"
#include "measure/fork_pairs.hpp"
#include "measure/layout_files.hpp"
#include "measure/run_executor.hpp"
#include "measure/watching.hpp"

namespace benchrun::runner {

// The whole comparison of two builds: the matches in pairs, then what pairs cannot measure.
class BuildComparison {
 public:
  // Lists both sides and plans. Throws InputError.
  BuildComparison(Host& host, const CompareRequest& request, std::vector<Limit> limits)
      : host_(host), request_(request) {
    refuse_incomparable(host, request.comparison.metrics);
    std::vector<std::vector<Listed>> sides =
        host.list_sides({side_to_list(request.base, request.comparison.base),
                         side_to_list(request.candidate, request.comparison.candidate)});
    std::vector<Listed>& base = sides[0];
    std::vector<Listed>& candidate = sides[1];
    if (candidate.empty()) throw InputError(request.candidate + " declares no benchmarks");

    qualify_alike(base, candidate);
    plan_ = plan_comparison(base, candidate, request, host.cpu_count());
    if (!limits.empty()) {
      limits_ = limits_that_apply(std::move(limits), {.selected = expected_results(plan_.candidates),
                                                      .declared_names = names_of(candidate),
                                                      .base_names = names_of(base)});
    }
    host.note_selection(plan_.selection);
    outline_ = {
        .base_side = describe_side(request.base, base, request.comparison.base.later_builds),
        .new_side = describe_side(request.candidate, candidate, request.comparison.candidate.later_builds),
        .added = ids_of(plan_.added),
        .removed = plan_.removed,
        .invocation = host.invocation(),
        .criteria = request.checks.criteria(),
        .declared = std::set<std::string>()};
    for (const std::vector<Listed>& side : sides) {
      for (const std::string_view name : names_of(side)) outline_.declared->emplace(name);
    }
  }

  // Calls `after_fork` whenever there is more to save. Throws Interrupted, or InputError if a fork cannot be
  // started; what has finished is kept.
  void measure(Events& events, const std::function<void()>& after_fork) {
    host_.launcher().on_output = [&events](std::string_view bytes) { events.output(bytes); };
    events.comparison_begins(*host_.invocation(), request_.base, request_.candidate);
    const double start_ns = host_.now_ns();
    if (request_.comparison.only_affected) watch(events);
    if (request_.comparison.only_watches) return;
    layouts_.emplace(host_.processes().scratch(), host_.invocation()->seed);
    // A limit bounds the score itself, which other jobs raise on both sides alike.
    const std::size_t jobs = request_.comparison.jobs.value_or(1);
    ComparisonSize size{
        .matches = plan_.matches.size(),
        .table_rows = plan_.table_rows,
        .reserved_ns = host_.now_ns() - start_ns,
        .job_cpus = job_cpus(host_, jobs == 0 && !limits_.empty() ? 1 : jobs, plan_.matches.size(), events),
        .is_ranked = request_.comparison.only_affected};
    for (const Run& run : plan_.added)
      size.reserved_ns += run.trial.settings.forks * nominal_fork_ns(run.trial);
    scheduler_.emplace(host_, events, request_.comparison, std::move(size));
    tools_.emplace(PairTools{host_, events, *layouts_, scheduler_->cpu(), scheduler_->rules().share_ns});
    originals_.emplace(host_, events, *layouts_);
    for (const Match& match : plan_.matches) scheduler_->add(pairs_of(match));
    const bool goes_on = scheduler_->run(outline_.criteria.fail_on_error, after_fork);
    if (goes_on) look_for_metrics_in_other_rows();
    originals_->clear();
    if (!goes_on) return;
    measure_unpaired(events, after_fork);
    counted_.count_matches(plan_, scheduler_->rows(), request_.comparison.metrics, !limits_.empty(), events,
                           after_fork);
    counted_.count_runs(unpaired_runs_, unpaired_ ? unpaired_->results() : RunDocument(), events, after_fork);
    finished_ = !unpaired_ || unpaired_->is_finished();
  }

  // What has been found so far.
  ComparisonDocument document() const {
    ComparisonDocument document = outline_;
    if (scheduler_) scheduler_->add_rows_to(document);
    counted_.add_rows(document.comparisons);
    sort_worst_first(document.comparisons);
    if (differ_in_code_only(request_.comparison)) {
      const auto on_purpose = [this](const std::string& path) {
        return is_shared_on_purpose(path, request_);
      };
      const bool may_be_equal = request_.comparison.only_affected || !request_.comparison.checkout.empty();
      for (Warning& warning :
           sameness_warnings(document.base_side, document.new_side, may_be_equal, on_purpose))
        document.warnings.push_back(std::move(warning));
    }
    if (!finished_) document.warnings.push_back(unfinished_warning());

    std::vector<Result> compared = scheduler_ && !limits_.empty() ? scheduler_->new_results() : RunDocument();
    std::set<std::string> added;
    for (const RunId& id : document.added) added.insert(key_of(id));
    std::map<std::string, Comparison*> unaffected;
    for (Comparison& row : document.comparisons) {
      if (row.verdict == Verdict::unaffected && row.metric.empty()) unaffected[key_of(row.id)] = &row;
    }
    for (Result& result : unpaired_ ? unpaired_->results() : RunDocument()) {
      if (Comparison* row = unaffected[key_of(result.id)])
        row->base_score = row->new_score = result.primary.score;
      // Of two results of one run, limits take the later, which has the percentiles.
      (added.contains(key_of(result.id)) ? document.added_results : compared).push_back(std::move(result));
    }
    document.added_results = counted_.with_counts(std::move(document.added_results));
    apply_limits(limits_, counted_.with_counts(std::move(compared)), document);
    warn_of_unmeasured_limits(limits_, document);
    return document;
  }

  const std::vector<Match>& matches() const { return plan_.matches; }

 private:
  static void refuse_incomparable(const Host& host, const std::vector<std::string>& metrics) {
    for (const auto& profiler : host.profilers) {
      if (profiler->gives_metrics()) continue;
      throw InputError(fmt::format(
          "-prof {} gives no metric to compare; --explain says which functions account for a difference",
          profiler->choice().name));
    }
    for (const std::string& metric : metrics) {
      if (!is_percentile(metric)) continue;
      throw InputError(fmt::format(
          "--metric {}: a comparison of plugins records no percentiles; compare two result files", metric));
    }
  }

  static Host::Side side_to_list(const std::string& source, const SideChoices& side) {
    return {side.inputs.value_or(std::vector{source}), side.environment};
  }

  static ComparisonSide describe_side(const std::string& source, const std::vector<Listed>& all,
                                      const LaterBuilds& later) {
    ComparisonSide side{.source = source};
    std::set<const Catalog*> seen;
    for (const Listed& listed : all) {
      if (!seen.insert(listed.catalog.get()).second) continue;
      side.plugins.push_back(listed.catalog->plugin);
      for (const LoadedFile& file : listed.catalog->files) later.refuse_if_they_wrote(file.library.path);
    }
    return side;
  }

  static void note_libraries(const Catalog& catalog, ComparisonSide& side) {
    for (const LoadedFile& file : catalog.files) {
      std::error_code error;
      const LibraryFacts library{fs::canonical(file.library.path, error), file.library.build_id};
      if (!error && std::ranges::count(side.libraries, library) == 0) side.libraries.push_back(library);
    }
  }

  // Sides that are meant to share their code differ in some other way.
  static bool differ_in_code_only(const ComparisonChoices& sides) {
    const auto tunes = [](const SideChoices& side) {
      const NamedValues& variables = side.environment.variables;
      return side.pattern || side.param ||
             std::any_of(variables.begin(), variables.end(),
                         [](const auto& variable) { return !variable.first.starts_with("LD_"); });
    };
    return !tunes(sides.base) && !tunes(sides.candidate);
  }

  // Whether it is neither the checkout's, nor a library that the revision builds itself.
  static bool is_dependency(const fs::path& library, const ComparisonChoices& choices) {
    const auto name_of = [](const fs::path& file) {
      return file.filename().native().substr(0, file.filename().native().find(".so"));
    };
    for (const std::string& own :
         {choices.checkout, choices.base.sources.actual, choices.candidate.sources.actual}) {
      if (own.empty() || library.native().starts_with(own + "/")) return false;
    }
    std::error_code ignored;
    return std::ranges::none_of(fs::recursive_directory_iterator(choices.candidate.sources.actual, ignored),
                                [&](const fs::path& file) { return name_of(file) == name_of(library); });
  }

  // A library that one side preloads stands in front of the one that both link.
  static bool is_shared_on_purpose(const std::string& path, const CompareRequest& request) {
    const std::vector<std::string>& for_both = request.trials.settings.environment.preload;
    return request.comparison.base.environment.preload != request.comparison.candidate.environment.preload ||
           std::any_of(for_both.begin(), for_both.end(),
                       [&path](const std::string& library) {
                         std::error_code ignored;
                         return fs::equivalent(library, path, ignored);
                       }) ||
           is_dependency(path, request.comparison);
  }

  static std::vector<int> job_cpus(const Host& host, std::size_t asked, std::size_t matches, Events& events) {
    // A wrapper may want the terminal.
    if (asked == 1 || matches < 2 || !host.forks.wrap.empty()) return {};
    std::vector<int> cpus = cpus_for_jobs(asked, one_cpu_per_core(fastest_cpus(host.cpus)),
                                          host.invocation()->host.cpu_quota.value_or(0));
    if (cpus.size() < asked) events.lacks_cores(asked, cpus.size());
    cpus.resize(std::min(cpus.size(), matches));
    return cpus;
  }

  std::unique_ptr<ForkPairs> pairs_of(const Match& match) {
    return std::make_unique<ForkPairs>(match, *tools_, *originals_, request_.comparison,
                                       std::array{&outline_.base_side, &outline_.new_side});
  }

  void watch(Events& events) {
    // What the forks print, they print again where they are measured.
    auto relay = std::exchange(host_.launcher().on_output, nullptr);
    const ComparisonChoices& choices = request_.comparison;
    Reached reached = watch_plan(host_, choices, plan_, events);
    host_.launcher().on_output = std::move(relay);
    outline_.changed = std::move(reached.changed);
    unaffected_ = std::move(reached.unaffected);
    const auto add_rows = [&](const std::vector<Match>& matches, Verdict verdict) {
      for (const auto& [base, run] : matches) {
        for (const std::string& label : row_labels(run, choices.metrics))
          outline_.comparisons.push_back({.id = run.trial.id,
                                          .metric = label,
                                          .unit = label.empty() ? score_unit(run.trial) : "",
                                          .verdict = verdict,
                                          .change = 0,
                                          .threshold = run.trial.settings.threshold});
      }
    };
    add_rows(unaffected_, Verdict::unaffected);
    // A row is unaffected too where both sides load the same library by mistake.
    std::set<const Catalog*> noted;
    for (const Match& match : unaffected_) {
      if (!noted.insert(match.candidate.catalog.get()).second) continue;
      note_libraries(*match.base.catalog, outline_.base_side);
      note_libraries(*match.candidate.catalog, outline_.new_side);
    }
    plan_.table_rows -= outline_.comparisons.size();
    plan_.other_matches.insert(plan_.other_matches.end(), unaffected_.begin(), unaffected_.end());
    if (choices.only_watches) add_rows(plan_.matches, Verdict::unresolved);
  }

  void measure_unpaired(Events& events, const std::function<void()>& after_fork) {
    unpaired_runs_ = plan_.added;
    if (!limits_.empty()) {
      const std::vector<Result> compared = scheduler_->new_results();
      const std::vector<bool> bounded = have_limits(limits_, compared, true);
      std::set<std::string> keys;
      for (std::size_t i = 0; i < compared.size(); ++i) {
        if (bounded[i] && !compared[i].failure) keys.insert(key_of(compared[i].id));
      }
      for (const Match& match : plan_.matches) {
        if (keys.erase(key_of(match.candidate.trial.id)) != 0)
          unpaired_runs_.push_back(unpaired(match.candidate));
      }
    }
    std::vector<Run> unaffected;
    for (const Match& match : unaffected_) unaffected.push_back(unpaired(match.candidate));
    const std::vector<bool> bounded = have_limits(limits_, expected_results(unaffected));
    for (std::size_t i = 0; i < unaffected.size(); ++i) {
      if (!bounded[i]) unaffected[i].trial.settings.forks = 1;
      if (bounded[i] || request_.comparison.scores_unaffected) unpaired_runs_.push_back(unaffected[i]);
    }
    if (unpaired_runs_.empty()) return;
    events.stage_begins(Stage::unpaired_runs);
    unpaired_.emplace(host_, unpaired_runs_, outline_.criteria, events);
    unpaired_->run_unpaired([&after_fork](bool) { after_fork(); });
  }

  // A metric may belong to benchmarks that are not measured here, and nothing but running them can tell.
  void look_for_metrics_in_other_rows() {
    std::vector<std::string> missing = metrics_without_row(scheduler_->rows(), request_.comparison.metrics);
    std::erase_if(missing, [this](const std::string& metric) { return counted_.gives(metric); });
    for (auto match = plan_.other_matches.begin(); match != plan_.other_matches.end() && !missing.empty();
         ++match) {
      const std::unique_ptr<ForkPairs> pairs = pairs_of(*match);
      for (auto end = PairEnd::Kind::not_counted;
           end != PairEnd::Kind::counted && end != PairEnd::Kind::broken;)
        end = pairs->run_pair({}, tools_->cpu).kind;
      for (const Comparison& row : pairs->rows()) {
        if (!row.pairs.empty()) std::erase(missing, row.metric);
      }
    }
    for (const std::string& metric : missing) outline_.warnings.push_back(unmatched_metric_warning(metric));
  }

  Host& host_;
  const CompareRequest& request_;
  std::vector<Limit> limits_;
  ComparisonPlan plan_;
  std::vector<Match> unaffected_;
  ComparisonDocument outline_;  // all but the rows that are measured
  std::optional<LayoutFiles> layouts_;
  std::optional<PairTools> tools_;
  std::optional<ComparisonScheduler> scheduler_;
  std::optional<SharedOriginals> originals_;
  std::vector<Run> unpaired_runs_;  // those that were added, then those that need a score of their own
  std::optional<RunExecutor> unpaired_;
  CountedRows counted_{host_};
  bool finished_ = false;
};

}  // namespace benchrun::runner
