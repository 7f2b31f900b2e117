#include <boost/algorithm/string/replace.hpp>

#include "build/finding.hpp"

#include "base/text.hpp"
#include "model/pattern.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {
namespace {

using Words = std::vector<std::string>;

// In CMake's terms, for Meson too.
struct Statement {
  std::string name;
  Words words;
};

std::string small_text_of(const fs::path& file) {
  constexpr std::uintmax_t largest = 4 << 20;
  std::error_code no_file;
  return fs::file_size(file, no_file) <= largest ? text_of_file(file) : "";
}

std::vector<Statement> cmake_statements(const std::string& text) {
  static const Regex token(R"re(#\[(=*)\[(?s:.*?)\]\1\]|#.*|"((?:[^"\\]++|\\(?s:.))*+)"|[()]|[^\s()#"]+)re");
  std::vector<Statement> statements;
  int depth = 0;
  for (const Regex::Match& match : token.all_in(text)) {
    const std::string_view word = match[0];
    if (word == "(" || word == ")") {
      depth = std::max(0, depth + (word == "(" ? 1 : -1));
    } else if (!word.starts_with('#') && (depth == 0 || statements.empty())) {
      statements.push_back({lower_case(word)});
    } else if (!word.starts_with('#')) {
      statements.back().words.emplace_back(word.starts_with('"') ? match[2] : word);
    }
  }
  return statements;
}

// `aliases` are the variables that were made from an option.
Statement meson_statement(const Words& tokens, std::map<std::string, std::string>& aliases) {
  static const std::map<std::string, std::string> names{{"if", "if"},
                                                        {"elif", "elseif"},
                                                        {"else", "else"},
                                                        {"endif", "endif"},
                                                        {"subdir", "add_subdirectory"},
                                                        {"subdir_done", "return"},
                                                        {"option", "option"},
                                                        {"executable", "add_executable"},
                                                        {"benchmark", "add_benchmark"},
                                                        {"shared_module", "add_library"}};
  Statement statement;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string& token = tokens[i];
    const bool is_condition = statement.name.ends_with("if");
    if (token.starts_with('\'')) {
      const std::string text = token.substr(1, token.size() - 2);
      const bool is_option = i > 0 && tokens[i - 1] == "get_option";
      if (is_option && !is_condition) aliases[tokens[0]] = text;
      if (is_option || !is_condition) statement.words.push_back(text);
    } else if (statement.name.empty() && names.contains(token)) {
      statement.name = names.at(token);
    } else if (is_condition && token == "disabled" && !statement.words.empty()) {
      statement.words.insert(statement.words.end() - 1, "not");
    } else if (aliases.contains(token) && is_condition) {
      statement.words.push_back(aliases[token]);
    } else if (token == "not" || token == "and" || token == "or" || token == "true") {
      statement.words.push_back(token);
    }
  }
  return statement;
}

std::vector<Statement> meson_statements(const std::string& text,
                                        std::map<std::string, std::string>& aliases) {
  static const Regex token(R"(#.*|'''(?s:.*?)'''|'[^'\n]*'|[\n()\[\]{}]|\w+)");
  std::vector<Statement> statements;
  Words tokens;
  int depth = 0;
  const std::string lines = text + "\n";
  for (const Regex::Match& match : token.all_in(lines)) {
    const char first = match[0].front();
    if (first == '\n' && depth <= 0)
      statements.push_back(meson_statement(std::exchange(tokens, {}), aliases));
    if (std::strchr("([{", first) != nullptr) ++depth;
    if (std::strchr(")]}", first) != nullptr) --depth;
    if (std::strchr("#\n()[]{}", first) == nullptr) tokens.emplace_back(match[0]);
  }
  return statements;
}

// A condition that has to come out in a certain way.
struct Guard {
  Words condition;
  bool holds = true;
};
using Guards = std::vector<Guard>;

// Alternatives, each of terms that must all hold. Comparisons cannot be switched, and are left out.
std::vector<Switches> alternatives_of(const Words& condition) {
  static const Regex variable(R"(^(?:\$\{)?([\w.-]+)\}?$)");
  std::vector<Switches> alternatives(1);
  Words term;
  bool is_on = true;
  for (std::size_t i = 0; i <= condition.size(); ++i) {
    const std::string word = i < condition.size() ? lower_case(condition[i]) : "and";
    if (word == "not") is_on = !is_on;
    if (word != "not" && word != "and" && word != "or") term.push_back(condition[i]);
    if (word != "and" && word != "or") continue;
    if (const auto name = variable.first_in(term.size() == 1 ? std::string_view(term[0]) : ""); !name.empty())
      alternatives.back().emplace(name[1], is_on);
    if (word == "or") alternatives.emplace_back();
    term.clear();
    is_on = true;
  }
  return alternatives;
}

class BuildFileReader {
 public:
  BuildFileReader(const fs::path& top_file, const Switches& given)
      : top_(top_file.parent_path()), file_name_(top_file.filename()), given_(given) {
    for (const fs::path& file : own_files(top_)) {
      if (file.extension() == ".cmake") modules_.emplace(file.stem(), top_ / file);
    }
    for (const char* name : {"meson_options.txt", "meson.options"}) {
      if (file_name_ == "meson.build") read(top_ / name, top_, {});
    }
    enter(top_, {});
  }

  BuildFiles result() {
    for (const auto& [evidence, guards] : places_) {
      Site site{evidence};
      if (meet(guards, site.needed)) found_.sites.push_back(std::move(site));
    }
    return std::move(found_);
  }

 private:
  struct Option {
    std::optional<bool> usual;
    Guards guards;  // under which it exists
  };

  void enter(const fs::path& folder, const Guards& guards) {
    const fs::path relative = folder.lexically_relative(top_);
    if (!fs::exists(folder / file_name_) || is_vendored(relative) || !found_.folders.insert(folder).second)
      return;
    if (sounds_like_benchmark(relative.native())) places_.emplace_back(Evidence::name, guards);
    read(folder / file_name_, folder, guards);
  }

  // Empty if there is no such file or folder.
  fs::path path_of(const std::string& word, const fs::path& folder) const {
    static const Regex leading_variable(R"(^\$\{\w+\}/)");
    const std::string relative = leading_variable.replaced_in(word, "");
    std::error_code too_long;
    for (const fs::path& start : {folder, top_}) {
      if (!relative.empty() && fs::exists(start / relative, too_long)) return fs::canonical(start / relative);
    }
    return {};
  }

  void read(const fs::path& file, const fs::path& folder, Guards guards) {
    if (!files_read_.insert(file).second) return;
    const std::string text = small_text_of(file);
    std::vector<std::size_t> open;  // the number of guards before each `if`
    for (auto& [name, words] :
         file_name_ == "meson.build" ? meson_statements(text, aliases_) : cmake_statements(text)) {
      if (name == "project" && !words.empty()) project_ = words[0];
      for (std::string& word : words) boost::replace_all(word, "${PROJECT_NAME}", project_);
      if (name == "if") open.push_back(guards.size());
      if ((name == "elseif" || name == "else") && !open.empty()) guards.back().holds = false;
      if (name == "if" || name == "elseif") guards.push_back({words});
      if (name == "return" && open.size() == 1) {
        // What follows the `endif` is reached only by another branch.
        guards.insert(guards.begin(), {guards.back().condition, !guards.back().holds});
        ++open.front();
      }
      if (name == "endif" && !open.empty()) {
        guards.resize(open.back());
        open.pop_back();
      }
      if (!words.empty() && !name.ends_with("if")) follow({name, words}, folder, guards);
    }
  }

  void follow(const Statement& statement, const fs::path& folder, const Guards& guards) {
    const auto& [name, words] = statement;
    const fs::path path = path_of(words[0], folder);
    if (name == "add_subdirectory" && !path.empty()) return enter(path, guards);
    if (const std::string stem = fs::path(words[0]).stem(); name == "include" && modules_.contains(stem))
      return read(fs::is_regular_file(path) ? path : modules_[stem], folder, guards);
    if (name.find("option") != std::string::npos && !name.ends_with("options"))
      return declare(statement, guards);
    if (name == "set" && std::ranges::count(words, "CACHE") != 0 && std::ranges::count(words, "BOOL") != 0)
      return declare({name, {words[0], "", words[1]}}, guards);

    static const Regex links_framework(R"(^(benchmark(::\w+|_main)?|benchrun::\w+|-lbenchmark)$)");
    Evidence evidence = name.starts_with("benchrun_add") ? Evidence::framework : Evidence::none;
    if (name == "add_benchmark" ||
        (name == "add_executable" &&
         sounds_like_benchmark((folder.lexically_relative(top_) / words[0]).native())))
      evidence = Evidence::name;
    for (const std::string& word : words) {
      if (name.ends_with("link_libraries") && links_framework.is_in(word)) evidence = Evidence::framework;
      evidence = std::max(evidence, evidence_in_source(path_of(word, folder)));
    }
    if (evidence != Evidence::none) places_.emplace_back(evidence, guards);
  }

  void declare(const Statement& statement, Guards guards) {
    const Words& words = statement.words;
    if (std::ranges::count(words, "feature") != 0) found_.features.insert(words[0]);
    if (statement.name.find("dependent") != std::string::npos && words.size() > 3) {
      for (const std::string& part : split(words[3], ';')) guards.push_back({split(part, ' ')});
    }
    const std::string usual = file_name_ == "meson.build" ? words.back()
                              : words.size() > 2          ? words[2]
                                                          : "OFF";
    const bool is_known = usual.find('$') == std::string::npos && usual != "auto";
    options_.try_emplace(words[0], Option{is_known ? std::optional(means_on(usual)) : std::nullopt, guards});
  }

  // A project may test a variable that it never declares.
  bool can_switch(const std::string& name) const {
    return options_.contains(name) || name == "BUILD_TESTING" ||
           (sounds_like_benchmark(name) && !name.ends_with("_FOUND"));
  }

  bool is_already(const std::string& name, bool value) const {
    if (given_.contains(name)) return given_.at(name) == value;
    return options_.contains(name) ? options_.at(name).usual == value : value == (name == "BUILD_TESTING");
  }

  // False if the user has chosen otherwise.
  bool set(const std::string& name, bool value, Switches& needed) {
    if (!can_switch(name) || !being_set_.insert(name).second) return true;
    if (!is_already(name, value)) needed[name] = value;
    const bool exists = !value || !options_.contains(name) || meet(options_[name].guards, needed);
    being_set_.erase(name);
    return exists && !(given_.contains(name) && needed.contains(name));
  }

  bool meet(const Guards& guards, Switches& needed) {
    for (const auto& [condition, holds] : guards) {
      // To hold, it needs all terms of one alternative. To fail, it needs one term of each to fail.
      std::vector<std::vector<Switches>> demands(holds ? 1 : 0);
      for (const Switches& terms : alternatives_of(condition)) {
        if (holds) {
          demands.back().push_back(terms);
          continue;
        }
        demands.emplace_back();
        for (const auto& [name, value] : terms) demands.back().push_back({{name, !value}});
      }
      for (const std::vector<Switches>& ways : demands) {
        if (!meet_one_of(ways, needed)) return false;
      }
    }
    return true;
  }

  // Takes a way that needs nothing, or else one that sounds like benchmarks, or else the first.
  bool meet_one_of(const std::vector<Switches>& ways, Switches& needed) {
    std::multimap<int, Switches> outcomes;
    bool is_refused = false;
    for (const Switches& way : ways) {
      const auto is_switchable = [this](const auto& term) { return can_switch(term.first); };
      if (std::ranges::none_of(way, is_switchable)) continue;
      Switches more = needed;
      const bool is_open =
          std::ranges::all_of(way, [&](const auto& term) { return set(term.first, term.second, more); });
      const bool sounds_right =
          std::ranges::any_of(way, [](const auto& term) { return sounds_like_benchmark(term.first); });
      if (is_open) outcomes.emplace(more == needed ? 0 : sounds_right ? 1 : 2, more);
      is_refused |= !is_open;
    }
    if (!outcomes.empty()) needed = outcomes.begin()->second;
    return !outcomes.empty() || !is_refused;
  }

  fs::path top_;
  std::string file_name_;
  std::string project_;
  const Switches& given_;
  std::map<std::string, fs::path> modules_;
  std::set<fs::path> files_read_;
  std::map<std::string, std::string> aliases_;
  std::map<std::string, Option> options_;
  std::set<std::string> being_set_;
  std::vector<std::pair<Evidence, Guards>> places_;
  BuildFiles found_;
};

}  // namespace

bool sounds_like_benchmark(std::string_view name) {
  static const Regex word(
      R"((?i)(?<!work|test)bench|(?:(?<![a-z])|(?-i:(?=[PS][a-z])))(?:perf(?:ormance)?|speed))"
      R"((?:tests?)?(?![a-z]))");
  return word.is_in(name);
}

bool is_vendored(const fs::path& relative) {
  static const Regex folder(
      R"((?i)(^|/)((third|3rd)[-_]?party|extern(als?)?|ext|vendor(ed)?|_?deps|subprojects|node_modules)(/|$))");
  return folder.is_in(relative.native());
}

Evidence evidence_in_source(const fs::path& file) {
  static const Regex extension(R"(^\.(c|cc|cpp|cxx|c\+\+|C)$)");
  static const Regex framework(R"(^\s*#\s*include\s*[<"](benchmark/benchmark\.h|benchrun/))");
  static const Regex own_timer(
      R"(^\s*#\s*include.*nanobench\.h|^\s*BENCHMARK(_ADVANCED)?\s*\(\s*(")|\bnanobench::Bench\b)");
  if (!extension.is_in(file.extension().native())) return Evidence::none;
  const std::string text = small_text_of(file);
  return framework.is_in(text)   ? Evidence::framework
         : own_timer.is_in(text) ? Evidence::own_timer
                                 : Evidence::none;
}

std::vector<fs::path> own_files(const fs::path& top) {
  std::set<std::pair<int, fs::path>> found;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(top, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    const fs::path& path = *entry;
    std::error_code ignored;
    if (entry->is_regular_file(ignored)) found.emplace(entry.depth(), path.lexically_relative(top));
    const auto has = [&](const char* file) { return fs::exists(path / file, ignored); };
    if (entry->is_directory(ignored) &&
        (path.filename().native().starts_with('.') || is_vendored(path.filename()) || has("CMakeCache.txt") ||
         has("include/benchmark/benchmark.h") || has("meson-private") || has(".git")))
      entry.disable_recursion_pending();
  }
  std::vector<fs::path> files;
  files.reserve(found.size());
  for (const auto& [depth, file] : found) files.push_back(file);
  return files;
}

BuildFiles read_build_files(const fs::path& top_file, const Switches& given) {
  return BuildFileReader(top_file, given).result();
}

bool means_on(std::string_view value) {
  return std::set<std::string>{"1", "on", "yes", "true", "y", "enabled"}.contains(lower_case(value));
}

}  // namespace benchrun::runner
