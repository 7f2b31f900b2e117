#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <string>

#include "model/bounds.hpp"
#include "model/error.hpp"

// Reads the ABI's sized structs, lists and names without trusting them.
namespace benchrun::runner {

template <class Struct>
Struct sized_copy(const Struct* source, const char* what) {
  constexpr std::size_t absurd_size = 65536;
  if (source->size <= sizeof source->size || source->size > absurd_size) {
    throw InputError(std::string("the `size` of ") + what + " is " + std::to_string(source->size) +
                     "; set it to sizeof the struct");
  }
  Struct copy{};
  std::memcpy(&copy, source, std::min(source->size, sizeof copy));
  return copy;
}

template <class Item>
std::span<const Item* const> listed(const Item* const* list) {
  constexpr std::size_t absurd_length = 10 * bounds::runs;
  std::size_t length = 0;
  while (list != nullptr && list[length] != nullptr) {
    if (++length > absurd_length) throw InputError("a list in the manifest has over a million entries");
  }
  return {list, length};
}

inline std::string bounded_text(const char* text, const char* what) {
  if (text == nullptr) return {};
  if (strnlen(text, bounds::name_bytes + 1) > bounds::name_bytes) {
    throw InputError(std::string(what) + " is longer than 4 KiB: " + std::string(text, 40) + "...");
  }
  return text;
}

inline std::string required_name(const char* text, const char* what) {
  if (text == nullptr || *text == '\0') throw InputError(std::string(what) + " is missing");
  return bounded_text(text, what);
}

}  // namespace benchrun::runner
