// Memory for the manifest, which lives as long as the process. Standard containers would do, but would
// double the time that a small plugin takes to compile.
#pragma once

#include <cstdlib>
#include <cstring>
#include <string_view>

namespace benchrun::detail {

[[gnu::cold, gnu::noinline]] inline void* resized(void* block, std::size_t bytes) {
  block = std::realloc(block, bytes);
  if (block == nullptr) std::abort();
  return block;
}

// A lasting copy of `text`, or of "text.suffix".
[[gnu::cold, gnu::noinline]] inline const char* keep(std::string_view text,
                                                     const std::string_view* suffix = nullptr) {
  auto* copy =
      static_cast<char*>(resized(nullptr, text.size() + (suffix != nullptr ? suffix->size() : 0) + 2));
  std::size_t length = text.copy(copy, text.size());
  if (suffix != nullptr) {
    copy[length++] = '.';
    length += suffix->copy(copy + length, suffix->size());
  }
  copy[length] = '\0';
  return copy;
}

// A list as the ABI wants it: pointers, then null.
template <class T>
class List {
 public:
  void push(const T* item) {
    if (count_ + 2 > capacity_) {
      capacity_ = capacity_ * 2 + 4;
      items_ = static_cast<const T**>(resized(items_, capacity_ * sizeof(void*)));
    }
    items_[count_++] = item;
    items_[count_] = nullptr;
  }

  const T* const* begin() const { return items_; }
  const T* const* end() const { return items_ + count_; }

 private:
  const T** items_ = nullptr;
  std::size_t count_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace benchrun::detail
