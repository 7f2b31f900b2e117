#pragma once

#include <exception>
#include <new>

namespace benchrun::runner {

inline const char* cause_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

}  // namespace benchrun::runner
