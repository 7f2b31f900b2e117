#pragma once

#include "model/comparison.hpp"

// What there is to say about a comparison and its rows, beyond the figures.
namespace benchrun::runner {

// Whether two messages tell of one fault. Times, addresses and the folders of the sides differ anyway.
bool are_alike(std::string_view fault, std::string_view other);

// Gives the row the verdict `failed` or `skipped`, and returns true, if either side has no sound score.
bool mark_unmeasured(Comparison& row, const Result& base, const Result& candidate);

// Hosts, settings and barrier versions that differ. The lengths of iterations count only between `stored`
// runs.
std::vector<Warning> differences_between(const Result& base, const Result& candidate, bool stored);

// Each marked with the side. Those about limits are left out, since a comparison applies its own.
void add_side_warnings(Comparison& row, std::string_view side, const std::vector<Warning>& warnings);

// The labels of --metric that no row has. None where no row was measured, since that is no typing error.
std::vector<std::string> metrics_without_row(const std::vector<Comparison>& rows,
                                             std::vector<std::string> metrics);
Warning unmatched_metric_warning(const std::string& metric);

// Sides that ran the same code, wholly or in a library of the user's own.
std::vector<Warning> sameness_warnings(
    const ComparisonSide& base, const ComparisonSide& candidate, bool may_be_equal,
    const std::function<bool(const std::string& path)>& is_shared_on_purpose);

// Whether the row is about time or speed, and not about a count.
bool is_timed(const Comparison& row);

void add_note(Comparison& row, const std::string& note);

void warn_of_statuses(Comparison& row);

void warn_of_far_off_pairs(Comparison& row);

// Whether a pair of the files as linked shows another change than the layouts do.
bool differs_from_layouts(const Comparison& row, double linked_log_ratio);

// `linked` has the log ratios of such pairs.
void warn_of_placement(Comparison& row, std::span<const double> linked);

// For a change whose code, or some of it, was measured only as linked. An empty cause says that none was.
void warn_of_one_layout(Comparison& row, const std::string& cause);

// For any row whose layouts have failed. Without copies, it has run from one set of pages too.
void warn_of_lost_layouts(Comparison& row, const std::string& cause, bool has_copies);

// For a row whose interval allows for other work. `undoubted` is the verdict that it would have without that.
void warn_of_busy_cpus(Comparison& row, Verdict undoubted);

// Says what the few setups that its forks are copies of cannot show.
void note_few_setups(Comparison& row);

}  // namespace benchrun::runner
