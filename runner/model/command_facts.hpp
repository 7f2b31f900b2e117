#pragma once

#include "model/result.hpp"

// How results tell of a whole command.
namespace benchrun::runner {

namespace command_metric {
inline constexpr const char* user = "user";
inline constexpr const char* system = "system";
inline constexpr const char* peak_memory = "peak.rss";
inline constexpr const char* shell = "shell";
}  // namespace command_metric

inline constexpr const char* whole_command = "whole command";

// The command stands where a plugin's path would.
inline PluginFacts facts_of_command(std::string text) {
  return {.path = std::move(text), .compiler = whole_command};
}

inline bool is_command(const PluginFacts& facts) { return facts.compiler == whole_command; }

}  // namespace benchrun::runner
