#include "plan/command_plan.hpp"

namespace benchrun::runner {
namespace {

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// If a parameter's {name} starts at `at`, moves to its last character and returns the parameter.
const NamedValues::value_type* take_param(std::string_view text, std::size_t& at, const NamedValues& values) {
  for (const auto& param : values) {
    if (text[at] != '{' || !text.substr(at + 1).starts_with(param.first + '}')) continue;
    at += param.first.size() + 1;
    return &param;
  }
  return nullptr;
}

class WordSplitter {
 public:
  WordSplitter(std::string_view text, const NamedValues& values) : text_(trimmed(text)), values_(values) {}

  std::vector<std::string> words() && {
    for (; at_ < text_.size(); ++at_) {
      const char c = text_[at_];
      const bool is_escape =
          c == '\\' && (quote_ == '"' ? is_one_of(next(), "\"\\$`\n") : quote_ == 0 && next() != '\0');
      if (const auto* param = take_param(text_, at_, values_)) {
        if (!param->second.empty()) word() += param->second;
      } else if (is_escape) {
        if (text_[++at_] != '\n') word() += text_[at_];
      } else if (quote_ == 0 ? is_one_of(c, "'\"") : c == quote_) {
        word();
        quote_ = quote_ == 0 ? c : '\0';
      } else if (quote_ == 0 && is_one_of(c, " \t")) {
        in_word_ = false;
      } else {
        if (quote_ != '\'') refuse_expansion(c);
        if (quote_ == 0) refuse_syntax(c);
        word() += c;
        if (quote_ == 0 && c == '[') opened_bracket_ = words_.size();
      }
    }
    if (quote_ != 0) throw InputError(fmt::format("the command `{}` lacks a closing {}", text_, quote_));
    if (words_.empty() || words_.front().empty()) throw InputError("a command is empty");
    static const std::set<std::string_view> only_in_shells{
        "!",   ".",  "case", "cd",     "eval",   "exec",  "exit",  "export",
        "for", "if", "set",  "source", "ulimit", "until", "while", "{"};
    if (only_in_shells.contains(words_.front())) refuse(words_.front());
    return std::move(words_);
  }

 private:
  char next() const { return at_ + 1 < text_.size() ? text_[at_ + 1] : '\0'; }

  std::string& word() {
    if (!in_word_) words_.emplace_back();
    in_word_ = true;
    return words_.back();
  }

  [[noreturn]] void refuse(std::string_view what,
                           const char* remedy = "put it in single quotes if it is plain text") const {
    throw InputError(
        fmt::format("the command `{}` needs a shell for its {}; add --shell sh, or {}", text_, what, remedy));
  }

  void refuse_expansion(char c) const {
    if (c == '`' || (c == '$' && (is_name_character(next()) || is_one_of(next(), "{(@*#?$!-"))))
      refuse(std::string(1, c));
  }

  // "{a,b}" and "{1..3}", which some shells expand.
  bool starts_brace_list() const {
    const std::string_view inside = text_.substr(at_, text_.find_first_of("} \t'\"", at_) - at_);
    return text_.substr(at_ + inside.size()).starts_with('}') &&
           (inside.find(',') != std::string_view::npos || inside.find("..") != std::string_view::npos);
  }

  void refuse_syntax(char c) const {
    if (c == '\n') refuse("second line", "join the lines");
    if (c == '<') refuse("<", "use --input FILE");
    if (c == '>') refuse(">", "use --command-output FILE");
    if (is_one_of(c, "|&;()*?") || (!in_word_ && is_one_of(c, "~#")) ||
        (c == ']' && in_word_ && opened_bracket_ == words_.size()) ||
        (c == '$' && is_one_of(next(), "'\"")) || (c == '{' && starts_brace_list()))
      refuse(std::string(1, c));
    const std::string_view before = text_.substr(0, at_);
    if (c == '=' && at_ > 0 && std::all_of(before.begin(), before.end(), is_name_character))
      refuse(fmt::format("{}=", before), "use --env NAME=VALUE");
  }

  std::string_view text_;
  const NamedValues& values_;
  std::size_t at_ = 0;
  char quote_ = 0;
  bool in_word_ = false;
  std::size_t opened_bracket_ = 0;  // in the word of this number, from 1
  std::vector<std::string> words_;
};

bool is_plain_character(char c) { return is_name_character(c) || is_one_of(c, "./:+-@"); }

}  // namespace

bool mentions_param(std::string_view text, const std::string& name) {
  const std::string place = "{" + name + "}";
  std::size_t at = text.find(place);
  // ${name} is the shell's own variable.
  while (at != std::string_view::npos && text.substr(0, at).ends_with('$')) at = text.find(place, at + 1);
  return at != std::string_view::npos;
}

std::string with_values(std::string_view text, const NamedValues& values) {
  std::string filled;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto* param = take_param(text, at, values);
    filled += param != nullptr ? std::string_view(param->second) : text.substr(at, 1);
  }
  return filled;
}

std::vector<std::string> words_of_command(std::string_view text, const NamedValues& values) {
  return WordSplitter(text, values).words();
}

std::string script_of_command(std::string_view text, const NamedValues& values, NamedValues& variables) {
  std::string script;
  std::string open = " ";  // the quotes and brackets around this place, innermost last
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const char within = open.back();
    if (const auto* param = take_param(text, at, values)) {
      if (std::ranges::all_of(param->second, is_plain_character)) {
        script += param->second;
        continue;
      }
      const std::string name = fmt::format("BENCHRUN_VALUE_{}", param - values.data());
      variables.emplace_back(name, param->second);
      script += within == '\''  ? "'\"$" + name + "\"'"
                : within == '"' ? "$" + name + "\"\""
                                : "\"$" + name + "\"";
      continue;
    }
    script += c;
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (open.size() > 1 && c == (within == '(' ? ')' : within)) {
      open.pop_back();
    } else if (within == '\'') {
      continue;
    } else if ((c == '\\' && next != '\0') || (c == '$' && (next == '(' || next == '{'))) {
      // ${name} is the shell's own variable.
      script += text[++at];
      if (c == '$' && next == '(') open += '(';
    } else if (c == '`' || (within != '"' && is_one_of(c, "'\"("))) {
      open += c;
    }
  }
  return script;
}

}  // namespace benchrun::runner
