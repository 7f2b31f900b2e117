#pragma once

#include <cinttypes>

#include "os/descriptor.hpp"
#include "os/proc_files.hpp"

// The memory of this process, for copying it and for taking it out of the caches. Failures throw
// std::runtime_error.
namespace benchrun::runner {

struct Mapping {
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;
  bool is_readable = false;
  bool is_writable = false;
  bool is_shared = false;
  bool is_inherited = true;  // by fork(), and in pages that the kernel can always copy
  std::size_t resident_bytes = 0;
  std::size_t anonymous_bytes = 0;
  std::size_t huge_bytes = 0;
  std::string name;
};

// MADV_POPULATE_READ and MADV_POPULATE_WRITE, which older headers lack.
inline constexpr int populate_for_reading = 22;
inline constexpr int populate_for_writing = 23;

// Bits of /proc/self/pagemap. The page of zeros that stands for unwritten memory is not exclusive.
inline constexpr std::uint64_t present = std::uint64_t{1} << 63;
inline constexpr std::uint64_t of_file = std::uint64_t{1} << 61;
inline constexpr std::uint64_t exclusive = std::uint64_t{1} << 56;

// Takes about a second to search.
inline constexpr std::uintptr_t widest_mapping = std::uintptr_t{1} << 40;

// Anything smaller is copied in a few milliseconds.
inline constexpr std::size_t least_shareable_bytes = std::size_t{4} << 20;

inline bool is_written(std::uint64_t entry) {
  return (entry & (present | of_file | exclusive)) == (present | exclusive);
}

// From a line such as "Rss: 8 kB", if it begins with `label`.
inline void read_size(const char* line, std::string_view label, std::size_t& bytes) {
  if (std::string_view(line).starts_with(label))
    bytes = 1024 * std::strtoull(line + label.size(), nullptr, 10);
}

inline void* pointer_to(std::uintptr_t address) { return reinterpret_cast<void*>(address); }

// A huge page comes only from a fault where there is nothing, so the contents have to make way.
inline void renew_huge_page(void* page, std::size_t bytes, void* spare) {
  if (madvise(page, bytes, populate_for_reading) != 0) return;
  std::memcpy(spare, page, bytes);
  madvise(page, bytes, MADV_DONTNEED);
  std::memcpy(page, spare, bytes);
}

using Visit = std::function<void(std::uintptr_t start, std::uintptr_t end)>;

// A sanitizer's shadow memory, which would take seconds to look through.
inline constexpr std::uintptr_t largest_mapping = std::uintptr_t{1} << 37;

inline void visit_pages(int page_map, std::uintptr_t start, std::uintptr_t end, const Visit& visit,
                        std::uint64_t with_bit = present) {
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  std::array<std::uint64_t, 1024> entries;
  while (start < end) {
    const std::size_t wanted = std::min<std::size_t>(entries.size(), (end - start) / page);
    const ssize_t bytes = pread(page_map, entries.data(), wanted * sizeof entries[0],
                                static_cast<off_t>(start / page * sizeof entries[0]));
    if (bytes <= 0) return;
    for (std::size_t i = 0; i < static_cast<std::size_t>(bytes) / sizeof entries[0]; ++i, start += page) {
      if ((entries[i] & with_bit) != 0) visit(start, start + page);
    }
  }
}

// "55d0c0a00000-55d0c0a21000 rw-p 00000000 ..."
inline void visit_mapping(int page_map, std::string_view line, const Visit& visit) {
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

inline std::vector<Mapping> own_mappings() {
  std::vector<Mapping> mappings;
  for_each_line("/proc/self/smaps", [&mappings](const char* line) {
    Mapping next;
    char access[5];
    int name_at = 0;
    if (std::sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %*s %*s %*s %n", &next.start, &next.end, access,
                    &name_at) == 3) {
      next.is_readable = access[0] == 'r';
      next.is_writable = access[1] == 'w';
      next.is_shared = access[3] == 's';
      next.name = line + name_at;
      mappings.push_back(std::move(next));
    } else if (!mappings.empty()) {
      Mapping& mapping = mappings.back();
      read_size(line, "Rss:", mapping.resident_bytes);
      read_size(line, "Anonymous:", mapping.anonymous_bytes);
      read_size(line, "AnonHugePages:", mapping.huge_bytes);
      if (std::string_view(line).starts_with("VmFlags:"))
        mapping.is_inherited = std::strstr(line, " dc") == nullptr && std::strstr(line, " ht") == nullptr;
    }
  });
  return mappings;
}

// After fork(), a process takes a fault at its first write to each page and its first read of a file's, and
// a write breaks up a huge page. This notes the pages that were free of all that.
class ReadyPages {
 public:
  explicit ReadyPages(const std::vector<Mapping>&
                          mappings)  // A page of page table entries, of 8 bytes each, maps one huge page.
      : huge_page_bytes_(std::size_t{1} * getpagesize() * (getpagesize() / 8)) {
    checked(madvise(nullptr, 0, populate_for_writing), "ready a copy's pages, which takes Linux 5.14");
    const Descriptor page_map(
        checked(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC), "read /proc/self/pagemap"));
    for (const Mapping& mapping : mappings) {
      if (mapping.resident_bytes == 0 || !mapping.is_readable || (mapping.is_shared && mapping.is_writable))
        continue;
      if (mapping.end - mapping.start > widest_mapping)
        throw std::runtime_error("it uses a mapping of more than a terabyte, as sanitizers do");
      note(page_map.get(), mapping);
    }
  }

  // In the copy, with signals blocked: takes those faults now. Pages that were never touched stay so. With
  // `shares`, large blocks of small pages are made ready only for reading, which is far quicker.
  void restore(bool shares) const {
    const std::size_t huge = huge_page_bytes_;
    void* const spare = mmap(nullptr, huge, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    checked(spare == MAP_FAILED ? -1 : 0, "map memory");
    for (const auto [start, end, use] : ranges_) {
      for (std::uintptr_t page = start; use == Use::huge && page < end; page += huge)
        renew_huge_page(pointer_to(page), huge, spare);
      const bool stays_shared = shares && use == Use::shareable;
      const int advice = use == Use::read || stays_shared ? populate_for_reading : populate_for_writing;
      // This fails only for what has been freed since, or is the kernel's own.
      if (madvise(pointer_to(start), end - start, advice) != 0 || !stays_shared) continue;
      // fork() marks every page as unused, and the access that corrects this is slow.
      for (std::uintptr_t page = start; page < end; page += getpagesize())
        static_cast<void>(*static_cast<const volatile char*>(pointer_to(page)));
    }
    munmap(spare, huge);
  }

  // The pages of those blocks that this process no longer shares.
  std::uint64_t count_copied() const {
    const Descriptor page_map(
        checked(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC), "read /proc/self/pagemap"));
    std::uint64_t count = 0;
    const Visit add_one = [&count](std::uintptr_t, std::uintptr_t) { ++count; };
    for (const auto [start, end, use] : ranges_) {
      if (use == Use::shareable) visit_pages(page_map.get(), start, end, add_one, exclusive);
    }
    return count;
  }

 private:
  enum class Use { read, written, shareable, huge };

  struct Range {
    std::uintptr_t start;
    std::uintptr_t end;
    Use use;
  };

  void note(int page_map, const Mapping& mapping) {
    const std::size_t page = getpagesize();
    const bool may_be_huge = mapping.huge_bytes > 0 && mapping.is_writable && mapping.name != "[stack]" &&
                             !mapping.name.starts_with('/');
    const Use of_written = mapping.anonymous_bytes < least_shareable_bytes ? Use::written : Use::shareable;
    std::uint64_t buffer[8192];
    for (std::uintptr_t start = mapping.start; start < mapping.end;) {
      const std::uintptr_t end = std::min(mapping.end, (start / huge_page_bytes_ + 1) * huge_page_bytes_);
      const std::span entries(buffer, std::min((end - start) / page, std::size(buffer)));
      if (pread(page_map, buffer, entries.size_bytes(), static_cast<off_t>(start / page * sizeof *buffer)) !=
          static_cast<ssize_t>(entries.size_bytes())) {
        throw std::runtime_error("cannot read /proc/self/pagemap");
      }
      if (may_be_huge && entries.size() * page == huge_page_bytes_ &&
          std::all_of(entries.begin(), entries.end(), is_written)) {
        add(start, huge_page_bytes_, Use::huge);
        start = end;
        continue;
      }
      for (const std::uint64_t entry : entries) {
        if ((entry & present) != 0)
          add(start, page, mapping.is_writable && is_written(entry) ? of_written : Use::read);
        start += page;
      }
    }
  }

  void add(std::uintptr_t start, std::size_t bytes, Use use) {
    if (!ranges_.empty() && ranges_.back().end == start && ranges_.back().use == use) {
      ranges_.back().end += bytes;
    } else {
      ranges_.push_back({start, start + bytes, use});
    }
  }

  // Unlike a vector, it frees nothing large as it grows, which would unmap pages that are noted already.
  std::deque<Range> ranges_;
  std::size_t huge_page_bytes_;
};

// Calls `visit` for each page of this process that is in memory and may hold data. It allocates nothing.
// False if /proc cannot be read.
inline bool for_each_resident_data_page(const Visit& visit) {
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
