#include "model/identity.hpp"

#include "base/text.hpp"

namespace benchrun::runner {
namespace {

bool is_whole_number(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// What follows the arguments, and says how they are measured.
bool is_setting(std::string_view part) {
  return part == "real_time" || part == "manual_time" || part == "process_time" ||
         part.starts_with("min_time:") || part.starts_with("min_warmup_time:") ||
         part.starts_with("iterations:") || part.starts_with("repeats:");
}

// "8" or "size:8"
bool is_argument(std::string_view part) {
  return !part.starts_with(':') && is_whole_number(part.substr(part.rfind(':') + 1));
}

NameParts parts_of(const RunId& id) {
  NameParts parts = name_parts(id.name);
  const std::pair<std::string, std::string> own_threads{"threads", std::to_string(id.threads)};
  if (!parts.arguments.empty() && parts.arguments.back() == own_threads) parts.arguments.pop_back();
  return parts;
}

bool has_name(const NamedValues& values, const std::string& name) {
  return std::ranges::any_of(values, [&name](const auto& each) { return each.first == name; });
}

RunId with_parts(RunId id, NameParts parts) {
  const auto is_declared = [&id](const auto& argument) { return has_name(id.params, argument.first); };
  if (std::ranges::any_of(parts.arguments, is_declared)) return id;
  id.name = std::move(parts.family);
  id.params.insert(id.params.end(), parts.arguments.begin(), parts.arguments.end());
  std::sort(id.params.begin(), id.params.end());
  return id;
}

}  // namespace

NameParts name_parts(std::string_view name) {
  // A name that was registered twice ends in "#2".
  const std::size_t mark = name.rfind('#');
  const bool is_copy = mark != std::string_view::npos && is_whole_number(name.substr(mark + 1));
  const std::vector<std::string> parts = split(is_copy ? name.substr(0, mark) : name, '/');
  std::size_t first = parts.size();
  while (first > 1 && (is_setting(parts[first - 1]) || is_argument(parts[first - 1]))) --first;

  NameParts found;
  std::set<std::string> taken;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i < first || is_setting(parts[i])) {
      found.family += (i == 0 ? "" : "/") + parts[i];
      continue;
    }
    const std::size_t colon = parts[i].rfind(':');
    std::string label = colon == std::string::npos ? "" : parts[i].substr(0, colon);
    if (label.empty() || taken.contains(label)) label = "arg" + std::to_string(found.arguments.size());
    while (!taken.insert(label).second) label += '\'';
    found.arguments.emplace_back(std::move(label), parts[i].substr(colon + 1));
  }
  if (is_copy) found.family += name.substr(mark);
  return found;
}

RunId in_family(const RunId& id) { return with_parts(id, parts_of(id)); }

RunId in_family_like(const RunId& id, const RunId& other) {
  NameParts own = parts_of(id);
  const NamedValues others = parts_of(other).arguments;
  const auto is_shared = [&others](const auto& argument) { return has_name(others, argument.first); };
  if (own.arguments.size() == others.size() && std::ranges::none_of(own.arguments, is_shared)) {
    for (std::size_t i = 0; i < others.size(); ++i) own.arguments[i].first = others[i].first;
  }
  return with_parts(id, std::move(own));
}

}  // namespace benchrun::runner
