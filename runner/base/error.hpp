#pragma once

#include <stdexcept>

namespace benchrun::runner {

// Bad usage or input, or output that cannot be written. The message names the cause; the exit status is 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace benchrun::runner
