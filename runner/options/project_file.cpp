#include <boost/program_options.hpp>

#include "options/option_table.hpp"

namespace benchrun::runner {
namespace {

namespace po = boost::program_options;

constexpr const char* file_name = "benchrun.ini";
constexpr std::size_t most_bytes = 1 << 20;

bool has(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool declares_cmake_project(const fs::path& folder) {
  return std::ranges::any_of(split(text_of_file(folder / "CMakeLists.txt"), '\n'),
                             [](const std::string& line) {
                               const std::string start = lower_case(trimmed(line));
                               return start.starts_with("project(") || start.starts_with("project (");
                             });
}

std::vector<po::option> entries_of(std::string text) {
  std::string lines;
  std::ranges::replace(text, '\r', '\n');
  for (const std::string& line : split(text, '\n')) {
    if (trimmed(line).starts_with(';')) continue;
    // The parser would cut the value there without a word.
    if (const std::size_t mark = line.find('#');
        mark != std::string::npos && line.find('=') < mark && line[mark - 1] != ' ' && line[mark - 1] != '\t')
      throw InputError(
          fmt::format("a value cannot hold '#', and a comment needs a space before it: {}", printable(line)));
    lines += line + "\n";
  }
  std::istringstream stream(lines);
  try {
    return po::parse_config_file(stream, po::options_description(), true).options;
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
}

// People quote a value as they would in a shell.
std::string unquoted(const std::string& value) {
  const bool is_quoted = value.size() > 1 && (value.front() == '"' || value.front() == '\'') &&
                         value.find(value.front(), 1) == value.size() - 1;
  return is_quoted ? value.substr(1, value.size() - 2) : value;
}

GivenOption option_of(const std::string& name, const std::string& text, const fs::path& project) {
  const OptionSpec* spec = option_named(name);
  if (spec == nullptr)
    throw InputError(fmt::format("unknown option '{}'; write its long name, without dashes", name));
  if (name == "help" || name == "version" || name == "clear-cache" || name == "project" || name == "accept")
    throw InputError(name + " belongs on the command line");
  std::string value = unquoted(text);
  if (value.empty()) throw InputError(name + " needs a value");
  const bool is_path = spec->argument == "FILE" || spec->argument == "DIR" ||
                       (spec->argument == "LIB" && has(project / value));
  if (is_path && value != "-") value = project / value;
  try {
    OptionValues trial;
    spec->argument.empty() ? void(parse_boolean(value)) : spec->apply(trial, value);
  } catch (const InputError& error) {
    throw InputError(name + ": " + error.what());
  }
  // They are on for gate, so leaving them out would not do.
  if (name == "explain" && !parse_boolean(value)) return {option_named("no-explain"), "true"};
  if (name == "affected" && !parse_boolean(value)) return {option_named("all"), "true"};
  return {spec, value};
}

// `winners` replace all of `options` with their name. One way of building replaces the other.
void drop_replaced(std::vector<GivenOption>& options, const std::vector<GivenOption>& winners) {
  std::set<std::string_view> names;
  for (const GivenOption& winner : winners) {
    names.insert(winner.spec->name);
    if (winner.spec->name.starts_with("explain")) names.insert("no-explain");
    if (winner.spec->name == "no-explain") names.insert("explain");
    if (winner.spec->name == "build") names.insert({"cmake-arg", "target"});
    if (winner.spec->name == "cmake-arg" || winner.spec->name == "target") names.insert("build");
  }
  std::erase_if(options, [&names](const GivenOption& option) { return names.contains(option.spec->name); });
}

}  // namespace

fs::path current_project(bool uses_cmake) {
  fs::path start = fs::current_path();
  std::vector<fs::path> folders{start};
  while (!has(folders.back() / ".git") && folders.back().has_relative_path())
    folders.push_back(folders.back().parent_path());
  if (!has(folders.back() / ".git")) return start;
  for (const fs::path& folder : folders) {
    if (has(folder / file_name) || (uses_cmake && declares_cmake_project(folder))) return folder;
  }
  return start;
}

std::vector<GivenOption> options_of_project(const fs::path& project, Command command,
                                            const std::vector<GivenOption>& given) {
  const fs::path path = project / file_name;
  if (!has(path)) return {};
  // Nobody named this file, so nobody expects a wait for a pipe.
  if (!fs::is_regular_file(path)) throw InputError(path.string() + " is not a regular file");
  const std::string text = read_text_file(path, most_bytes);
  std::vector<GivenOption> options;
  std::vector<GivenOption> in_section;
  try {
    for (const po::option& entry : entries_of(text)) {
      const std::string& key = entry.string_key;
      const std::size_t dot = key.find('.');
      const bool has_section = dot != std::string::npos;
      const GivenOption option =
          option_of(has_section ? key.substr(dot + 1) : key, entry.value.at(0), project);
      // `gate.budget` is the line `budget` under [gate].
      const CommandUsage* section = has_section ? usage_named(key.substr(0, dot)) : nullptr;
      if (has_section && (section == nullptr || !builds(section->command)))
        throw InputError(fmt::format("[{}] is no command that builds", key.substr(0, dot)));
      if (has_section && section->command != command) continue;
      const bool applies = option.spec->applies_to(command);
      if (has_section && !applies)
        throw InputError(fmt::format("{} does not apply to {}", option.spec->name, usage_of(command).name));
      std::vector<GivenOption>& list = has_section ? in_section : options;
      if (!option.spec->repeatable && std::ranges::count(list, option.spec, &GivenOption::spec) != 0)
        throw InputError(fmt::format("{} is given more than once", option.spec->name));
      if (applies) list.push_back(option);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
  drop_replaced(options, in_section);
  options.insert(options.end(), in_section.begin(), in_section.end());
  drop_replaced(options, given);
  std::erase_if(options, [](const GivenOption& option) {
    return option.spec->argument.empty() && !parse_boolean(option.value);
  });
  return options;
}

}  // namespace benchrun::runner
