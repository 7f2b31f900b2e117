#include "model/identity.hpp"

#include <array>

namespace benchrun::runner {
namespace {

constexpr std::array<std::string_view, 4> mode_names{"thrpt", "avgt", "sample", "ss"};

}  // namespace

std::string_view name_of(Mode mode) { return mode_names.at(static_cast<std::size_t>(mode)); }

std::optional<Mode> mode_named(std::string_view name) {
  for (std::size_t i = 0; i < mode_names.size(); ++i) {
    if (mode_names[i] == name) return static_cast<Mode>(i);
  }
  return std::nullopt;
}

std::string to_text(const RunId& id) {
  std::string text = id.name;
  for (const auto& [name, value] : id.params) text += " " + name + "=" + value;
  text += " (";
  text += name_of(id.mode);
  if (id.threads != 1) text += ", " + std::to_string(id.threads) + " threads";
  return text + ")";
}

std::string key_of(const RunId& id) {
  std::string key;
  const auto add = [&key](std::string_view part) { (key += std::to_string(part.size()) + ":") += part; };
  add(id.name);
  add(name_of(id.mode));
  add(std::to_string(id.threads));
  for (const auto& [name, value] : id.params) {
    add(name);
    add(value);
  }
  return key;
}

}  // namespace benchrun::runner
