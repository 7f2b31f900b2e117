#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "console/log.hpp"
#include "formats/formats.hpp"

namespace benchrun::runner {

// To standard output. Throws InputError if that fails.
void print(std::string_view text);

// The text for -lrf.
std::string list_formats();

// Where results go: the files of -rf and -rff, and the table.
class Outputs {
 public:
  // Writes results of one kind in a given format.
  using Content = std::function<void(std::ostream&, const Format&, Style)>;

  // Throws InputError for a format that is unknown or has no such form, or a file that cannot be written.
  Outputs(const Options& options, bool for_comparison);

  static Content of(std::span<const Result> results);
  static Content of(const ComparisonDocument& report);

  // Lets `save_so_far` write the files, unless that was done too recently to be worth its cost.
  void save_when_due(const std::function<void()>& save_so_far);
  // Replaces the files, but leaves streams alone. A failure is only logged: finish() tries again.
  void save(const Content& content, Log& log);
  // Writes every file and the table. If some cannot be written, the rest still are; it then throws
  // InputError.
  void finish(const Content& content, Log& log) const;

 private:
  struct Destination {
    const Format* format;
    std::string path;
    bool failing = false;
  };

  std::vector<Destination> destinations_;
  std::chrono::steady_clock::time_point next_save_;
};

}  // namespace benchrun::runner
