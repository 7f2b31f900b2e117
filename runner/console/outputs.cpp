#include "console/console.hpp"

#include "model/pattern.hpp"

namespace benchrun::runner {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto shortest_save_interval = std::chrono::seconds(5);
// Saving takes a fixed share of the time at most, however large the results grow.
constexpr int work_per_save = 50;

std::string format_names(bool for_comparison) {
  std::vector<std::string_view> names;
  for (const Format& format : all_formats()) {
    if (!for_comparison || format.write_comparison != nullptr) names.push_back(format.name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

void write_document(std::ostream& out, const ResultDocument& document, const Format& format, Style style) {
  if (const auto* results = std::get_if<RunDocument>(&document))
    return format.write_results(out, *results, style);
  format.write_comparison(out, std::get<ComparisonDocument>(document), style);
}

}  // namespace

void require_unused(const std::string& path, const std::vector<std::string>& taken) {
  std::error_code error;
  const auto real = [&error](const std::string& file) {
    return fs::weakly_canonical(fs::absolute(file, error), error);
  };
  const auto is_it = [&](const std::string& other) {
    return path == other || (real(path) == real(other) && !error);
  };
  if (path != "/dev/null" && std::any_of(taken.begin(), taken.end(), is_it))
    throw InputError(fmt::format("'{}' cannot be written: it is already an input or another output", path));
}

std::string for_job_log(std::string text) {
  if (variable("GITHUB_ACTIONS") != "true") return text;
  return Regex(R"(##\K\[)").replaced_in(Regex(R"(^\s*:\K:)").replaced_in(text, " :"), " [");
}

void print(std::string_view text) {
  write_file("-", [text](std::ostream& out) { out << text; });
}

std::string list_formats() {
  std::string text;
  for (const Format& format : all_formats()) {
    text += fmt::format("{:<10}.{:<15}{}\n", format.name, format.extensions.front(), format.description);
  }
  return text;
}

Outputs::Outputs(const OutputChoices& output, DocumentKind kind, const InputFiles& inputs)
    : style_{.keeps_time_unit = output.keeps_time_unit}, next_save_(Clock::now() + shortest_save_interval) {
  const bool for_comparison = kind == DocumentKind::comparison;
  const Format* chosen = output.result_format ? format_named(*output.result_format) : nullptr;
  if (output.result_format && chosen == nullptr) {
    throw InputError(fmt::format("-rf (--result-format): expected one of {}, not '{}'",
                                 format_names(for_comparison), *output.result_format));
  }
  std::vector<std::string> paths = output.result_files;
  if (chosen != nullptr && paths.empty())
    paths.push_back(fmt::format("benchrun-result.{}", chosen->extensions.front()));

  std::vector<std::string> taken = inputs.kept;
  if (inputs.limits_file) taken.push_back(*inputs.limits_file);
  const auto claim = [&taken](const std::string& path) {
    require_unused(path, taken);
    check_writable(path);
    taken.push_back(path);
  };
  for (const std::string& path : paths) {
    const Format* format = chosen != nullptr && paths.size() == 1 ? chosen : format_for_path(path);
    if (format == nullptr)
      format = chosen != nullptr ? chosen : is_stream(path) ? format_named("json") : nullptr;
    if (format == nullptr) {
      throw InputError(fmt::format("the extension of '{}' names no format; add -rf with one of {}", path,
                                   format_names(for_comparison)));
    }
    if (for_comparison && format->write_comparison == nullptr) {
      throw InputError(fmt::format("a comparison cannot be written as {}; use one of {}", format->name,
                                   format_names(true)));
    }
    claim(path);
    destinations_.push_back({format, path});
  }
  taken.insert(taken.end(), inputs.convertible.begin(), inputs.convertible.end());
  if (output.log_file) claim(*output.log_file);
}

void Outputs::save(const std::function<ResultDocument()>& so_far, Log& log, bool urgent) {
  const auto start = Clock::now();
  if (destinations_.empty() || (!urgent && start < next_save_)) return;
  const ResultDocument document = so_far();
  for (Destination& destination : destinations_) {
    try {
      if (is_stream(destination.path) || !has_rows(document)) continue;
      write_file(destination.path,
                 [&](std::ostream& out) { write_document(out, document, *destination.format, style_); });
      destination.failing = false;
    } catch (const InputError& error) {
      if (!std::exchange(destination.failing, true))
        log.alert(fmt::format("{}; the run goes on, and will try again", error.what()));
    }
  }
  const auto end = Clock::now();
  next_save_ = end + std::max<Clock::duration>(shortest_save_interval, (end - start) * work_per_save);
}

void Outputs::finish(const ResultDocument& document, Log& log) const {
  log.hide_progress();
  std::vector<std::string> errors;
  const auto attempt = [&errors](const auto& write) {
    try {
      write();
    } catch (const InputError& error) {
      errors.emplace_back(error.what());
    }
  };
  bool standard_output_taken = false;
  for (const Destination& destination : destinations_) {
    standard_output_taken |= destination.path == "-" || destination.path == "/dev/stdout";
    attempt([&] {
      write_file(destination.path,
                 [&](std::ostream& out) { write_document(out, document, *destination.format, style_); });
      if (!is_stream(destination.path)) log.line("Results are in " + destination.path);
    });
  }

  const auto table = [&](bool colour, bool readable) {
    std::ostringstream text;
    // Otherwise a stream that runs out of memory just ends early.
    text.exceptions(std::ios::badbit);
    write_document(text, document, *format_named("text"), {colour, readable, style_.keeps_time_unit});
    return text.str();
  };
  attempt([&] {
    if (log.has_file()) return log.write_table(table(false, false));
    if (standard_output_taken) return;
    log.line("");
    print(for_job_log(table(wants_colour(STDOUT_FILENO), isatty(STDOUT_FILENO) != 0)));
  });
  if (!errors.empty()) throw InputError(fmt::format("{}", fmt::join(errors, "; ")));
}

}  // namespace benchrun::runner
