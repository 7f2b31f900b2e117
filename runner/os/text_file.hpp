#pragma once

#include "base/error.hpp"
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

// When the file was last written or replaced, in nanoseconds. No tool can set that back. 0 if there is none.
inline std::int64_t change_time(const std::string& path) {
  struct stat facts {};
  return stat(path.c_str(), &facts) == 0 ? facts.st_ctim.tv_sec * 1'000'000'000 + facts.st_ctim.tv_nsec : 0;
}

// In the time of files.
struct BuildPeriod {
  std::int64_t from = 0;
  std::int64_t until = 0;
};

// The builds of other revisions since that of one side. What they installed outside their own folders has
// taken the place of this side's.
struct LaterBuilds {
  std::vector<BuildPeriod> periods;

  // For each file that the side runs. Throws InputError.
  void refuse_if_they_wrote(const std::string& path) const {
    const std::int64_t time = change_time(path);
    for (const BuildPeriod& period : periods) {
      if (time <= period.from || time > period.until) continue;
      throw InputError("one revision would run " + path +
                       ", which the build of another has written since\nLet the build write only into the "
                       "project's folder or $BENCHRUN_BUILD_DIR.");
    }
  }
};

}  // namespace benchrun::runner
