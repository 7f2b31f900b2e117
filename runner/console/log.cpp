#include "console/console.hpp"

#include <sys/ioctl.h>

#include "model/pattern.hpp"
#include "os/processes.hpp"

namespace benchrun::runner {
namespace {

bool is_capable_terminal(int descriptor) { return isatty(descriptor) != 0 && variable("TERM") != "dumb"; }

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

bool wants_colour(int descriptor) { return is_capable_terminal(descriptor) && variable("NO_COLOR").empty(); }

Log::Log(const OutputChoices& output, bool may_draw_bar)
    : verbosity_(output.verbosity),
      path_(output.log_file.value_or("")),
      colour_(wants_colour(STDERR_FILENO)),
      has_bar_(is_capable_terminal(STDERR_FILENO) && verbosity_ != Verbosity::silent && may_draw_bar) {
  if (path_.empty()) return;
  file_ =
      path_ == "-" ? fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w") : std::fopen(path_.c_str(), "we");
  if (file_ == nullptr) throw InputError(fmt::format("cannot write '{}': {}", path_, std::strerror(errno)));
}

Log::~Log() {
  hide_progress();
  if (file_ != nullptr) std::fclose(file_);
}

std::string for_job_log(std::string text) {
  if (variable("GITHUB_ACTIONS") != "true") return text;
  return Regex(R"(##\K\[)").replaced_in(Regex(R"(^\s*:\K:)").replaced_in(text, " :"), " [");
}

void Log::line(std::string_view text, Tone tone) {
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

void Log::alert(std::string_view text) {
  if (file_ != nullptr) line(text);
  relay(fmt::format("{}benchrun: {}\n", mid_line_ ? "\n" : "", for_job_log(printable(text))));
}

void Log::relay(std::string_view text) {
  if (std::exchange(bar_drawn_, false)) std::fputs("\r\x1b[K", stderr);
  std::fwrite(text.data(), 1, text.size(), stderr);
  if (!text.empty()) mid_line_ = text.back() != '\n';
  if (bar_.empty() || mid_line_) return;
  std::fputs(bar_.c_str(), stderr);
  bar_drawn_ = true;
}

void Log::show_progress(double fraction, double seconds_left, std::string_view activity) {
  if (!has_bar_) return;
  constexpr std::size_t cells = 20;
  fraction = std::clamp(fraction, 0.0, 1.0);
  const std::string filled(static_cast<std::size_t>(fraction * cells), '#');
  bar_ = fmt::format("[{:<{}}] {:3.0f}%  {} left  {}", filled, cells, std::floor(fraction * 100),
                     duration_text(std::max(0.0, seconds_left)), printable(activity));
  // A bar that wraps cannot be erased. No character is wider than it has bytes.
  std::size_t length = std::min(bar_.size(), terminal_width() - 1);
  while (length < bar_.size() && (bar_[length] & 0xC0) == 0x80) --length;
  bar_.resize(length);
  relay("");
}

void Log::hide_progress() {
  bar_.clear();
  relay(mid_line_ ? "\n" : "");
}

void Log::write_table(std::string_view table) {
  std::fwrite(table.data(), 1, table.size(), file_);
  if (std::fflush(file_) != 0 || std::ferror(file_) != 0) {
    throw InputError(fmt::format("cannot write '{}': {}", path_, std::strerror(errno)));
  }
}

}  // namespace benchrun::runner
