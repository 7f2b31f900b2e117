#pragma once

#include "build/revision.hpp"
#include "commands/commands.hpp"

namespace benchrun::runner {

// Reports its progress to `log`, as that of `subject`.
BuildJob job_for(const BuildChoices& choices, const std::string& subject, Log& log);

void say_recipe(const Recipe& recipe, Log& log);

// A commit, or the working tree, ready to be measured.
struct Side {
  std::optional<Commit> commit;
  Revision revision;
  BuildChoices choices;  // that it was built with
};

// What gate, bisect and history share: they build revisions of one checkout, and compare two at a time.
class Revisions {
 public:
  // Checks what can be checked before the first build. Throws InputError.
  explicit Revisions(const RevisionChoices& choices);

  const Checkout& checkout() const { return checkout_; }
  Outputs& outputs() { return outputs_; }
  // Opens the file of -o when first called.
  Log& log();

  // Throws BuildFailed.
  Side build(const std::optional<Commit>& commit) { return build(commit, choices_.build); }
  Side build(const std::optional<Commit>& commit, const BuildChoices& choices, const EditCopy& edit = {});

  // Throws BuildFailed too if it has no benchmarks.
  Side build_with_benchmarks(const Commit& commit);

  // Compares as the command line says, unless `adjust` changes that. `so_far` is kept up to date, also when
  // this throws.
  void compare(const Side& base, const Side& candidate, ComparisonDocument& so_far,
               const Sequel& sequel = {.explains = false},
               const std::function<void(CompareRequest&)>& adjust = {});

  // Compares only these rows, with `effort` times the budget. Returns those that both sides have. With no
  // effort they are only watched, and are `unaffected` or `unresolved`.
  std::vector<Comparison> compare_rows(const Side& base, const Side& candidate,
                                       const std::vector<Comparison>& rows, int effort = 1,
                                       bool explains = false);

  // Writes the document, also for the CI service that runs this, and returns the exit status.
  int finish(const ComparisonDocument& document, int stopped);

 private:
  CompareRequest request_for(const Side& base, const Side& candidate) const;

  const RevisionChoices& choices_;
  InterruptWatch interrupts_;
  Checkout checkout_;
  CheckoutPaths paths_;
  Outputs outputs_;
  std::vector<Limit> limits_;
  std::optional<Log> log_;
  std::vector<BuildPeriod> periods_;
  std::set<std::vector<std::string>> recipes_said_;
  unsigned comparisons_ = 0;
};

// Programs that give no row at all. One that fails in the same way on both sides is no doing of the change,
// and must not stop the rest. Each function returns a failed row for each such program.

// Those that were not built. Throws BuildFailed for one that only the new side fails to build.
std::vector<Comparison> unbuilt_rows(const Revision& base, const Revision& candidate);

// Those that do not start, which are taken out of the sides' inputs.
std::vector<Comparison> take_unloadable(Host& host, ComparisonChoices& sides);

// Says in the summary of a job of GitHub Actions why there is no result.
void report_error_to_ci(std::string_view error);

// In a job of GitHub Actions, adds to its summary and annotates each regression's line. In one of GitLab,
// writes the Code Quality report. `project` is the project's folder, from the top of the checkout.
void report_to_ci(const ComparisonDocument& document, const fs::path& project, const OutputChoices& output,
                  Log& log);

}  // namespace benchrun::runner
