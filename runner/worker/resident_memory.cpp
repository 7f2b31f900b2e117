#include "worker/resident_memory.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "os/descriptor.hpp"

namespace benchrun::runner {
namespace {

using Visit = std::function<void(std::uintptr_t, std::uintptr_t)>;

// A sanitizer's shadow memory, which would take seconds to look through.
constexpr std::uintptr_t largest_mapping = std::uintptr_t{1} << 37;

void visit_pages(int page_map, std::uintptr_t start, std::uintptr_t end, const Visit& visit) {
  constexpr std::uint64_t present = std::uint64_t{1} << 63;
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  std::array<std::uint64_t, 1024> entries;
  while (start < end) {
    const std::size_t wanted = std::min<std::size_t>(entries.size(), (end - start) / page);
    const ssize_t bytes = pread(page_map, entries.data(), wanted * sizeof entries[0],
                                static_cast<off_t>(start / page * sizeof entries[0]));
    if (bytes <= 0) return;
    for (std::size_t i = 0; i < static_cast<std::size_t>(bytes) / sizeof entries[0]; ++i, start += page) {
      if ((entries[i] & present) != 0) visit(start, start + page);
    }
  }
}

// "55d0c0a00000-55d0c0a21000 rw-p 00000000 ..."
void visit_mapping(int page_map, std::string_view line, const Visit& visit) {
  std::uintptr_t start = 0, end = 0, offset = 0;
  const char* const last = line.data() + line.size();
  const char* at = std::from_chars(line.data(), last, start, 16).ptr;
  if (at != last) at = std::from_chars(at + 1, last, end, 16).ptr;
  if (last - at < 7) return;
  std::from_chars(at + 6, last, offset, 16);
  // Code that begins a file shares its segment with constants. Elsewhere it has one to itself.
  const bool is_only_code = at[2] != 'w' && at[3] == 'x' && offset != 0;
  if (at[1] == 'r' && !is_only_code && end - start <= largest_mapping)
    visit_pages(page_map, start, end, visit);
}

}  // namespace

bool for_each_resident_data_page(const Visit& visit) {
  const Descriptor maps(open("/proc/self/maps", O_RDONLY | O_CLOEXEC));
  const Descriptor page_map(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
  if (!maps || !page_map) return false;

  std::array<char, 4096> text;
  std::array<char, 64> line;  // the rest of a line is not needed
  std::size_t length = 0;
  for (ssize_t bytes = 0; (bytes = read(maps.get(), text.data(), text.size())) > 0;) {
    for (const char letter : std::string_view(text.data(), static_cast<std::size_t>(bytes))) {
      if (letter != '\n') {
        if (length < line.size()) line[length++] = letter;
        continue;
      }
      visit_mapping(page_map.get(), {line.data(), length}, visit);
      length = 0;
    }
  }
  return true;
}

}  // namespace benchrun::runner
