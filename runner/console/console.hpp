#pragma once

#include <sys/ioctl.h>

#include "formats/table/parts.hpp"
#include "model/events.hpp"
#include "options/requests.hpp"
#include "os/processes.hpp"

namespace benchrun::runner {

inline bool is_capable_terminal(int descriptor) {
  return isatty(descriptor) != 0 && variable("TERM") != "dumb";
}

// Whether a descriptor is a terminal that should get colour.
inline bool wants_colour(int descriptor) {
  return is_capable_terminal(descriptor) && variable("NO_COLOR").empty();
}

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
  explicit Log(const OutputChoices& output, bool may_draw_bar = true)
      : verbosity_(output.verbosity),
        path_(output.log_file.value_or("")),
        colour_(wants_colour(STDERR_FILENO)),
        has_bar_(is_capable_terminal(STDERR_FILENO) && verbosity_ != Verbosity::silent && may_draw_bar) {
    if (path_.empty()) return;
    file_ = path_ == "-" ? fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w")
                         : std::fopen(path_.c_str(), "we");
    if (file_ == nullptr) throw InputError(fmt::format("cannot write '{}': {}", path_, std::strerror(errno)));
  }

  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;

  ~Log() {
    hide_progress();
    if (file_ != nullptr) std::fclose(file_);
  }

  Events& events() { return *events_; }
  bool is_extra() const { return verbosity_ == Verbosity::extra; }

  // Control characters are made visible.
  void line(std::string_view text, Tone tone = Tone::plain) {
    if (verbosity_ == Verbosity::silent) return;
    std::string shown = for_job_log(printable(text));
    if (file_ != nullptr) {
      std::fprintf(file_, "%s\n", shown.c_str());
      std::fflush(file_);
      return;
    }
    if (colour_ && tone != Tone::plain)
      shown = fmt::format("\x1b[{}m{}\x1b[0m", tone == Tone::bad ? 31 : 2, shown);
    relay(fmt::format("{}{}\n", mid_line_ ? "\n" : "", shown));
  }

  // Shown even when the log is silent or in a file.
  void alert(std::string_view text) {
    if (file_ != nullptr) line(text);
    relay(fmt::format("{}benchrun: {}\n", mid_line_ ? "\n" : "", for_job_log(printable(text))));
  }

  // Unchanged, on standard error: what a plugin printed, and the lines above.
  void relay(std::string_view text) {
    if (std::exchange(bar_drawn_, false)) std::fputs("\r\x1b[K", stderr);
    std::fwrite(text.data(), 1, text.size(), stderr);
    if (!text.empty()) mid_line_ = text.back() != '\n';
    if (bar_.empty() || mid_line_) return;
    std::fputs(bar_.c_str(), stderr);
    bar_drawn_ = true;
  }

  void show_progress(double fraction, double seconds_left, std::string_view activity) {
    if (!has_bar_) return;
    constexpr std::size_t cells = 20;
    fraction = std::clamp(fraction, 0.0, 1.0);
    const std::string filled(static_cast<std::size_t>(fraction * cells), '#');
    bar_ = fmt::format("[{:<{}}] {:3.0f}%  {} left  {}", filled, cells, std::floor(fraction * 100),
                       duration_text(std::max(0.0, seconds_left)), printable(activity));
    winsize size{};
    const std::size_t width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
    // A bar that wraps cannot be erased. No character is wider than it has bytes.
    std::size_t length = std::min(bar_.size(), width - 1);
    while (length < bar_.size() && (bar_[length] & 0xC0) == 0x80) --length;
    bar_.resize(length);
    relay("");
  }

  void hide_progress() {
    bar_.clear();
    relay(mid_line_ ? "\n" : "");
  }

  bool has_file() const { return file_ != nullptr; }

  // Into the file of -o. Throws InputError if any of the log could not be written.
  void write_table(std::string_view table) {
    std::fwrite(table.data(), 1, table.size(), file_);
    if (std::fflush(file_) != 0 || std::ferror(file_) != 0) {
      throw InputError(fmt::format("cannot write '{}': {}", path_, std::strerror(errno)));
    }
  }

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
