#pragma once

#include "measure/host.hpp"

namespace benchrun::runner {

// With no figures, for limits to be checked against.
Result expected_result(const PlannedCommand& command, TimeUnit unit);

// Each run is a fork with one iteration.
Result result_of(const CommandRecord& record, const CommandContext& context);

// Measures commands in turns, and ranks them.
class CommandExecutor {
 public:
  // Plans. Throws InputError.
  CommandExecutor(Host& host, const ExecRequest& request, std::vector<Limit> limits);

  // Calls `after_run` whenever there is more to save. Throws Interrupted and InputError; what has finished is
  // kept.
  void measure(Events& events, const std::function<void()>& after_run);

  RunDocument results() const;

 private:
  std::vector<std::vector<CommandRecord*>> groups();
  double progress_of(const CommandRecord& record) const;
  bool measure_group(CommandGroup group, Events& events, const std::function<void()>& after_run);
  void report_progress(Events& events, const RunId& next) const;
  void rank(RunDocument& results) const;

  Host& host_;
  const ExecRequest& request_;
  std::vector<Limit> limits_;
  std::vector<PlannedCommand> commands_;     // of all shards
  std::vector<std::optional<Ratio>> asked_;  // for each of those, by --baseline
  std::vector<CommandRecord> records_;
  std::size_t least_runs_;
  double least_ns_;
  std::optional<CommandRunner> runner_;
  double start_ns_ = 0;
  bool finished_ = false;
};

}  // namespace benchrun::runner
