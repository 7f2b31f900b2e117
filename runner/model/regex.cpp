#include "model/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/error.hpp"

namespace benchrun::runner {
namespace {

[[noreturn]] void throw_regex_error(const std::string& expression, int error) {
  PCRE2_UCHAR cause[256];
  pcre2_get_error_message(error, cause, sizeof cause);
  throw InputError(fmt::format("the expression '{}': {}", expression, reinterpret_cast<const char*>(cause)));
}

}  // namespace

Regex::Regex(const std::string& expression) : expression_(expression) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(expression.data()), expression.size(),
                                   PCRE2_MULTILINE, &error, &offset, nullptr);
  if (code == nullptr) throw_regex_error(expression, error);
  code_ = std::shared_ptr<pcre2_code>(code, pcre2_code_free);
}

std::vector<Regex::Match> Regex::all_in(std::string_view text, std::size_t most) const {
  const auto* code = static_cast<const pcre2_code*>(code_.get());
  const std::shared_ptr<pcre2_match_data> data(pcre2_match_data_create_from_pattern(code, nullptr),
                                               pcre2_match_data_free);
  const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(data.get());
  std::vector<Match> matches;
  for (std::size_t from = 0; from < text.size() && matches.size() < most;
       from = std::max(ends[1], from + 1)) {
    const int groups = pcre2_match(code, reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), from,
                                   PCRE2_NOTEMPTY, data.get(), nullptr);
    if (groups == PCRE2_ERROR_NOMATCH) break;
    if (groups < 0) throw_regex_error(expression_, groups);
    Match& match = matches.emplace_back(pcre2_get_ovector_count(data.get()));
    for (std::size_t i = 0; std::cmp_less(i, groups); ++i) {
      if (ends[2 * i] != PCRE2_UNSET) match[i] = text.substr(ends[2 * i], ends[2 * i + 1] - ends[2 * i]);
    }
  }
  return matches;
}

Regex::Match Regex::first_in(std::string_view text) const {
  const std::vector<Match> matches = all_in(text, 1);
  return matches.empty() ? Match() : matches.front();
}

std::string Regex::replaced_in(std::string_view text, std::string_view replacement) const {
  std::string result;
  const char* rest = text.data();
  for (const Match& match : all_in(text))
    result.append(std::exchange(rest, match[0].end()), match[0].data()).append(replacement);
  return result.append(rest, text.end());
}

std::size_t Regex::group_named(const char* name) const {
  return std::max(0, pcre2_substring_number_from_name(static_cast<const pcre2_code*>(code_.get()),
                                                      reinterpret_cast<PCRE2_SPTR>(name)));
}

}  // namespace benchrun::runner
