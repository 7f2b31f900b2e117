#include "explain/names.hpp"

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <cctype>
#include <filesystem>
#include <map>
#include <set>

namespace benchrun::runner::explain {
namespace {

bool is_in_word(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

// The length of what follows the word "operator": "()", "<<=", " new[]", " bool".
std::size_t operator_length(std::string_view rest) {
  if (rest.starts_with("()")) return 2;
  return std::min(rest.size(), rest.starts_with(' ') ? rest.find_first_of("(<")
                                                     : rest.find_first_not_of("<>=-+*/%^&|~![],"));
}

bool ends_with_operator(std::string_view text) {
  constexpr std::string_view word = "operator";
  return text.ends_with(word) &&
         (text.size() == word.size() || !is_in_word(text[text.size() - word.size() - 1]));
}

}  // namespace

std::string plain_name(std::string_view demangled) {
  if (demangled.starts_with('[')) return std::string(demangled);
  std::string text(demangled);
  for (const char* noise :
       {"(anonymous namespace)::", "[abi:cxx11]", "__cxx11::", "__1::", " const", " volatile"})
    boost::erase_all(text, noise);
  std::string name;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char character = text[i];
    if (depth == 0 && !is_in_word(character) && ends_with_operator(name)) {
      const std::size_t length = std::max<std::size_t>(1, operator_length(std::string_view(text).substr(i)));
      name += text.substr(i, length);
      i += length - 1;
    } else if (character == '<' || character == '(') {
      ++depth;
    } else if (character == ')' || (character == '>' && (i == 0 || text[i - 1] != '-'))) {
      depth = std::max(0, depth - 1);
    } else if (depth == 0 && character == '.') {
      break;  // the suffix of a copy that the compiler made
    } else if (depth == 0 && character == ' ') {
      if (i + 1 < text.size() && is_in_word(text[i + 1])) name.clear();  // that was the result's type
    } else if (depth == 0 && character != '&') {
      name += character;
    }
  }
  return name.empty() ? std::string(demangled) : name;
}

std::string public_name(std::string_view system_function) {
  std::string_view name = system_function;
  for (const std::string_view prefix : {"__GI_", "__libc_", "__"}) {
    while (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  for (const char* variant : {"_avx", "_evex", "_sse", "_ssse", "_erms", "_fma", "_generic", "_sve", "_simd",
                              "_l_internal", "_internal"})
    name = name.substr(0, name.find(variant));
  // The two are one piece of code.
  return name == "memmove" ? "memcpy" : std::string(name);
}

void complete_names(std::vector<Call>& calls) {
  const auto key_of = [](const Call& call) {
    const std::size_t scope_end = call.name.rfind("::");
    return std::pair(call.name.substr(scope_end == std::string::npos ? 0 : scope_end + 2),
                     std::filesystem::path(call.file).filename().string());
  };
  std::map<std::pair<std::string, std::string>, std::set<std::string>> full_names;
  for (const Call& call : calls) {
    if (!call.inlined || call.name.find("::") != std::string::npos)
      full_names[key_of(call)].insert(call.name);
  }
  for (Call& call : calls) {
    if (!call.inlined || call.name == "operator()" || call.name.find("::") != std::string::npos) continue;
    const auto found = full_names.find(key_of(call));
    if (found != full_names.end() && found->second.size() == 1) call.name = *found->second.begin();
  }
}

bool allocates(std::string_view name) {
  return name.starts_with("operator new") || name.starts_with("operator delete") || name == "malloc" ||
         name == "calloc" || name == "realloc" || name == "free" || name == "aligned_alloc" ||
         name == "posix_memalign" || name == "memalign" || name == "_int_free" || name == "_int_malloc";
}

bool copies(std::string_view name) { return name == "memcpy" || name == "mempcpy" || name == "wmemcpy"; }

}  // namespace benchrun::runner::explain
