#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "explain/profile.hpp"

// Gives a function one name on both sides, whatever the compiler has made of it.
namespace benchrun::runner::explain {

// "json::Parser::next" for "bool json::(anonymous namespace)::Parser<char>::next(int) const".
std::string plain_name(std::string_view demangled);

// "memcpy" for "__memmove_avx_unaligned_erms".
std::string public_name(std::string_view system_function);

// Debug information often has only the last part of an inlined function's name. This takes the rest from
// where the function was not inlined.
void complete_names(std::vector<Call>& calls);

bool allocates(std::string_view name);
bool copies(std::string_view name);

}  // namespace benchrun::runner::explain
