#pragma once

#include "measure/host.hpp"
#include "measure/layouts.hpp"

namespace benchrun::runner {

// Holds the runs of a plain run against their baselines in pairs, as a comparison does.
class PairedRatios {
 public:
  // `runs` are those of all shards, and `paired` the same as sides of a comparison. Layouts are files,
  // unless a `substitute` is given.
  PairedRatios(Host& host, const std::vector<Run>& runs, const std::function<std::vector<Run>()>& paired,
               Layouts* substitute = nullptr);

  // `spent_ns` is what the forks of each run took, by its position. Throws Interrupted, or InputError if a
  // fork cannot be started; the ratios that are finished are kept.
  void measure(const RunDocument& results, const std::map<std::size_t, double>& spent_ns, Events& events,
               const std::function<void()>& after_ratio);
  RunDocument with_ratios(RunDocument results) const;

 private:
  Ratio ratio_of(const Match& match, double own_ns, Layouts& layouts, Events& events);

  Host& host_;
  Layouts* substitute_;
  std::map<std::size_t, Match> matches_;  // by position
  std::map<std::size_t, Ratio> ratios_;
};

}  // namespace benchrun::runner
