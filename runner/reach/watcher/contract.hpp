#pragma once

#include "base/standard.hpp"

// Between the host and `benchrun-watcher FOLDER NAME PROGRAM ARGUMENT...`, which runs a program under that
// name. It finds the breakpoints in the folder, and adds what it sees to the log there.
namespace benchrun::runner::watcher {

inline constexpr const char* log_name = "/log";

// A file's plan lists these by offset. Those of one trap all go when one is hit.
struct Breakpoint {
  std::uint64_t offset = 0;
  std::uint32_t trap = 0;
  char original = 0;
  bool starts_sampling = false;
};

inline std::string plan_name(const std::string& real_path) {
  return "/" + std::to_string(std::hash<std::string>()(real_path));
}

// An entry of the log is one of these, a path, a zero, a text and a zero.
enum class Seen : char {
  look = 'k',     // these have the file's stamp: it was looked for, or opened to be run
  read = 'r',     // its bytes or its entries matter
  link = 'l',     // where it leads does
  made = 'c',     // it was made or emptied
  code = 'm',     // it was mapped to be run
  planted = 'p',  // and got its breakpoints
  hit = 'h',      // the text is an offset
  caller = 'a',   // of that hit, if it was at the start of a function
  sample = 's',
  busy = 'b',     // watching has slowed it down much
  obstacle = 'x'  // the text says what cannot be watched
};

// Empty for what is missing. That of a regular file starts with 'f', and changes when the file does.
inline std::string stamp_of(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0) return {};
  if (!S_ISREG(facts.st_mode)) return S_ISDIR(facts.st_mode) ? "d" : S_ISCHR(facts.st_mode) ? "c" : "p";
  return "f" + std::to_string(facts.st_ino) + " " + std::to_string(facts.st_size) + " " +
         std::to_string(facts.st_ctim.tv_sec) + "." + std::to_string(facts.st_ctim.tv_nsec);
}

}  // namespace benchrun::runner::watcher
