#include "plan/slicing.hpp"

namespace benchrun::runner {
namespace {

// What the parts of some tasks take beyond their nominal time.
struct Excess {
  void add(double seconds) {
    sum += seconds;
    ++count;
    second = std::clamp(seconds, second, largest);
    largest = std::max(largest, seconds);
  }

  // One slow benchmark says little about the others, so it counts as the next slowest.
  double usual() const { return count < 2 ? sum : (sum - largest + second) / count; }

  double sum = 0, largest = 0, second = 0;
  int count = 0;
};

}  // namespace

double time_left(std::span<const Task> tasks, std::size_t jobs) {
  Excess overall;
  std::map<std::size_t, Excess> by_family;
  // As if one task had kept to its plan.
  double overruns = 1;
  double past_plan = 1;
  for (const Task& task : tasks) {
    if (task.first_plan == 0) continue;
    const double excess = std::max(0.0, task.first_plan - task.nominal) / task.parts;
    overall.add(excess);
    by_family[task.family].add(excess);
    if (!task.is_past_plan) continue;
    overruns += task.total / task.first_plan;
    ++past_plan;
  }

  double alone = 0;
  double shared = 0;
  double longest_shared = 0;
  for (const Task& task : tasks) {
    const Excess& like_it = by_family[task.family].count > 1 ? by_family[task.family] : overall;
    const double plan = task.first_plan > 0 ? task.first_plan : task.nominal + task.parts * like_it.usual();
    const double total = task.is_past_plan ? task.total : std::max(task.total, plan * overruns / past_plan);
    const double left = std::max(0.0, total - task.spent);
    (task.runs_alone ? alone : shared) += left;
    if (!task.runs_alone) longest_shared = std::max(longest_shared, left);
  }
  return alone + std::max(longest_shared, shared / static_cast<double>(jobs));
}

}  // namespace benchrun::runner
