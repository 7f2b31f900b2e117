#include "explain/more_samples.hpp"

#include "explain/functions.hpp"
#include "explain/sentence.hpp"

namespace benchrun::runner::explain {

bool needs_more_samples(const Profile& profile, double change, double direction, double base_ns) {
  if (change == 0 || profile.pairs.front().waited) return false;
  // The kernel is sampled far more seldom than other code, so a small change there needs more pairs.
  const TimeUses uses = time_uses(profile);
  if (kernel_has_a_part(uses, change) && !uses.kernel.is_clear) return true;
  return changed_functions(profile, direction, base_ns).empty();
}

}  // namespace benchrun::runner::explain
