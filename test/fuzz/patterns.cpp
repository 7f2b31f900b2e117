// The input is a pattern, and also a name: as which it is matched, sorted and split into arguments.
#include "base/text.hpp"
#include "model/identity.hpp"
#include "model/pattern.hpp"
#include "target.hpp"

namespace benchrun::runner::fuzz {
namespace {

void require_order(const std::vector<std::string_view>& names) {
  for (const std::string_view a : names) {
    for (const std::string_view b : names) {
      require(naturally_before(a, b) + naturally_before(b, a) == (a != b ? 1 : 0),
              "of two names, one comes first");
      if (!naturally_before(a, b)) continue;
      for (const std::string_view c : names)
        require(!naturally_before(b, c) || naturally_before(a, c), "the order of names is transitive");
    }
  }
}

bool check_patterns(std::string_view bytes) {
  const std::string pattern(bytes);
  const std::size_t third = bytes.size() / 3;
  require_order({bytes, bytes.substr(0, third), bytes.substr(third, third), bytes.substr(2 * third)});
  require(name_parts(bytes).family.size() <= bytes.size(), "a family's name is part of the name");
  in_family_like({.name = pattern}, {.name = "BM_Copy/size:8/threads:2"});
  require(match_names(pattern, {"BM_Copy/8", bytes}) == std::vector{bytes == "BM_Copy/8", true},
          "a full name selects itself alone");

  const std::string longer = pattern + "x";
  return unless_refused(
             "",
             [&] {
               return match_names(pattern, {"Vector.sum", "Map<int>/8/n:-4", "\xff\n", "", longer});
             })
      .has_value();
}

}  // namespace

Target patterns() {
  return {"patterns",
          check_patterns,
          {"Vector\\.(sum|max)$", "^Map<.*>/[0-9]{1,3}/n:-4", "(?!a)[[:alpha:]\\d]+?\\x41\\u0041",
           "(a)\\1|[^]|c++", "BM_Copy/08/align:4/real_time/threads:2", "a/-8a/-10a/007"},
          {"(",   ")",   "[",   "]",    "[:",
           ":]",  "{",   "}",   "{2,}", "{65535}",
           "*",   "+",   "?",   "|",    "\\",
           "\\x", "\\u", "\\c", "(?",   "(*",
           "/",   ":",   "-",   "0",    "18446744073709551616",
           "\xff"}};
}

}  // namespace benchrun::runner::fuzz
