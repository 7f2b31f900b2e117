#pragma once

#include <string>
#include <vector>

#include "model/facts.hpp"

namespace benchrun::runner {

// The shared libraries in this process, by their real paths.
std::vector<LibraryFacts> loaded_libraries();

// The library that gives the plugin its malloc, if that is neither libc nor the allocator in use.
std::string inactive_allocator(void* plugin_handle);

}  // namespace benchrun::runner
