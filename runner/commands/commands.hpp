#pragma once

#include "options/requests.hpp"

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

}  // namespace benchrun::runner
