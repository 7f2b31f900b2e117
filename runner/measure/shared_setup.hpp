#pragma once

#include <memory>
#include <string>

#include "measure/host.hpp"

namespace benchrun::runner {

// Why the forks of this run cannot be copies, as far as is known before any has started; empty if they may.
std::string obstacle_to_sharing(const Host& host);

// One setup, and the forks that are copies of it, one at a time. Its process ends with it.
class SharedSetup {
 public:
  // The first call sets up. Where a copy cannot be had, the fork has a setup of its own, and there is an
  // obstacle from then on.
  std::unique_ptr<Fork> start(Launcher& launcher, ForkRequest request, const Environment& environment);

  // Whether what that fork measured can be trusted. If not, it must be repeated with a setup of its own.
  bool accepts(const ForkMeasurement& fork);

  bool gave_copy() const { return gave_copy_; }
  const std::string& obstacle() const { return obstacle_; }
  bool has_failed_copy() const { return has_failed_copy_; }
  double setup_ns() const { return setup_ns_; }
  // Whether a copy spent more time outside the clock than the setup took.
  bool saves_little(const ForkMeasurement& fork) const;

 private:
  std::unique_ptr<Fork> original_;
  std::string obstacle_;
  std::size_t copies_ = 0;
  bool gave_copy_ = false;
  bool has_failed_copy_ = false;
  double setup_ns_ = 0;
  double first_call_ns_ = not_a_number;
};

}  // namespace benchrun::runner
