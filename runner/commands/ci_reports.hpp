#pragma once

#include "console/log.hpp"

namespace benchrun::runner {

// In a job of GitHub Actions, adds to its summary and annotates each regression's line. In one of GitLab,
// writes the Code Quality report. `project` is the project's folder, from the top of the checkout.
void report_to_ci(const ComparisonDocument& document, const fs::path& project, const OutputChoices& output,
                  Log& log);

}  // namespace benchrun::runner
