#include "stats/student.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <limits>

namespace benchrun::runner::stats {

double student_critical_value(double alpha, double degrees_of_freedom) {
  if (!(alpha > 0 && alpha < 1 && degrees_of_freedom > 0)) return std::numeric_limits<double>::quiet_NaN();
  namespace policies = boost::math::policies;
  using Fast =
      policies::policy<policies::promote_double<false>, policies::overflow_error<policies::ignore_error>>;
  const boost::math::students_t_distribution<double, Fast> distribution(degrees_of_freedom);
  return quantile(complement(distribution, alpha / 2));
}

}  // namespace benchrun::runner::stats
