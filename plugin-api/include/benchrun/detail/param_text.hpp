// Parameter values cross the ABI as text.
#pragma once

#include <benchrun/abi.h>

#include <cerrno>
#include <clocale>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string_view>
#include <type_traits>

#include <benchrun/detail/storage.hpp>

namespace benchrun::detail {

// The decimal mark is a point, whatever locale the code under test has chosen.
class ClassicLocale {
 public:
  ClassicLocale() : classic_(newlocale(LC_ALL_MASK, "C", nullptr)), before_(uselocale(classic_)) {}
  ClassicLocale(const ClassicLocale&) = delete;
  ClassicLocale& operator=(const ClassicLocale&) = delete;
  ~ClassicLocale() {
    uselocale(before_);
    freelocale(classic_);
  }

 private:
  locale_t classic_;
  locale_t before_;
};

// False if the text is not a T, or is out of T's range.
template <class T>
bool parse_value(const char* text, T& value) {
  char* end = nullptr;
  if constexpr (std::is_same_v<T, bool>) {
    value = std::strcmp(text, "true") == 0;
    return value || std::strcmp(text, "false") == 0;
  } else if constexpr (std::is_enum_v<T>) {
    std::underlying_type_t<T> number{};
    const bool parsed = parse_value(text, number);
    value = static_cast<T>(number);
    return parsed;
  } else if constexpr (std::is_floating_point_v<T>) {
    const ClassicLocale classic;
    errno = 0;
    if constexpr (std::is_same_v<T, float>) value = std::strtof(text, &end);
    if constexpr (std::is_same_v<T, double>) value = std::strtod(text, &end);
    if constexpr (std::is_same_v<T, long double>) value = std::strtold(text, &end);
    // ERANGE is also set for a subnormal number, which does fit.
    const bool lost = errno == ERANGE && (value == 0 || value > std::numeric_limits<T>::max() ||
                                          value < std::numeric_limits<T>::lowest());
    return end != text && *end == '\0' && !lost;
  } else {
    errno = 0;
    std::conditional_t<std::is_signed_v<T>, long long, unsigned long long> wide = 0;
    if constexpr (std::is_signed_v<T>) {
      wide = std::strtoll(text, &end, 10);
    } else if (std::strchr(text, '-') == nullptr) {
      wide = std::strtoull(text, &end, 10);
    }
    value = static_cast<T>(wide);
    return end != nullptr && end != text && *end == '\0' && errno == 0 && value == wide;
  }
}

template <class T>
constexpr std::uint32_t param_type() {
  if (std::is_same_v<T, bool>) return BENCHRUN_PARAM_BOOLEAN;
  if (std::is_floating_point_v<T>) return BENCHRUN_PARAM_REAL;
  return std::is_integral_v<T> || std::is_enum_v<T> ? BENCHRUN_PARAM_INTEGER : BENCHRUN_PARAM_TEXT;
}

template <class T>
[[gnu::cold, gnu::noinline]] const char* keep_value(const T& value) {
  [[maybe_unused]] char text[64];
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_enum_v<T>) {
    return keep_value(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    const ClassicLocale classic;
    for (int digits = std::numeric_limits<T>::digits10; digits <= std::numeric_limits<T>::max_digits10;
         ++digits) {
      std::snprintf(text, sizeof text, "%.*Lg", digits, static_cast<long double>(value));
      if (T back{}; parse_value(text, back) && back == value) break;
    }
    return keep(text);
  } else if constexpr (std::is_unsigned_v<T>) {
    std::snprintf(text, sizeof text, "%llu", static_cast<unsigned long long>(value));
    return keep(text);
  } else if constexpr (std::is_integral_v<T>) {
    std::snprintf(text, sizeof text, "%lld", static_cast<long long>(value));
    return keep(text);
  } else {
    static_assert(std::is_convertible_v<const T&, std::string_view>,
                  "benchrun: a parameter's values must be numbers, booleans, enumerators or strings");
    return keep(value);
  }
}

}  // namespace benchrun::detail
