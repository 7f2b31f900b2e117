#include "analysis/scores.hpp"
#include "binary/code_file.hpp"
#include "model/pattern.hpp"
#include "verdict/judge.hpp"

namespace benchrun::runner {
namespace {

std::string failure_note(const char* side, const Failure& failure) {
  return fmt::format("{} failed in {}: {}", side, failure.phase, failure.message);
}

std::string settings_text(const Result& result, bool with_lengths) {
  std::string text = fmt::format("-bs {} -opi {}", result.measurement.batch_size, result.ops_per_invocation);
  if (!with_lengths) return text;
  return fmt::format("{} x {} after {} x {}, {}", result.measurement.count, result.measurement.time,
                     result.warmup.count, result.warmup.time, text);
}

std::string host_text(const Result& result, bool name_only) {
  if (!result.invocation || (name_only && result.invocation->host.name.empty())) return "an unrecorded host";
  const HostFacts& host = result.invocation->host;
  if (name_only) return host.name;
  std::vector<std::string> facts{host.cpu, with_count(host.cpus, "CPU"),
                                 host.kernel.empty() ? "" : "kernel " + host.kernel, host.governor};
  std::erase(facts, "");
  return fmt::format("{} ({})", host.name, fmt::join(facts, ", "));
}

// A build id names the code whatever its path; without one, the path is all there is.
std::set<std::string> code_of(const ComparisonSide& side) {
  std::set<std::string> code;
  for (const LibraryFacts& library : side.libraries)
    code.insert(library.build_id.empty() ? library.path : library.build_id);
  return code;
}

// Single pairs differ by a few percent even in one layout.
constexpr double least_linked_gap = 0.05;
constexpr double least_swing = 0.1;

std::string percent(double log_ratio) { return fmt::format("{:+.1f}%", 100 * std::expm1(log_ratio)); }

std::vector<double> ratios_of_units(const Comparison& row) {
  std::vector<double> ratios;
  for (const Unit& unit : units_of(row)) ratios.push_back(unit.log_ratio());
  return ratios;
}

// The ratios that lie far from the others, and that their block does not even out.
std::vector<double> far_off_ratios(const Comparison& row) {
  const double distance = std::log(widest_luck);
  const std::vector<double> ratios = ratios_of_units(row);
  const std::vector<double> blocks = block_means(ratios);
  const double usual = stats::Sample(ratios).median();
  const double usual_block = stats::Sample(blocks).median();
  std::vector<double> far_off;
  for (std::size_t i = 0; i < ratios.size(); ++i) {
    const bool evens_out =
        row.layouts > 1 && !blocks.empty() &&
        std::abs(blocks[i / layouts_per_block] - usual_block) * layouts_per_block < distance;
    if (std::abs(ratios[i] - usual) > distance && !evens_out) far_off.push_back(ratios[i]);
  }
  return far_off;
}

}  // namespace

bool are_alike(std::string_view fault, std::string_view other) {
  static const Regex incidental(R"(0x[0-9a-f]+|(?<!status |\d)\d+|/tmp/\S+|/benchrun[-.]\w+)");
  return incidental.replaced_in(fault, "") == incidental.replaced_in(other, "");
}

bool mark_unmeasured(Comparison& row, const Result& base, const Result& candidate) {
  std::vector<std::string> notes;
  if (base.failure) notes.push_back(failure_note("base", *base.failure));
  if (candidate.failure) notes.push_back(failure_note("new", *candidate.failure));
  if (base.skip_reason) notes.push_back("base skipped: " + *base.skip_reason);
  if (candidate.skip_reason) notes.push_back("new skipped: " + *candidate.skip_reason);
  if (notes.empty()) return false;

  row.verdict = base.failure || candidate.failure ? Verdict::failed : Verdict::skipped;
  if (row.verdict == Verdict::failed)
    row.failed_side = !candidate.failure ? "base" : base.failure ? "both" : "new";
  row.fails_alike = base.failure && candidate.failure && base.failure->phase == candidate.failure->phase &&
                    are_alike(base.failure->message, candidate.failure->message);
  row.is_newly_skipped = candidate.skip_reason && !base.skip_reason && !base.failure;
  row.note = fmt::format("{}", fmt::join(notes, "; "));
  row.change = not_a_number;
  row.change_confidence = {not_a_number, not_a_number};
  return true;
}

std::vector<Warning> differences_between(const Result& base, const Result& candidate, bool stored) {
  std::vector<Warning> warnings;
  const auto check = [&warnings](const char* id, const std::string& before, const std::string& after,
                                 const char* advice) {
    if (before != after) add_warning(warnings, id, "base had {}, and new {}\n{}", before, after, advice);
  };
  // Google Benchmark records only the host's name, and none of our settings.
  const bool foreign = has_warning(base.warnings, warning_id::one_process) ||
                       has_warning(candidate.warnings, warning_id::one_process);
  check("different-hosts", host_text(base, foreign), host_text(candidate, foreign),
        "The change may be the machine's. Measure both on one machine, best in one benchrun compare.");
  check("warm-and-cold", base.cold ? "cold caches" : "warm caches",
        candidate.cold ? "cold caches" : "warm caches",
        "The change is then the caches' as much as the code's. Give --cold to both sides, or to neither.");
  if (foreign) return warnings;
  check("different-settings", settings_text(base, stored), settings_text(candidate, stored),
        "The two scores may not mean the same. Give both sides the same settings.");
  if (base.plugin && candidate.plugin) {
    check("different-barriers", fmt::format("barrier version {}", base.plugin->barrier_version),
          fmt::format("barrier version {}", candidate.plugin->barrier_version),
          "The harness's own loop differs between the two. Build both with the same benchrun headers.");
  }
  return warnings;
}

void add_side_warnings(Comparison& row, std::string_view side, const std::vector<Warning>& warnings) {
  for (const Warning& warning : warnings) {
    if (!is_about_limits(warning) && !tells_of_missing_rows(warning))
      row.warnings.push_back({warning.id, fmt::format("{}: {}", side, warning.message)});
  }
}

std::vector<std::string> metrics_without_row(const std::vector<Comparison>& rows,
                                             std::vector<std::string> metrics) {
  bool any_measured = false;
  for (const Comparison& row : rows) {
    if (row.verdict == Verdict::unaffected) continue;
    any_measured = any_measured || (row.verdict != Verdict::failed && row.verdict != Verdict::skipped);
    std::erase(metrics, row.metric);
  }
  return any_measured ? metrics : std::vector<std::string>();
}

Warning unmatched_metric_warning(const std::string& metric) {
  return {warning_id::metric_unmatched,
          "--metric: no benchmark has '" + metric +
              "' on both sides\nCheck its spelling, and that its profiler is on."};
}

std::vector<Warning> sameness_warnings(
    const ComparisonSide& base, const ComparisonSide& candidate, bool may_be_equal,
    const std::function<bool(const std::string& path)>& is_shared_on_purpose) {
  constexpr const char* advice =
      "A change that neither side loads cannot be seen. A copied plugin keeps its RUNPATH: build each side "
      "in a folder of its own, link statically, or choose the library with --base-preload and --new-preload.";
  if (base.libraries.empty()) return {};
  if (!may_be_equal && code_of(base) == code_of(candidate))
    return {{warning_id::same_files, fmt::format("both sides loaded the very same code\n{}", advice)}};
  std::vector<Warning> warnings;
  for (const LibraryFacts& library : base.libraries) {
    const bool is_plugin = std::ranges::count(base.plugins, library.path, &PluginFacts::path) != 0;
    if (belongs_to_system(library.path) || is_plugin || is_shared_on_purpose(library.path)) continue;
    if (std::ranges::count(candidate.libraries, library) != 0)
      add_warning(warnings, warning_id::same_files, "both sides loaded {}\n{}", library.path, advice);
  }
  return warnings;
}

bool is_timed(const Comparison& row) {
  return convert_unit(1, row.unit, "s") || better_in(row.unit) == Better::higher;
}

void add_note(Comparison& row, const std::string& note) { row.note += (row.note.empty() ? "" : "; ") + note; }

void warn_of_statuses(Comparison& row) {
  row.warnings.push_back(
      {warning_id::statuses_differ,
       "the sides ended with different exit statuses\nThey may not have done the same work."});
}

void warn_of_far_off_pairs(Comparison& row) {
  const std::vector<double> far_off = far_off_ratios(row);
  if (far_off.empty()) return;
  add_warning(row.warnings, "forks-disagree",
              "its processes differ: at least {} of {} pairs lay far from the rest, one at {}\n"
              "Something that differs between processes, such as a seed or an address, decides the speed. "
              "The change is that of the mean, which takes many pairs to find.",
              far_off.size(), row.pairs.size(),
              percent(std::ranges::max(far_off, {}, [](double ratio) { return std::abs(ratio); })));
}

bool differs_from_layouts(const Comparison& row, double linked_log_ratio) {
  // By median slices, as that is: one brief pair may well miss the stalls.
  std::vector<double> medians(row.pairs.size());
  std::ranges::transform(row.pairs, medians.begin(), &PairReading::median_log_ratio);
  const double mean = stats::Sample(medians).mean();
  return std::abs(linked_log_ratio - mean) > std::max(least_linked_gap, std::log1p(row.threshold));
}

void warn_of_placement(Comparison& row, std::span<const double> linked) {
  if (row.layouts <= 1) return;
  const std::vector<double> ratios = ratios_of_units(row);
  const stats::Sample layouts(ratios);
  const stats::Sample blocks(block_means(ratios));
  // Mere noise would leave a block a quarter of the variance of a layout.
  // Few blocks are often alike by chance, so they must be more so.
  const double degrees = static_cast<double>(blocks.count()) - 1;
  const bool evens_out = degrees > 1 && blocks.variance() < layouts.variance() * std::min(0.1, degrees / 120);
  const bool swings =
      evens_out && layouts.percentile(80) - layouts.percentile(20) > std::max(least_swing, row.threshold);
  const bool linked_differs =
      linked.size() > 1 && (evens_out || far_off_ratios(row).empty()) &&
      std::ranges::all_of(linked, [&row](double ratio) { return differs_from_layouts(row, ratio); });
  if (!swings && !linked_differs) return;

  std::string seen = fmt::format("in single layouts the change ranges from {} to {}",
                                 percent(layouts.percentile(0)), percent(layouts.percentile(100)));
  if (linked_differs)
    seen += "; in the files as linked it is " +
            percent(stats::Sample(std::vector(linked.begin(), linked.end())).median());
  row.warnings.push_back(
      {warning_id::placement,
       seen + "\nIts speed depends on where the linker puts its code, and any edit draws that luck anew. The "
              "verdict is about the mean over layouts. Aligning its hot loops may steady it."});
}

void warn_of_one_layout(Comparison& row, const std::string& cause) {
  if (cause.empty() || !is_change(row.verdict)) return;
  add_warning(row.warnings, "one-layout",
              "code has moved between the sides, and was measured in one place only: {}\n"
              "The place of a function alone can change its speed by half. To compare over many layouts, "
              "build with benchrun build, benchrun_add_plugin or benchrun_add_executable, or link with "
              "-Wl,--emit-relocs; do not strip, and leave out --layouts 1.",
              cause);
}

void warn_of_lost_layouts(Comparison& row, const std::string& cause, bool has_copies) {
  add_warning(row.warnings, "one-layout",
              "it was measured {}, with its code in one place: {}\nThe place of a function alone can change "
              "its speed by half, and so make a change or hide one.",
              has_copies ? "in copies of its files" : "in one copy of its files", cause);
}

void warn_of_busy_cpus(Comparison& row, Verdict undoubted) {
  if (row.verdict != undoubted) {
    add_note(row, fmt::format("it looked {}, but the machine was too busy for its threads",
                              undoubted == Verdict::same ? "the same" : name_of(undoubted)));
  }
  if (!row.metric.empty()) return;
  add_warning(row.warnings, warning_id::noisy_host,
              "other work kept its threads from running at the same time\n"
              "The interval allows for what each side may have lost by that. Compare threaded code when "
              "enough CPUs are free.");
}

// Each chance is given only while it is above that of a row without --setups.
void note_few_setups(Comparison& row) {
  if (!row.pairs.back().setup) return;
  const std::size_t setups = *row.pairs.back().setup + 1;
  std::string note = "from " + with_count(setups, "setup");
  const double missed = std::pow(0.75, setups);
  if (is_change(row.verdict) && setups == layouts_per_block)
    note += fmt::format(", whose luck alone can agree like this once in {:.0f}", std::pow(4, setups) / 2);
  if (row.verdict == Verdict::same && missed > 1.5 * row_alpha) {
    note += fmt::format(
        ", which miss a cost that 1 setup in 4 has {:.0f}% of the time{}", 100 * missed,
        row.layouts > 1 && setups < layouts_per_block ? ", and one of the code's 4 alignments" : "");
  }
  add_note(row, note);
}

}  // namespace benchrun::runner
