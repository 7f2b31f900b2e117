#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "model/result.hpp"

namespace benchrun::runner::fuzz {

// A parser, and what must hold for any input to it. libFuzzer and the seeded tests both drive these.
struct Target {
  std::string name;
  // True if the input was accepted, false if it was refused cleanly. Any exception is a fault.
  bool (*check)(std::string_view input);
  std::vector<std::string> seeds;  // valid inputs
  std::vector<std::string> words;  // worth putting into them
};

Target time_values();
Target parameters();
Target fork_messages();
Target result_files();
Target limits_files();
Target gbench_files();
Target commit_documents();
Target explanations();
Target patterns();
Target project_files();
Target cmake_replies();
Target target_files();
Target layout_files();
Target fingerprints();
Target instructions();
Target callgrind_output();
Target commands();
Target hyperfine_files();
Target printed_figures();
Target trailers();

std::vector<Target> all_targets();

// Throws std::logic_error, which no parser may throw, if the promise is broken.
void require(bool holds, std::string_view promise);

// What `read` gives, or nothing if it refuses with a message that holds `cause`.
template <class Read>
auto unless_refused(std::string_view cause, const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const InputError& error) {
    const std::string message = error.what();
    require(message.find(cause) != std::string::npos, "a refusal names its cause: " + message);
    return std::nullopt;
  }
}

// The path of a file in memory, which holds these bytes until the next call.
std::string file_holding(std::string_view bytes);

// A folder of this process's own, which goes when it ends.
const std::filesystem::path& scratch_folder();
void save(const std::filesystem::path& path, std::string_view bytes);

// Any file that report, compare and limits take, and values worth putting into one.
bool check_result_file(std::string_view bytes);
std::vector<std::string> json_words(const std::vector<std::string>& more = {});

// Valid UTF-8 as PowerShell saves it: UTF-16 with a byte-order mark and CRLF.
std::string as_windows_text(std::string_view text);

void require_limits_read_back(const std::vector<Limit>& limits);

}  // namespace benchrun::runner::fuzz
