#pragma once

#include "formats/table/parts.hpp"
#include "model/events.hpp"
#include "options/requests.hpp"

namespace benchrun::runner {

// Whether a descriptor is a terminal that should get colour.
bool wants_colour(int descriptor);

// In a job of GitHub Actions, breaks up what its runner would obey as a command.
std::string for_job_log(std::string text);

class Log;

// Writes what the engines report into the log.
std::unique_ptr<Events> events_into(Log& log);

// Plain lines on standard error or in the file of -o, and under them, on a terminal, a progress bar.
class Log {
 public:
  enum class Tone { plain, faint, bad };

  // Opening the file of -o empties it, so make this only once the input has been checked.
  explicit Log(const OutputChoices& output, bool may_draw_bar = true);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  Events& events() { return *events_; }
  bool is_extra() const { return verbosity_ == Verbosity::extra; }

  // Control characters are made visible.
  void line(std::string_view text, Tone tone = Tone::plain);
  // Shown even when the log is silent or in a file.
  void alert(std::string_view text);
  // Unchanged, on standard error: what a plugin printed, and the lines above.
  void relay(std::string_view text);

  void show_progress(double fraction, double seconds_left, std::string_view activity);
  void hide_progress();

  bool has_file() const { return file_ != nullptr; }
  // Into the file of -o. Throws InputError if any of the log could not be written.
  void write_table(std::string_view table);

 private:
  Verbosity verbosity_;
  std::string path_;
  std::FILE* file_ = nullptr;
  bool colour_;
  bool has_bar_;
  std::string bar_;
  bool bar_drawn_ = false;
  bool mid_line_ = false;  // a plugin's last output had no line end
  std::unique_ptr<Events> events_ = events_into(*this);
};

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

// A shell command that runs one fork again, with the same settings and seed.
std::string replay_command(const Run& run, const TrialChoices& trials, const ForkChoices& forks,
                           std::uint64_t fork_seed);

}  // namespace benchrun::runner
