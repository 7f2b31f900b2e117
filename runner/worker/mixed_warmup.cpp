#include "worker/mixed_warmup.hpp"

#include <algorithm>
#include <list>

#include "stats/random.hpp"
#include "worker/clock.hpp"
#include "worker/context.hpp"

namespace benchrun::runner {
namespace {

constexpr int fewest_passes = 16;
constexpr int most_passes = 10'000;

// One member of one benchmark, alone on a trial state of its own.
class Path {
 public:
  Path(const ForkRequest& request, const TrialSpec& spec, std::size_t member, Manifest& manifest,
       HostLink& link)
      : spec_(alone(spec, member)),
        trial_state_(request, spec_, manifest, link, TrialState::Role::warmup),
        context_(trial_state_, 0),
        member_(trial_state_.benchmark.members[member]) {
    context_.batch_flags = BENCHRUN_BATCH_WARMUP | BENCHRUN_BATCH_UNTIMED;
    // A member must not wait for partners that are not running.
    trial_state_.set_stopping(true);
  }

  // Each returns false after a failure. A path that skips itself just drops out.
  bool set_up() {
    trial_state_.enter(Phase::setup);
    if (context_.set_up_trial()) context_.set_up_iteration();
    if (!trial_state_.ended()) trial_state_.stop_handlers.wake();
    return !trial_state_.failed();
  }

  bool call() {
    trial_state_.enter(Phase::warmup);
    if (!trial_state_.ended()) context_.run_calls(member_, 1);
    return !trial_state_.failed();
  }

  bool tear_down() {
    trial_state_.enter(Phase::teardown);
    if (!trial_state_.ended()) trial_state_.stop_handlers.resume();
    if (context_.tear_down_iteration()) context_.tear_down_trial();
    if (trial_state_.failed()) return false;
    std::for_each(trial_state_.states.rbegin(), trial_state_.states.rend(),
                  [this](const StateRow& row) { context_.abandon(row); });
    return true;
  }

 private:
  static TrialSpec alone(TrialSpec spec, std::size_t member) {
    spec.id.threads = 1;
    std::fill(spec.distribution.begin(), spec.distribution.end(), 0);
    spec.distribution[member] = 1;
    return spec;
  }

  TrialSpec spec_;
  TrialState trial_state_;
  SingleBatch context_;
  const Member& member_;
};

}  // namespace

bool run_mixed_warmup(const ForkRequest& request, Manifest& manifest, HostLink& link) {
  std::list<Path> paths;
  std::vector<Path*> order;
  for (const TrialSpec& spec : request.mixed_paths) {
    for (std::size_t member = 0; member < spec.distribution.size(); ++member) {
      order.push_back(&paths.emplace_back(request, spec, member, manifest, link));
      if (!order.back()->set_up()) return false;
    }
  }

  const IterationSettings& warmup = request.trial->settings.warmup;
  const double duration_ns = static_cast<double>(warmup.time.ns) * warmup.count;
  const std::int64_t start = read_clock_ns();
  stats::Random random(request.seed);
  for (int pass = 0; pass < most_passes; ++pass) {
    if (pass >= fewest_passes && static_cast<double>(read_clock_ns() - start) >= duration_ns) break;
    random.shuffle(order);
    if (!std::all_of(order.begin(), order.end(), [](Path* path) { return path->call(); })) return false;
  }
  return std::all_of(paths.rbegin(), paths.rend(), [](Path& path) { return path.tear_down(); });
}

}  // namespace benchrun::runner
