#pragma once

#include <set>

#include "base/text.hpp"
#include "profilers/profiler.hpp"

namespace benchrun::runner {

// A report made of the distinct lines that the forks sent: why a metric is missing or estimated.
class Notes final : public RunProfile {
 public:
  Notes(std::string profiler, std::string_view known) : profiler_(std::move(profiler)) { add_fork(known); }

  void add_fork(std::string_view lines) override {
    for (const std::string& line : split(lines, '\n')) {
      if (!line.empty()) lines_.insert(line);
    }
  }

  void finish(Result& result) override {
    std::string report;
    for (const std::string& line : lines_) report += line + "\n";
    if (!report.empty()) result.profiles.emplace_back(profiler_, report);
  }

 private:
  std::string profiler_;
  std::set<std::string> lines_;
};

}  // namespace benchrun::runner
