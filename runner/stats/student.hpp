#pragma once

namespace benchrun::runner::stats {

// The t that Student's distribution exceeds in absolute value with probability `alpha`.
// NaN unless 0 < alpha < 1 and the degrees of freedom are positive.
double student_critical_value(double alpha, double degrees_of_freedom);

}  // namespace benchrun::runner::stats
