#include "measure/time_left.hpp"

#include <algorithm>

namespace benchrun::runner {
namespace {

using Stage = MatchTime::Stage;

// Until matches have shown otherwise, one is taken to use this much of what its budget leaves beyond its
// plan.
constexpr double usual_share_of_room = 0.2;

double expected_total_ns(const MatchTime& match) {
  if (match.stage == Stage::ended) return match.spent_ns;
  // What has stayed open so long will probably do so for as long again.
  return std::max(match.spent_ns, std::min(2 * match.spent_ns, match.limit_ns));
}

}  // namespace

double time_left_ns(const std::vector<MatchTime>& matches, double budget_ns, std::size_t jobs) {
  const auto room_ns = [budget_ns](double planned_ns) { return std::max(0.0, budget_ns - planned_ns); };
  double room_seen_ns = budget_ns;
  double room_used_ns = usual_share_of_room * budget_ns;
  double corrections = 1;
  double corrected = 1;
  for (const MatchTime& match : matches) {
    if (match.stage < Stage::under_way || match.first_plan_ns == 0) continue;
    corrections += match.planned_ns / match.first_plan_ns;
    ++corrected;
    if (match.stage < Stage::open) continue;
    room_seen_ns += room_ns(match.planned_ns);
    room_used_ns += expected_total_ns(match) - match.planned_ns;
  }

  double alone_ns = 0;
  double shared_ns = 0;
  double longest_shared_ns = 0;
  for (const MatchTime& match : matches) {
    const double planned_ns =
        match.planned_ns * (match.stage == Stage::piloted ? corrections / corrected : 1);
    const double total_ns = match.stage >= Stage::open
                                ? expected_total_ns(match)
                                : planned_ns + room_ns(planned_ns) * room_used_ns / room_seen_ns;
    const double left_ns = std::max(0.0, total_ns - match.spent_ns);
    (match.runs_alone ? alone_ns : shared_ns) += left_ns;
    if (!match.runs_alone) longest_shared_ns = std::max(longest_shared_ns, left_ns);
  }
  return alone_ns + std::max(longest_shared_ns, shared_ns / static_cast<double>(jobs));
}

}  // namespace benchrun::runner
