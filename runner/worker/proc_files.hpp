#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

// Reads /proc without streams, whose start-up every fork would pay for. What is missing counts as empty.
namespace benchrun::runner {

// Each line comes without its newline.
void for_each_line(const char* path, const std::function<void(const char*)>& use);

// From a line such as "Rss: 8 kB", if it begins with `label`.
void read_size(const char* line, std::string_view label, std::size_t& bytes);

// The entries of a folder whose names are numbers.
std::vector<int> numbers_in(const char* folder);

}  // namespace benchrun::runner
