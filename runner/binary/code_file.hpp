#pragma once

#include "base/standard.hpp"

namespace benchrun::runner {

struct CodeSymbol {
  std::string_view name;  // as the linker has it
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  int index = 0;  // in the file's table
};

// One of the functions that are active at an address, and how far it has got.
struct SourceFrame {
  std::string function;  // a symbol or a plain name; empty for the one that the others were inlined into
  std::string declared_in;
  int first_line = 0;  // there
  std::string file;
  int line = 0;  // 0 where the compiler names none
};

// The symbols and debug information of an executable or library. One that cannot be read has none.
class CodeFile {
 public:
  explicit CodeFile(const std::string& path);
  ~CodeFile();

  bool is_stripped() const;
  std::optional<CodeSymbol> symbol_at(std::uint64_t address) const;
  std::optional<CodeSymbol> symbol_numbered(int index) const;
  // The function that is called by name by the instruction that ends just before this address.
  std::optional<CodeSymbol> callee_before(std::uint64_t return_address) const;

  // The source that the compiler was given. Empty without debug information.
  std::string unit_at(std::uint64_t address);
  // The outermost first. Empty without debug information.
  std::vector<SourceFrame> source_at(std::uint64_t address);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Whether a library or program comes with the system, the compiler or benchrun, rather than from the user.
inline bool belongs_to_system(std::string_view path) {
  const auto tops = {"/bin/",      "/sbin/",    "/lib/",       "/lib64/",       "/usr/bin/",
                     "/usr/sbin/", "/usr/lib/", "/usr/lib64/", "/usr/libexec/", "/nix/store/"};
  const auto parts = {"/libstdc++.so", "/libgcc_s.so", "/libc++.so", "/libc++abi.so", "/libexec/benchrun/"};
  return std::ranges::any_of(tops, [path](const char* top) { return path.starts_with(top); }) ||
         std::ranges::any_of(parts, [path](const char* part) { return path.find(part) != path.npos; });
}

// Whether a function, by its plain name and its source, comes from benchrun's headers, or from the system's.
bool is_harness_code(std::string_view name, std::string_view file);
bool is_system_code(std::string_view name, std::string_view file);

// From a symbol to the names that people are shown, each simpler than the last.

// Stands for the timed loop, and for whatever was inlined into it if there is no debug information.
inline constexpr std::string_view benchmark_name = "[benchmark]";

// Whether it belongs to the loop that benchrun's headers compile into a benchmark.
bool is_harness_symbol(std::string_view symbol);

// Demangled, without a version or the suffix of a part or copy that the compiler made.
std::string function_name(std::string_view symbol);

// The same, but `benchmark_name` for the timed loop.
std::string readable_name(std::string_view symbol);

// "std::vector<>::push_back(int&&)"
std::string without_template_arguments(const std::string& name);

// To fit a line of a report: template arguments go first, and then the end.
std::string shortened(const std::string& name);

// One name in two builds, whatever the compiler has made of the function: "json::Parser::next" for
// "bool json::(anonymous namespace)::Parser<char>::next(int) const".
std::string plain_name(std::string_view demangled);

// "memcpy" for "__memmove_avx_unaligned_erms".
std::string public_name(std::string_view system_function);

}  // namespace benchrun::runner
