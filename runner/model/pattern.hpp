#pragma once

#include "base/standard.hpp"

namespace benchrun::runner {

// Marks the names that `pattern` selects: just the one that it equals, if there is one, and otherwise all in
// which it is found as a regular expression. Throws InputError for an expression that is malformed, or
// that takes more than half a second of CPU time.
std::vector<bool> match_names(const std::string& pattern, const std::vector<std::string_view>& names);

// A regular expression in PCRE2's own syntax, over bytes, for reading text. `^` and `$` hold at each line.
// All of it throws InputError: for an expression that is malformed, or that backtracks without end.
class Regex {
 public:
  explicit Regex(const std::string& expression);

  // Views of the text: the whole match, then each group. One that took no part is empty.
  using Match = std::vector<std::string_view>;

  std::vector<Match> all_in(std::string_view text, std::size_t most = SIZE_MAX) const;
  // Empty if there is none.
  Match first_in(std::string_view text) const;
  bool is_in(std::string_view text) const { return !first_in(text).empty(); }
  std::string replaced_in(std::string_view text, std::string_view replacement) const;
  // 0 if there is no such group.
  std::size_t group_named(const char* name) const;

 private:
  std::string expression_;
  std::shared_ptr<void> code_;
};

}  // namespace benchrun::runner
