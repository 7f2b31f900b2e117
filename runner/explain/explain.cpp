#include "explain/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "explain/match_explanation.hpp"
#include "measure/layout_files.hpp"
#include "model/arguments.hpp"
#include "os/signals.hpp"

namespace benchrun::runner::explain {
namespace {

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

void explain_rows(Host& host, const std::vector<Match>& matches, const ExplainRequest& request, Log& log,
                  std::vector<Comparison>& rows) {
  const std::vector<std::size_t> order = explaining_order(rows);
  std::map<std::string, std::shared_ptr<const Explanation>> explained;  // by run
  std::string why_omitted;
  try {
    const Launcher& launcher = host.launcher();
    const double start_ns = launcher.now_ns();
    LayoutFiles layouts(host.processes().scratch() + "/explain", host.invocation()->seed);
    Tools tools{host, layouts, SourceFiles(request.sources)};
    std::set<std::string> runs;
    for (const std::size_t index : order) runs.insert(key_of(rows[index].id));
    const std::size_t planned = std::min(runs.size(), request.most_runs);

    for (const std::size_t index : order) {
      const Comparison& row = rows[index];
      if (explained.contains(key_of(row.id))) continue;
      const double spent_ns = launcher.now_ns() - start_ns;
      const double left_ns = request.budget_ns - spent_ns;
      if (explained.size() == planned || left_ns < least_useful_ns) {
        why_omitted = explained.size() == planned ? fmt::format("--explain-rows is {}", planned)
                                                  : "too little of --total-budget was left";
        break;
      }
      const auto match = std::ranges::find_if(
          matches, [&row](const Match& one) { return one.candidate.trial.id == row.id; });
      const auto score = std::ranges::find_if(
          rows, [&row](const Comparison& one) { return one.id == row.id && one.metric.empty(); });
      if (match == matches.end() || score == rows.end()) continue;
      const auto to_come = static_cast<double>(planned - explained.size());
      log.line("# Explaining " + to_text(row.id), Log::Tone::faint);
      log.show_progress(1 - to_come / static_cast<double>(planned),
                        std::min(left_ns, to_come * fair_share_ns) / 1e9, "explaining");
      const double own_ns = std::min(left_ns, std::max(fair_share_ns, left_ns / to_come));
      auto explanation = std::make_shared<Explanation>(
          explain_match(tools, *match, *score, row, launcher.now_ns() + own_ns));
      explained[key_of(row.id)] = std::move(explanation);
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

}  // namespace benchrun::runner::explain
