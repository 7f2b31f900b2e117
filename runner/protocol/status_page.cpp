#include "protocol/status_page.hpp"

#include <cstring>
#include <ctime>

namespace benchrun::runner {

std::string_view name_of(Phase phase) {
  constexpr std::array<std::string_view, 8> names{"start",  "load",        "shared warmup", "setup",
                                                  "warmup", "measurement", "teardown",      "exit"};
  // The page is within reach of a plugin's stray writes.
  const auto index = static_cast<std::size_t>(phase);
  return index < names.size() ? names[index] : "unknown";
}

std::int64_t coarse_now_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * std::int64_t{1'000'000'000} + now.tv_nsec;
}

void StatusPage::write(Text& field, std::string_view text) {
  field[text.copy(field.data(), field.size() - 1)] = '\0';
}

std::string StatusPage::read(const Text& field) {
  return {field.data(), strnlen(field.data(), field.size())};
}

}  // namespace benchrun::runner
