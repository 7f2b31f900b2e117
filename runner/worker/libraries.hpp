#pragma once

#include <string>
#include <vector>

#include "model/facts.hpp"

namespace benchrun::runner {

// The shared libraries in this process, by the loader's names for them. Makes no system call.
// The executable is among them if it is given a path, since the loader has none for it.
std::vector<LibraryFacts> loaded_libraries(const std::string& executable);

// Follows symbolic links, and drops the libraries that are no longer on disk.
void use_real_paths(std::vector<LibraryFacts>& libraries);

// Throws InputError unless the library is in this process.
void require_preloaded(const std::string& library);

// The library that gives the plugin its malloc, if that is neither libc nor the allocator in use.
std::string inactive_allocator(void* plugin_handle);

}  // namespace benchrun::runner
