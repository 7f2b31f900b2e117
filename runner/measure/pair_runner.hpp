#pragma once

#include "measure/layouts.hpp"
#include "measure/pair_source.hpp"
#include "measure/shared_setup.hpp"
#include "plan/slicing.hpp"

namespace benchrun::runner {

// Finds out whether other work kept the threads of one match from running at the same time.
class CpuUse {
 public:
  // `start` and `end` are from before and after a pair that had all CPUs. Index 0 is the base.
  void add_pair(const std::array<const ForkMeasurement*, 2>& forks, const CpuTimes& start,
                const CpuTimes& end);

  // None unless threads lacked CPUs.
  Doubt doubt(int threads, int cpus) const;

 private:
  struct Side {
    double wall_ns = 0;
    double process_ns = 0;
    double harness_ns = 0;  // on the threads that call the body
    double wanted_ns = 0;   // by those, in the windows in which they never waited
    double given_ns = 0;

    double share_of_other_threads() const {
      return process_ns > harness_ns ? 1 - harness_ns / process_ns : 0;
    }
  };

  std::array<Side, 2> sides_;
  bool blocked_ = false;
  double all_ns_ = 0;  // of all CPUs together
  double other_work_ns_ = 0;
};

// What the pairs of all matches are run with.
struct PairTools {
  Host& host;
  Events& events;
  Layouts& layouts;
  SharedCpu& cpu;
  double budget_ns;  // that a match can expect
  double least_slice_ns = 0;
};

using SharedSetups = std::array<SharedSetup, 2>;

struct PairOutcome {
  enum class Kind {
    measured,
    not_counted,    // it only showed how the pairs have to be run
    given_up,       // a pilot, for lack of patience
    layouts_fail,   // it works only as linked, for the reason in `cause`
    not_copied,     // each fork needs a setup of its own, for the reason in `cause`
    base_accident,  // the base failed, and may not do so again
    ended           // a side failed or skipped, as `forks` say
  };

  Kind kind = Kind::not_counted;
  std::array<ForkMeasurement, 2> forks;  // one that the other cut short has no summary and no failure
  bool base_went_first = true;
  std::size_t short_slices = 0;  // any more are long
  std::string cause;
  bool has_background_work = false;  // a side has threads or children of the benchmark's own
  bool ran_while_waiting = false;  // a side could not be stopped, and often kept working in the other's turns
};

// Runs the pairs of one match, and learns from them how it has to be run. Index 0 is the base.
class PairRunner {
 public:
  PairRunner(const Match& match, PairTools& tools);

  // In that layout, or as linked. The first pair is a pilot, and does not count. With `shared`, its forks are
  // copies of those setups, whose layout must stay the same.
  PairOutcome run(std::optional<std::size_t> layout, PairLife life, SharedCpu& cpu,
                  SharedSetups* shared = nullptr, double patience_ns = unlimited);
  // A short fork of one side by itself, as linked.
  ForkMeasurement check_side(std::size_t side);

  bool has_pace() const { return has_pace_; }
  // The next pair is a pilot again, since its forks will start in another way.
  void forget_pace() { has_pace_ = false; }
  // What a pair will probably take, once there is a pace.
  double expected_ns(PairLife life) const;
  // Whether other jobs would disturb it, or it them.
  bool needs_machine() const { return pace_.spreads || unsliced_ || !failure_in_job.empty(); }
  bool is_unsliced() const { return unsliced_; }
  bool runs_on_one_cpu() const { return !pace_.spreads; }

  // For the next pairs.
  double budget_ns;
  Placing placing = Placing::moved;
  // From the pairs so far.
  CpuUse cpu_use;
  std::string failure_in_job;

 private:
  class ForkDriver;

  struct PairPlan {
    PairShape shape;
    std::vector<int> cpus;
    std::size_t first = 0;
    std::optional<LayoutPaths> layout_files;
    SharedSetups* shared = nullptr;
    double patience_ns = unlimited;
  };

  const Run& run_of(std::size_t side) const { return side == 0 ? match_.base : match_.candidate; }
  std::uint64_t seed() const;
  PairShape choose_shape(PairLife life, stats::Random& random) const;
  SliceShape long_part(const Pace& pace, stats::Random& random) const;
  ForkRequest request_for(std::size_t side, const PairPlan& plan) const;
  bool review(std::size_t side, const PairPlan& plan, ForkMeasurement& fork);
  ForkMeasurement run_side(std::size_t side, const PairPlan& plan);
  void run_sliced(const PairPlan& plan, PairOutcome& outcome);
  PairOutcome run_both(const PairPlan& plan);
  bool review_copies(PairPlan& plan, PairOutcome& outcome);
  void explain_failure(const PairPlan& plan, PairOutcome& outcome);
  void log_failure(std::size_t side, const ForkMeasurement& fork) const;
  void stop_slicing(const std::string& reason);
  bool learn_pace(const PairOutcome& outcome, double elapsed_ns, SharedCpu& cpu);

  const Match& match_;
  PairTools& tools_;
  std::size_t attempts_ = 0;
  stats::Random random_;
  std::size_t first_side_;
  Pace pace_;
  bool has_pace_ = false;
  bool unsliced_;
  bool has_background_work_ = false;
};

}  // namespace benchrun::runner
