#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <string>

#include "base/error.hpp"
#include "model/bounds.hpp"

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

// Lists and texts can be shared, so a small manifest can unfold into one that fits in no memory.
class ReadingBudget {
 public:
  static constexpr std::size_t short_list = bounds::threads;
  static constexpr std::size_t long_list = 10 * bounds::runs;

  template <class Item>
  std::span<const Item* const> listed(const Item* const* list, const char* what,
                                      std::size_t most = short_list) {
    std::size_t length = 0;
    while (list != nullptr && list[length] != nullptr) {
      if (++length > most) refuse_count(most, what);
    }
    spend_on_entries(length);
    return {list, length};
  }

  std::string counted(std::string text) {
    spend(text.size());
    return text;
  }

  void spend_on_entries(std::size_t count) { spend(count * sizeof(std::string)); }

  [[noreturn]] static void refuse_count(std::size_t most, const char* what) {
    throw InputError("it has more than " + std::to_string(most) + " " + what);
  }

 private:
  void spend(std::size_t bytes) {
    if (bytes > left_) throw InputError("the manifest unfolds to more than 256 MiB");
    left_ -= bytes;
  }

  std::size_t left_ = std::size_t{256} << 20;
};

}  // namespace benchrun::runner
