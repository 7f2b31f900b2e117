#pragma once

#include "console/log.hpp"
#include "formats/formats.hpp"
#include "model/comparison.hpp"

namespace benchrun::runner {

// To standard output. Throws InputError if that fails.
void print(std::string_view text);

// The text for -lrf.
std::string list_formats();

// Throws InputError if writing to `path` would replace one of these files.
void require_unused(const std::string& path, const std::vector<std::string>& taken);

enum class DocumentKind { run, comparison };

// The files that a command reads.
struct InputFiles {
  std::vector<std::string> kept;
  std::optional<std::string> limits_file;
  std::vector<std::string> convertible;  // result files, which results may replace but the log may not
};

// Where results go: the files of -rf and -rff, and the table.
class Outputs {
 public:
  // Throws InputError for a format that is unknown or has no such form, or a file that cannot be written.
  Outputs(const OutputChoices& output, DocumentKind kind, const InputFiles& inputs);

  // Replaces the files with the work so far, unless that was done too recently to be worth its cost. Leaves
  // streams alone. A failure is only logged: finish() tries again.
  void save(const std::function<ResultDocument()>& so_far, Log& log, bool urgent = false);

  // Writes every file and the table. If some cannot be written, the rest still are; it then throws
  // InputError.
  void finish(const ResultDocument& document, Log& log) const;

 private:
  struct Destination {
    const Format* format;
    std::string path;
    bool failing = false;
  };

  Style style_;
  std::vector<Destination> destinations_;
  std::chrono::steady_clock::time_point next_save_;
};

}  // namespace benchrun::runner
