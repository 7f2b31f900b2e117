#pragma once

#include <functional>
#include <iosfwd>
#include <string>

// Everywhere here, the path "-" is standard output, and every failure is an InputError.
namespace benchrun::runner {

// Finds out early whether write_file() could work. Changes nothing and leaves nothing behind.
void check_writable(const std::string& path);

// True for standard output, devices and pipes: a second write would add to the first, not replace it.
bool is_stream(const std::string& path);

// Replaces a file at once or not at all, following symbolic links and keeping permissions.
// Streams are written in place.
void write_file(const std::string& path, const std::function<void(std::ostream&)>& write);

}  // namespace benchrun::runner
