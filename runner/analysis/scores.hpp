#pragma once

#include "analysis/warnings.hpp"

namespace benchrun::runner {

// A value in another unit, if the two measure the same thing: "us/op" and "ns/op", "KiB" and "B/op",
// "ops/ms" and "ops/s". A unit that is not known converts only to itself.
std::optional<double> convert_unit(double value, std::string_view from, std::string_view to);

// The same, but NaN where they do not.
double in_unit(double value, std::string_view from, std::string_view to);

// What one thread takes for one operation, by one of the result's scores in any mode.
double time_per_op(const Result& result, double score, std::string_view unit);

// For a quantity of which only the unit is known: higher for rates of work, such as "ops/s"; lower for costs.
Better better_in(std::string_view unit);

// Gives a metric the meaning that JMH's files, and those of benchrun 1.0, leave to be inferred.
void infer_meaning(std::string_view label, Metric& metric);

// The statistics of a result, from its raw data.

// How the iterations of all forks become one score.
enum class Pooling { mean, sum, max };

// Fills in a metric's statistics from its raw data or histograms.
void summarize(Metric& metric, Pooling pooling = Pooling::mean);

// A metric's error over the standard deviation of its values. NaN for fewer than three.
double error_per_deviation(std::uint64_t count);

// By fork and iteration; the mean stands for a histogram.
std::vector<std::vector<double>> iteration_scores(const Metric& metric);

// The score of each fork that measured something.
std::vector<double> fork_means(const Metric& metric);

// The same, but forks that are copies of one setup give one mean between them. Intervals rest on these.
std::vector<double> independent_means(const Metric& metric);

// All of a metric's histograms as one list, unsorted.
Bins pooled_bins(const Metric& metric);

// Replaces the primary statistics of a result that was read from a file by those of its raw data.
// Where the file has no raw data to make them from, its own figures stay.
void recompute_primary(Result& result);

// The rest is for results that got forks until their fork error was small enough.

// Notes the target, and widens every fork error.
void apply_precision(Result& result, double target);

bool has_reached_precision(const Result& result);

// How many forks in all would probably reach the target. NaN while there is no fork error.
double forks_for_precision(const Result& result);

// For a run that has ended short of its target.
std::optional<Warning> imprecise_warning(const Result& result);

// From the readings of one iteration's threads to its scores, by JMH's rules.

// "ns/op" or "ops/s".
std::string score_unit(const TrialSpec& trial);

// Over the threads of one member, or over all: rates add up, times are averaged. NaN where there are none.
double window_score(const TrialSpec& trial, const WindowReading& window,
                    std::optional<std::size_t> member = {});

// The sampled times, in the score's unit.
Bins window_bins(const TrialSpec& trial, const WindowReading& window, std::optional<std::size_t> member = {});

// On all threads.
double window_operations(const TrialSpec& trial, const WindowReading& window);

// With that of the threads and children that it starts. NaN where untimed work in the same stretch makes it
// unknowable.
double cpu_ns_per_op(const TrialSpec& trial, const WindowReading& window);

struct SecondaryValue {
  std::string label;
  std::string unit;
  Pooling pooling = Pooling::mean;
  double value = 0;
  Better better = Better::lower;
};

// Counters, declared metrics and the values of profilers.
std::vector<SecondaryValue> secondary_values(const TrialSpec& trial, const WindowReading& window,
                                             const std::vector<DeclaredMetric>& declared);

// A rate is all the work over all the time, which the mean of its iterations is not where they differ in
// speed. This corrects the statistics of a secondary metric that is one, so that it agrees with the score.
void weigh_rate(const Result& result, Metric& metric);

// What a secondary metric would be if the result had only this fork. NaN where nothing is listed for it.
double score_in_fork(const Result& result, const Metric& metric, std::size_t fork);

// Whether this is the label of a percentile of sampled times, such as "p0.99" or "read:p0.99".
bool is_percentile(std::string_view label);

// For a whole command whose runs have been added as forks: its statistics, and what its exit statuses call
// for.
void summarize_command(Result& result, const std::set<int>& statuses);

// Gathers the forks of one run into its result.
class ResultBuilder {
 public:
  // `run` must outlive it.
  ResultBuilder(const Run& run, std::shared_ptr<const InvocationFacts> invocation);

  // Scores are taken only from a fork whose trial ran to its end, and never from a warmup fork. A copy
  // has the number of its `setup`, from 1.
  void add_fork(int number, const ForkMeasurement& fork, int setup = 0);

  bool has_outcome() const { return forks_ > 0 || result_.failure || result_.skip_reason; }
  const WarningInputs& inputs() const { return inputs_; }

  // Its settings and its origin, without statistics.
  const Result& outline() const { return result_; }
  // With statistics, and without warnings.
  Result result() const;

 private:
  void add_iteration(const WindowReading& window, const TrialSummary& summary);
  Metric& secondary(SecondaryValue value, std::set<std::string>& taken);

  const Run& run_;
  Result result_;
  std::map<std::string, Pooling> poolings_;
  std::size_t forks_ = 0;
  std::vector<double> cpu_ns_;  // of each iteration
  WarningInputs inputs_;
};

}  // namespace benchrun::runner
