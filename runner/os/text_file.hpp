#pragma once

#include "base/standard.hpp"

namespace benchrun::runner {

// What is wrong with a file, and where. read_text() adds its name.
class BadDocument : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Hands over a file piece by piece, and then an empty piece. A piece lasts until the next call.
using NextPiece = std::function<std::string_view()>;

// For every file that users write. Lets `parse` read one that is UTF-8, or UTF-16 with a byte-order mark. It
// sees UTF-8 with no mark, and is left to check it. Throws the InputError "cannot read 'path': cause".
void read_text(const std::string& path, std::size_t max_bytes,
               const std::function<void(const NextPiece&)>& parse);

// The whole of what read_text() gives.
std::string read_text_file(const std::string& path, std::size_t max_bytes);

// Empty if there is no such file.
std::string text_of_file(const fs::path& path);

// Leaves the file alone if it holds the text already, since build tools go by its time.
void update_file(const fs::path& path, const std::string& text);

// Everywhere here, the path "-" is standard output, and every failure is an InputError.

// Finds out early whether write_file() could work. Changes nothing and leaves nothing behind.
void check_writable(const std::string& path);

// True for standard output, devices and pipes: a second write would add to the first, not replace it.
bool is_stream(const std::string& path);

// Replaces a file at once or not at all, following symbolic links and keeping permissions.
// Streams are written in place.
void write_file(const std::string& path, const std::function<void(std::ostream&)>& write);

}  // namespace benchrun::runner
