#pragma once

#include "console/console.hpp"
#include "measure/build_comparison.hpp"

// Each command returns the exit status, or throws InputError.
namespace benchrun::runner {

int execute(const HelpRequest& request);
int execute(const RunRequest& request);
int execute(const ListRequest& request);
int execute(const CompareRequest& request);
int execute(const ReportRequest& request);
int execute(const LimitsRequest& request);
int execute(const BuildRequest& request);
int execute(const ClearCacheRequest& request);
int execute(const GateRequest& request);
int execute(const BisectRequest& request);
int execute(const HistoryRequest& request);
int execute(const ExecRequest& request);

// What `compare` does with two result files.
int compare_files(const CompareRequest& request);

// How every command that has a result document begins and ends.

// Those of --limits, or none. Throws InputError.
std::vector<Limit> limits_for(const CheckChoices& checks);

// Runs `work`. If it is interrupted or cannot go on, says so and returns the exit status; otherwise 0.
int until_stopped(const std::function<void()>& work, Log& log);

// What follows the pairs of a comparison, and where it goes meanwhile.
struct Sequel {
  Outputs* outputs = nullptr;  // to save to on the way
  bool adds_memory = true;     // if that is asked for
  bool explains = true;        // likewise
  // Adds what only the caller knows, each time that the document is saved or handed over.
  std::function<void(ComparisonDocument&)> complete = [](ComparisonDocument&) {};
};

// Measures, and then compares memory and explains. `so_far` is brought up to date also when this throws.
template <class AnyComparison>
void measure_into(ComparisonDocument& so_far, AnyComparison& comparison, Host& host,
                  const CompareRequest& request, const Sequel& sequel, Log& log);

// Writes the document, and returns its exit status, or the status `stopped` if the work was cut short.
int conclude(const ResultDocument& document, const Outputs& outputs, Log& log, int stopped = 0);

}  // namespace benchrun::runner
