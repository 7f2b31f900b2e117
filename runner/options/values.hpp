#pragma once

#include "base/time.hpp"
#include "model/result.hpp"

// Each of these reads one value as a user types it, or throws an InputError that says what was expected.
namespace benchrun::runner {

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);
bool parse_boolean(std::string_view text);
// "2" and "2%" both give 0.02.
double parse_percent(std::string_view text);
// "200ms", "1.5 s", "10µs", "2hr"; seconds where there is no unit.
TimeSpan parse_time(std::string_view text);
TimeUnit parse_time_unit(std::string_view text);
std::vector<Mode> parse_modes(std::string_view text, std::vector<Mode> modes = {});  // adds to `modes`
std::vector<int> parse_thread_counts(std::string_view text);
std::vector<int> parse_thread_groups(std::string_view text);
// "0,2-3"
std::vector<int> parse_cpus(std::string_view text);
Shard parse_shard(std::string_view text);
// "NAME=VALUE", split at the first equals sign.
std::pair<std::string, std::string> parse_assignment(std::string_view text);
// "a,b\,c" gives "a" and "b,c". Trailing empty values vanish, as in JMH, unless nothing else is left.
std::vector<std::string> parse_param_values(std::string_view text);
// "n=1..8" or "n=0..1:0.25" gives the name and its values.
std::pair<std::string, std::vector<std::string>> parse_param_range(std::string_view text);
// The words of a command, with a shell's quotes and backslashes but none of its expansions.
std::vector<std::string> parse_command(std::string_view text);
std::vector<std::string> parse_shell(std::string_view text);  // no words for "none"
std::string parse_path(std::string_view text);

// The position of `text` among `words`, in any letter case.
std::size_t parse_word(std::string_view text, std::initializer_list<std::string_view> words);

}  // namespace benchrun::runner
