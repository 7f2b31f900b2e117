#pragma once

#include <string>

#include "model/identity.hpp"

namespace benchrun::runner {

struct ProfilerChoice {
  std::string name;
  NamedValues options;
};

}  // namespace benchrun::runner
