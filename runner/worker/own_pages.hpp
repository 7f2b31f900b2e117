#pragma once

#include "base/standard.hpp"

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

std::vector<Mapping> own_mappings();

// After fork(), a process takes a fault at its first write to each page and its first read of a file's, and
// a write breaks up a huge page. This notes the pages that were free of all that.
class ReadyPages {
 public:
  explicit ReadyPages(const std::vector<Mapping>& mappings);

  // In the copy, with signals blocked: takes those faults now. Pages that were never touched stay so. With
  // `shares`, large blocks of small pages are made ready only for reading, which is far quicker.
  void restore(bool shares) const;
  // The pages of those blocks that this process no longer shares.
  std::uint64_t count_copied() const;

 private:
  enum class Use { read, written, shareable, huge };

  struct Range {
    std::uintptr_t start;
    std::uintptr_t end;
    Use use;
  };

  void note(int page_map, const Mapping& mapping);
  void add(std::uintptr_t start, std::size_t bytes, Use use);

  // Unlike a vector, it frees nothing large as it grows, which would unmap pages that are noted already.
  std::deque<Range> ranges_;
  std::size_t huge_page_bytes_;
};

// Calls `visit` for each page of this process that is in memory and may hold data. It allocates nothing.
// False if /proc cannot be read.
bool for_each_resident_data_page(const std::function<void(std::uintptr_t start, std::uintptr_t end)>& visit);

}  // namespace benchrun::runner
