#include "model/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/error.hpp"
#include "model/bounds.hpp"

namespace benchrun::runner {
namespace {

template <class Object>
auto owned(Object* object, void (*release)(Object*)) {
  if (object == nullptr) throw std::bad_alloc();
  return std::unique_ptr<Object, void (*)(Object*)>(object, release);
}

// Removes a character or an escape. In ECMAScript, a letter that has no meaning as an escape is itself.
std::string take_item(std::string_view& rest) {
  std::string item(rest.substr(0, rest.starts_with('\\') ? 2 : 1));
  rest.remove_prefix(item.size());
  if (item == "\\v") return "\\x0b";
  const bool letter = item.size() == 2 && std::isalpha(static_cast<unsigned char>(item[1])) != 0;
  if (!letter || std::string_view("bBcdDfnrsStuwWx").find(item[1]) != std::string_view::npos) return item;
  return item.substr(1);
}

// Removes what follows a "[". PCRE2 would take "[:a:]" or "[..]" for a misplaced POSIX class.
std::string take_class(std::string_view& rest) {
  std::string spelt = rest.find_first_of(":.=") == 0 ? "[\\" : "[";
  for (std::string item; !rest.empty() && item != "]"; spelt += item) {
    const std::size_t name_end = rest.starts_with("[:") ? rest.find(":]") : std::string_view::npos;
    if (name_end == std::string_view::npos) {
      item = take_item(rest);
    } else {
      // "[:w:]" is "\w", and likewise for "d" and "s".
      item = name_end == 3 ? std::string{'\\', rest[2]} : rest.substr(0, name_end + 2);
      rest.remove_prefix(name_end + 2);
    }
  }
  return spelt == "[]" ? "[^\\s\\S]" : spelt;  // PCRE2 fails on "[]*"
}

// Rewrites the forms that mean something else to PCRE2. So "c++" repeats "c+", and is not possessive.
std::string in_pcre2_spelling(std::string_view rest) {
  std::string spelt;
  std::vector<std::size_t> open_groups;
  std::size_t operand = 0;  // where the thing starts that a quantifier would repeat
  for (bool repeated = false; !rest.empty();) {
    const std::string item = take_item(rest);
    const bool repeats = item.find_first_of("*+?{") == 0;
    if (repeats && repeated) spelt.insert(operand, "(?:") += ')';
    if (!repeats) operand = spelt.size();
    if (item == "(") open_groups.push_back(operand);
    if (item == ")" && !open_groups.empty()) {
      operand = open_groups.back();
      open_groups.pop_back();
    }
    spelt += item == "[" ? take_class(rest) : item;
    // What belongs to this item: the rest of "{2,3}", "\x41" or "\u0041", and the mark of a lazy quantifier.
    std::size_t tail = item == "{" ? rest.find('}') + 1 : item == "\\x" ? 2 : item == "\\u" ? 4 : 0;
    if (repeats && rest.substr(tail).starts_with('?')) ++tail;
    spelt += rest.substr(0, tail);
    rest.remove_prefix(std::min(tail, rest.size()));
    repeated = repeats;
  }
  return spelt;
}

// PCRE2's own limit starts anew at each position of each name, so it bounds no time.
struct TimeLimit {
  std::clock_t start = std::clock();
  unsigned steps = 0;

  bool exceeded() { return ++steps % 1024 == 0 && std::clock() - start > CLOCKS_PER_SEC / 2; }
};

auto compile(const std::string& pattern) {
  const auto context = owned(pcre2_compile_context_create(nullptr), pcre2_compile_context_free);
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);
  pcre2_set_parens_nest_limit(context.get(), bounds::name_bytes / 2);
  const std::string spelt = in_pcre2_spelling(pattern);
  constexpr std::uint32_t ecmascript = PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_DOLLAR_ENDONLY;
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(spelt.data()), spelt.size(),
                                   ecmascript | PCRE2_AUTO_CALLOUT, &error, &offset, context.get());
  if (code != nullptr) return owned(code, pcre2_code_free);
  PCRE2_UCHAR cause[256];
  pcre2_get_error_message(error, cause, sizeof cause);
  throw InputError("'" + pattern + "' is neither a benchmark's name nor a regular expression: " +
                   reinterpret_cast<const char*>(cause));
}

}  // namespace

std::vector<bool> match_names(const std::string& pattern, const std::vector<std::string_view>& names) {
  std::vector<bool> selected(names.size());
  if (std::find(names.begin(), names.end(), pattern) != names.end()) {
    for (std::size_t i = 0; i < names.size(); ++i) selected[i] = names[i] == pattern;
    return selected;
  }
  if (pattern.size() > bounds::name_bytes) throw InputError("a pattern is longer than 4 KiB");

  TimeLimit limit;
  const auto code = compile(pattern);
  const auto match = owned(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const auto context = owned(pcre2_match_context_create(nullptr), pcre2_match_context_free);
  pcre2_set_heap_limit(context.get(), 64 << 10);  // KiB
  const auto at_each_step = [](pcre2_callout_block*, void* time) {
    return static_cast<TimeLimit*>(time)->exceeded() ? PCRE2_ERROR_CALLOUT : 0;
  };
  pcre2_set_callout(context.get(), at_each_step, &limit);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const int outcome = pcre2_match(code.get(), reinterpret_cast<PCRE2_SPTR>(names[i].data()),
                                    names[i].size(), 0, 0, match.get(), context.get());
    if ((outcome < 0 && outcome != PCRE2_ERROR_NOMATCH) || limit.exceeded()) {
      throw InputError("the pattern '" + pattern +
                       "' takes too long to match; avoid a repetition inside another, as in (.*)*");
    }
    selected[i] = outcome >= 0;
  }
  return selected;
}

}  // namespace benchrun::runner
