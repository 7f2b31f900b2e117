#pragma once

#include <sys/types.h>

#include <string>
#include <tuple>
#include <vector>

#include "worker/own_pages.hpp"

// State that fork() would lose, or that all copies would share.
namespace benchrun::runner {

// A descriptor's number, and the device and inode of its file.
using OpenFile = std::tuple<int, dev_t, ino_t>;

// All but the standard streams.
std::vector<OpenFile> open_files();

// Why this process cannot be copied; empty if it can. `harmless` were open before any of the user's code ran.
// `more_processes` of its size will be alive at once.
std::string obstacle_to_copying(const std::vector<Mapping>& mappings, const std::vector<OpenFile>& harmless,
                                const void* status_page, std::size_t more_processes);

}  // namespace benchrun::runner
