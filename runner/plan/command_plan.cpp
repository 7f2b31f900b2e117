#include "plan/command_plan.hpp"

#include "model/bounds.hpp"
#include "plan/plan.hpp"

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

bool mentions_param(std::string_view text, const std::string& name) {
  const std::string place = "{" + name + "}";
  std::size_t at = text.find(place);
  // ${name} is the shell's own variable.
  while (at != std::string_view::npos && text.substr(0, at).ends_with('$')) at = text.find(place, at + 1);
  return at != std::string_view::npos;
}

// A command as it was typed, with all that belongs to it alone.
struct Typed {
  std::size_t source = 0;
  std::string text, name, prepare, conclude;
  Environment side;
  CommandTree tree;
};

std::string own_part(const char* option, const std::vector<std::string>& given, std::size_t index,
                     std::size_t count) {
  if (given.size() > 1 && given.size() != count) {
    throw InputError(fmt::format("{} is given {} times for {}; give it once, or once for each", option,
                                 given.size(), with_count(count, "command")));
  }
  return given.empty() ? "" : given[given.size() == 1 ? 0 : index];
}

std::vector<Typed> typed_commands(const std::vector<std::string>& texts, const CommandChoices& choices) {
  if (choices.names.size() > texts.size())
    throw InputError("--name is given more often than there are commands");
  std::vector<Typed> all(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::string text(trimmed(texts[i]));
    if (text.empty()) throw InputError("a command is empty");
    all[i] = {i, texts[i], i < choices.names.size() ? choices.names[i] : text,
              own_part("--prepare", choices.prepare, i, texts.size()),
              own_part("--conclude", choices.conclude, i, texts.size())};
  }
  return all;
}

std::string value_of(const NamedValues& variables, const std::string& name) {
  const char* value = std::getenv(name.c_str());
  for (const auto& variable : variables) value = variable.first == name ? variable.second.c_str() : value;
  return value != nullptr ? value : "";
}

void add_preload(NamedValues& variables, std::vector<std::string> libraries) {
  if (libraries.empty()) return;
  for (std::string& library : libraries) {
    const bool exists = access(library.c_str(), F_OK) == 0;
    if (exists) library = fs::absolute(library);
    if ((!exists && library.find('/') != std::string::npos) ||
        library.find_first_of(" :") != std::string::npos)
      throw InputError("cannot preload '" + library +
                       "': it is missing, or its path holds a space or a colon");
  }
  if (std::string others = value_of(variables, "LD_PRELOAD"); !others.empty())
    libraries.push_back(std::move(others));
  variables.emplace_back("LD_PRELOAD", fmt::to_string(fmt::join(libraries, ":")));
}

std::string absolute_path(const std::string& path) { return path.empty() ? "" : fs::absolute(path); }

class Planner {
 public:
  Planner(const CommandChoices& choices, const Selection& selection, const TrialChoices& trials)
      : choices_(choices), overrides_(selection.params), environment_(trials.settings.environment) {
    for (const auto& [name, values] : overrides_) names_.insert(name);
  }

  // Every combination of the parameters that one of these commands uses.
  std::vector<NamedValues> value_sets(const std::vector<Typed>& commands) {
    BenchmarkInfo uses;
    for (const std::string& name : names_) {
      if (std::ranges::none_of(commands, [&](const Typed& typed) { return mentions(typed, name); })) continue;
      uses.params.push_back({.name = name});
      used_.insert(name);
    }
    const std::vector<ParamInfo> params = effective_params(uses, overrides_);
    if ((planned_ += combination_count(params)) > bounds::runs)
      throw InputError("the commands and parameters make more than 100,000 rows");
    return combinations(params);
  }

  void refuse_unused_params() const {
    for (const std::string& name : names_) {
      if (!used_.contains(name))
        throw InputError("no command uses the parameter: write {" + name + "} where its value goes");
    }
  }

  PlannedCommand plan(const Typed& typed, const NamedValues& params) const {
    NamedValues values = params;
    Environment environment = environment_;
    environment.add(typed.side);
    if (!typed.tree.build_dir.empty()) values.emplace_back("build", typed.tree.build_dir);
    // A command that is its own name keeps its {name}, so that its rows make one family.
    const bool is_named = typed.source < choices_.names.size();
    PlannedCommand command{.id = {.name = is_named ? with_values(typed.name, params) : typed.name,
                                  .params = params,
                                  .mode = Mode::ss},
                           .source = typed.source,
                           .text = with_values(trimmed(typed.text), params),
                           .folder = environment.folder,
                           .tree = typed.tree,
                           .input = absolute_path(with_values(choices_.input, values)),
                           .output_file = absolute_path(with_values(choices_.output_file, values))};
    if (command.id.name.empty() || command.id.name.size() + 10 > bounds::name_bytes)
      throw InputError("a command's name must not be empty, nor longer than 4,086 bytes; give it a --name");

    // Commands take turns only if they share their setup, so it sees no variable that tells them apart.
    NamedValues shared;
    for (const auto& [name, value] : environment.variables)
      command.variables.emplace_back(name, with_values(value, values));
    for (const auto& [name, value] : (command.folder.empty() ? environment_ : environment).variables) {
      if (with_values(value, params) == value) shared.emplace_back(name, with_values(value, values));
    }
    const auto script = [&](const std::string& text, NamedValues variables) {
      std::string filled = script_of_command(text, values, variables);
      return text.empty() ? Script() : Script{std::move(filled), std::move(variables), command.folder};
    };
    command.setup = script(choices_.setup, shared);
    command.cleanup = script(choices_.cleanup, shared);
    command.prepare = script(typed.prepare, command.variables);
    command.conclude = script(typed.conclude, command.variables);

    add_preload(command.variables, environment.preload);
    command.words = choices_.shell.empty() ? words_of_command(typed.text, values) : choices_.shell;
    if (!choices_.shell.empty())
      command.words.insert(command.words.end(),
                           {"-c", script_of_command(typed.text, values, command.variables)});
    return command;
  }

  // Result files could not tell two rows of one name apart.
  void make_unique(RunId& id) {
    const std::string name = id.name;
    const auto key = [&id] { return valid_utf8(key_of(id)); };
    for (int& use = uses_[key()]; !keys_.insert(key()).second;)
      id.name = fmt::format("{} #{}", name, ++use + 1);
  }

 private:
  bool mentions(const Typed& typed, const std::string& name) const {
    std::vector<std::string_view> texts{typed.text,       typed.prepare,  typed.conclude,      choices_.setup,
                                        choices_.cleanup, choices_.input, choices_.output_file};
    for (const Environment* environment : {&environment_, &typed.side}) {
      for (const auto& variable : environment->variables) texts.emplace_back(variable.second);
    }
    return std::ranges::any_of(texts, [&name](std::string_view text) { return mentions_param(text, name); });
  }

  const CommandChoices& choices_;
  const ParamOverrides& overrides_;
  const Environment& environment_;
  std::set<std::string> names_, used_;  // of parameters
  std::size_t planned_ = 0;
  std::set<std::string> keys_;
  std::map<std::string, int> uses_;
};

bool is_program(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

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

std::vector<PlannedCommand> plan_commands(const ExecRequest& request) {
  Planner planner(request.commands, request.selection, request.trials);
  std::vector<PlannedCommand> commands;
  for (const Typed& typed : typed_commands(request.commands.texts, request.commands)) {
    for (const NamedValues& values : planner.value_sets({typed})) {
      PlannedCommand& command = commands.emplace_back(planner.plan(typed, values));
      command.position = commands.size() - 1;
      planner.make_unique(command.id);
    }
  }
  planner.refuse_unused_params();
  return commands;
}

std::vector<CommandPair> plan_command_pairs(const CompareRequest& request,
                                            const std::array<CommandTree, 2>& trees) {
  const CommandChoices& choices = request.commands;
  std::vector<std::vector<Typed>> matches;
  if (choices.base && choices.candidate) {
    std::vector<Typed>& sides =
        matches.emplace_back(typed_commands({*choices.base, *choices.candidate}, choices));
    // One name is the row's.
    if (choices.names.size() == 1) {
      sides[1].name = sides[0].name;
      sides[1].source = 0;
    }
  }
  for (const Typed& typed : typed_commands(choices.texts, choices.texts.empty() ? CommandChoices() : choices))
    matches.push_back({typed, typed});

  Planner planner(choices, request.selection, request.trials);
  std::vector<CommandPair> pairs;
  for (std::vector<Typed>& sides : matches) {
    sides[0].side = request.comparison.base.environment;
    sides[1].side = request.comparison.candidate.environment;
    for (const std::size_t side : {0, 1}) sides[side].tree = trees[side];
    for (const NamedValues& values : planner.value_sets(sides)) {
      auto& [base, candidate] =
          pairs.emplace_back(CommandPair{planner.plan(sides[0], values), planner.plan(sides[1], values)});
      const bool is_one_row = base.id == candidate.id;
      planner.make_unique(candidate.id);
      if (is_one_row) base.id = candidate.id;
    }
  }
  planner.refuse_unused_params();
  return pairs;
}

std::string program_of(const PlannedCommand& command) {
  const fs::path word = command.words.front();
  const fs::path folder = command.folder.empty() ? fs::current_path() : fs::path(command.folder);
  const std::string path = value_of(command.variables, "PATH");
  std::vector<fs::path> places = each_of(split(path.empty() ? "/bin:/usr/bin" : path, ':'),
                                         [&](const std::string& part) { return folder / part / word; });
  if (word.has_parent_path()) places = {folder / word};
  if (const fs::path build = command.tree.build_dir;
      !build.empty() && word.has_parent_path() && word.is_relative()) {
    // People name the build folder that they use themselves, as in build/tool.
    const fs::path plain = word.lexically_normal();
    places.push_back(build / plain);
    places.push_back(build / plain.lexically_relative(*plain.begin()));
  }
  if (const auto found = std::ranges::find_if(places, is_program); found != places.end()) return *found;
  // Starting it will tell what is wrong with it.
  return word.has_parent_path() && access(places.front().c_str(), F_OK) == 0 ? places.front().string() : "";
}

}  // namespace benchrun::runner
