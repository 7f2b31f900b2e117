#pragma once

#include <dlfcn.h>

#include "model/measurement.hpp"
#include "os/loaded_files.hpp"

namespace benchrun::runner {

// The entries of a library's table of addresses that lead to detours, and a stub for each.
struct DetourTable {
  struct Slot {
    std::uintptr_t* entry;
    std::uintptr_t target;
    const char* name;
    bool is_lookup;
  };

  std::vector<Slot> slots;
  std::span<char> read_only;  // empty if no entry is
  char* stubs = nullptr;      // null if there is nothing to count, or no way to
};

inline constexpr std::size_t stub_bytes = 48;

// The stubs reach these at a fixed distance from the thread pointer.
[[gnu::tls_model("initial-exec")]] inline thread_local volatile std::uint64_t calls_of_thread = 0;
[[gnu::tls_model("initial-exec")]] inline thread_local volatile std::uint64_t lookups_of_thread = 0;
[[gnu::tls_model("initial-exec")]] inline thread_local volatile std::uint32_t callee_of_thread = 0;

inline std::int32_t thread_offset(const volatile void* variable) {
  std::uintptr_t thread_pointer = 0;
#if defined(__x86_64__)
  asm("mov %%fs:0, %0" : "=r"(thread_pointer));
#endif
  return static_cast<std::int32_t>(reinterpret_cast<std::uintptr_t>(variable) - thread_pointer);
}

inline void write_stub(char* code, bool is_lookup, std::uint32_t index, std::uintptr_t target) {
  const auto put = [&code](std::string_view opcode, auto... operands) {
    code += opcode.copy(code, opcode.size());
    ((std::memcpy(code, &operands, sizeof operands), code += sizeof operands), ...);
  };
  put("\xf3\x0f\x1e\xfa");                                                                        // endbr64
  put("\x64\x48\xff\x04\x25", thread_offset(is_lookup ? &lookups_of_thread : &calls_of_thread));  // incq %fs:
  if (!is_lookup) put("\x64\xc7\x04\x25", thread_offset(&callee_of_thread), index);  // movl $index, %fs:
  put("\x49\xbb", target);                                                           // movabs $target, %r11
  put("\x41\xff\xe3");                                                               // jmp *%r11
}

// 0 if the library has no such entry.
inline ElfW(Addr) dynamic_value(const link_map& library, ElfW(Sxword) tag) {
  for (const ElfW(Dyn)* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

template <class T>
const T* dynamic_table(const link_map& library, ElfW(Sxword) tag) {
  // The loader makes these absolute, unless the section is read-only.
  const ElfW(Addr) address = dynamic_value(library, tag);
  return reinterpret_cast<const T*>(address < library.l_addr ? library.l_addr + address : address);
}

// What the loader has made read-only after relocating the library.
inline std::span<char> protected_pages(const link_map& library) {
  std::span<char> pages;
  for_each_loaded_file([&](const char*, std::uintptr_t bias, ProgramHeaders headers) {
    const std::uintptr_t whole_pages = -static_cast<std::uintptr_t>(getpagesize());
    for (const auto& segment : headers) {
      if (bias != library.l_addr || segment.p_type != PT_GNU_RELRO) continue;
      const std::uintptr_t start = (bias + segment.p_vaddr) & whole_pages;
      const std::uintptr_t end = (bias + segment.p_vaddr + segment.p_memsz) & whole_pages;
      pages = {reinterpret_cast<char*>(start), end - start};
    }
  });
  return pages;
}

inline std::vector<DetourTable::Slot> find_slots(const link_map& library) {
  std::vector<DetourTable::Slot> slots;
  const auto* symbols = dynamic_table<ElfW(Sym)>(library, DT_SYMTAB);
  const auto* names = dynamic_table<char>(library, DT_STRTAB);
  for (const auto& [tag, size_tag] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, std::pair{DT_RELA, DT_RELASZ}}) {
    const std::size_t count = dynamic_value(library, size_tag) / sizeof(ElfW(Rela));
    for (const auto& relocation : std::span(dynamic_table<ElfW(Rela)>(library, tag), count)) {
      // Other processors have neither type.
      const auto type = ELF64_R_TYPE(relocation.r_info);
      if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) continue;
      const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      auto* entry = reinterpret_cast<std::uintptr_t*>(library.l_addr + relocation.r_offset);
      const bool is_lookup = std::strcmp(names + symbol.st_name, "__tls_get_addr") == 0;
      // An inline function or a template is weak, and the compiler was free to inline it. Other entries
      // than the PLT's also give a function's address, which must not change.
      const bool is_own_call = type == R_X86_64_JUMP_SLOT && ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL &&
                               symbol.st_shndx != SHN_UNDEF && *entry == library.l_addr + symbol.st_value;
      if (is_lookup || is_own_call) slots.push_back({entry, *entry, names + symbol.st_name, is_lookup});
    }
  }
  return slots;
}

inline DetourTable make_table(const link_map& library) {
  DetourTable table{find_slots(library)};
  if (table.slots.empty()) return table;
  // Never unmapped: another thread may still be inside a stub.
  const std::size_t bytes = table.slots.size() * stub_bytes;
  void* stubs = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stubs == MAP_FAILED) return table;
  const std::span<char> pages = protected_pages(library);
  for (std::uint32_t i = 0; i < table.slots.size(); ++i) {
    const DetourTable::Slot& slot = table.slots[i];
    write_stub(static_cast<char*>(stubs) + i * stub_bytes, slot.is_lookup, i, slot.target);
    if (static_cast<void*>(slot.entry) < pages.data() + pages.size()) table.read_only = pages;
  }
  if (mprotect(stubs, bytes, PROT_READ | PROT_EXEC) == 0) table.stubs = static_cast<char*>(stubs);
  return table;
}

inline bool point_at_stubs(const DetourTable& table, bool at_stubs) {
  const std::span<char> pages = table.read_only;
  if (!pages.empty() && mprotect(pages.data(), pages.size(), PROT_READ | PROT_WRITE) != 0) return false;
  for (std::size_t i = 0; i < table.slots.size(); ++i) {
    const auto stub = reinterpret_cast<std::uintptr_t>(table.stubs + i * stub_bytes);
    __atomic_store_n(table.slots[i].entry, at_stubs ? stub : table.slots[i].target, __ATOMIC_RELAXED);
  }
  if (!pages.empty()) mprotect(pages.data(), pages.size(), PROT_READ);
  return true;
}

struct DetourTable;

// Counts the detours that position-independent code takes and an executable would not: calls to the plugin's
// own functions through its PLT, and lookups of thread-local variables. For a few batches at the start of
// a trial, it points the plugin's table of addresses at stubs that count. On x86-64 only.
class DetourCounter {
 public:
  // A program has no `library_handle`, and nothing to count.
  explicit DetourCounter(void* library_handle) {
    static auto* const tables = new std::map<const link_map*, DetourTable>;
    link_map* library = nullptr;
    if (library_handle == nullptr || dlinfo(library_handle, RTLD_DI_LINKMAP, &library) != 0) return;
    if (!tables->contains(library)) tables->emplace(library, make_table(*library));
    if (tables->at(library).stubs != nullptr) table_ = &tables->at(library);
  }

  DetourCounter(const DetourCounter&) = delete;
  DetourCounter& operator=(const DetourCounter&) = delete;
  ~DetourCounter() { stop(); }

  // The rest is for one thread. These two return whether it wants to hear more.
  // A stub costs about a cycle. Without a warmup, only a small share of the first iteration may pay that.
  bool begin_window(const Window& window) {
    constexpr std::int64_t enough_ns = 500'000;
    longest_ns_ = std::min(enough_ns, window.duration_ns / (window.warmup ? 4 : 50));
    return table_ != nullptr && (window.warmup ? start() : longest_ns_ > 0);
  }

  bool end_batch(std::uint64_t calls, double timed_ns, std::int64_t elapsed_ns) {
    if (!counting_) return elapsed_ns < 2 * longest_ns_ && start();
    const auto each = [calls](auto amount) {
      return static_cast<double>(amount) / static_cast<double>(calls);
    };
    result_ = {.calls = each(timed_calls_), .lookups = each(timed_lookups_), .call_ns = each(timed_ns)};
    timed_calls_ = timed_lookups_ = 0;
    return elapsed_ns < longest_ns_;
  }

  void stop() {
    if (counting_) point_at_stubs(*table_, false);
    counting_ = false;
  }

  // Around each timed span.
  void resume() {
    timed_calls_ -= calls_of_thread;
    timed_lookups_ -= lookups_of_thread;
  }

  void pause() {
    timed_calls_ += calls_of_thread;
    timed_lookups_ += lookups_of_thread;
    last_callee_ = callee_of_thread;
  }

  // Of the last batch that was counted.
  std::optional<Detours> result() const {
    if (result_.calls == 0 && result_.lookups == 0) return std::nullopt;
    Detours detours = result_;
    if (detours.calls > 0) detours.callee = table_->slots[last_callee_].name;
    return detours;
  }

 private:
  bool start() { return counting_ = point_at_stubs(*table_, true); }

  const DetourTable* table_ = nullptr;
  bool counting_ = false;
  std::int64_t longest_ns_ = 0;
  std::uint64_t timed_calls_ = 0;
  std::uint64_t timed_lookups_ = 0;
  std::uint32_t last_callee_ = 0;
  Detours result_;
};

}  // namespace benchrun::runner
