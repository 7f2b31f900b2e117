#pragma once

#include <elf.h>

#include "base/error.hpp"
#include "base/standard.hpp"

struct Elf;

namespace benchrun::runner::binary {

using Address = std::uint64_t;

// Its message completes a sentence that starts with the file's name.
class UnusableFile : public InputError {
 public:
  enum class Cause { other, foreign, damaged };

  explicit UnusableFile(const std::string& what, Cause why = Cause::other) : InputError(what), cause(why) {}

  Cause cause;
};

[[noreturn]] inline void throw_damaged(std::string_view what) {
  throw UnusableFile("is damaged: " + std::string(what), UnusableFile::Cause::damaged);
}

template <class T>
T load(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size() || sizeof(T) > bytes.size() - offset) throw_damaged("a table is cut short");
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

template <class T>
void store(std::string& bytes, std::uint64_t offset, const T& value) {
  if (offset > bytes.size() || sizeof(T) > bytes.size() - offset) throw_damaged("a table is cut short");
  std::memcpy(bytes.data() + offset, &value, sizeof value);
}

template <class T>
std::vector<T> load_all(std::string_view bytes) {
  if (bytes.size() % sizeof(T) != 0) throw_damaged("a table is cut short");
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

inline std::string_view string_at(std::string_view table, std::uint64_t offset) {
  const std::size_t end = table.find('\0', offset);
  if (end == std::string_view::npos) throw_damaged("a name is out of bounds");
  return table.substr(offset, end - offset);
}

struct Section : Elf64_Shdr {
  std::string_view name;
  std::string_view unloaded_bytes;  // empty if it is loaded, or is debug information

  bool is_loaded() const { return (sh_flags & SHF_ALLOC) != 0; }
  bool is_code() const { return is_loaded() && (sh_flags & SHF_EXECINSTR) != 0 && sh_type == SHT_PROGBITS; }

  bool is_debug_information() const {
    const auto is_prefix = [this](const char* prefix) { return name.starts_with(prefix); };
    const auto prefixes = {".debug", ".zdebug", ".rela.debug", ".rela.zdebug", ".gnu_debug", ".gdb_index"};
    return !is_loaded() && std::any_of(prefixes.begin(), prefixes.end(), is_prefix);
  }

  // What --emit-relocs leaves in a file, as opposed to the relocations that the loader applies.
  bool is_link_relocations() const { return sh_type == SHT_RELA && !is_loaded(); }
};

struct Symbol : Elf64_Sym {
  std::string_view name;

  int type() const { return ELF64_ST_TYPE(st_info); }
  bool is_function() const { return type() == STT_FUNC || type() == STT_GNU_IFUNC; }
};

// Whether it is a regular file that starts as an ELF file does.
bool is_elf_file(const std::string& path);

// A 64-bit ELF file. Every method throws UnusableFile rather than read out of bounds.
class ElfFile {
 public:
  // A mapping costs nothing, but is only for a glance: it changes when somebody writes to the file.
  enum class Access { copied, mapped };

  explicit ElfFile(const std::string& path, Access access = Access::copied);

  // A file that is cut short has no sections, and only a part of its image.
  bool is_whole() const { return is_whole_; }

  // Such as an archive that the program reads from its own end.
  bool has_appended_data() const {
    std::uint64_t end =
        std::max<std::uint64_t>(image_.size(), header_.e_shoff + sections_.size() * sizeof(Elf64_Shdr));
    for (const Section& entry : sections_) {
      if (entry.sh_type != SHT_NOBITS) end = std::max(end, entry.sh_offset + entry.sh_size);
    }
    return size_ > (end + 7) / 8 * 8;
  }

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Elf64_Phdr>& segments() const { return segments_; }
  const std::vector<Section>& sections() const { return sections_; }
  // The file up to the end of what is loaded.
  std::string_view image() const { return image_; }

  const Section& section(std::size_t index) const {
    if (index >= sections_.size()) throw_damaged("a section is missing");
    return sections_[index];
  }

  const Section* find_section(std::uint32_t type) const {
    return first_or_null(sections_, [type](const Section& entry) { return entry.sh_type == type; });
  }
  const Section* find_section(std::string_view name) const {
    return first_or_null(sections_, [name](const Section& entry) { return entry.name == name; });
  }

  const Section* code_section_at(Address address) const {
    return first_or_null(sections_, [address](const Section& entry) {
      return entry.is_code() && address - entry.sh_addr < entry.sh_size;
    });
  }

  const Elf64_Phdr* find_segment(std::uint32_t type) const {
    return first_or_null(segments_, [type](const Elf64_Phdr& entry) { return entry.p_type == type; });
  }

  std::string_view bytes_of(const Section& section) const {
    if (!section.is_loaded() || section.sh_size == 0) return section.unloaded_bytes;
    return bytes_at(section.sh_addr, section.sh_size);
  }

  // Empty if there is no table of that type.
  std::vector<Symbol> symbols(std::uint32_t table_type) const {
    const Section* table = find_section(table_type);
    if (table == nullptr) return {};
    const std::string_view names = bytes_of(section(table->sh_link));
    std::vector<Symbol> symbols;
    for (const auto& entry : load_all<Elf64_Sym>(bytes_of(*table)))
      symbols.push_back({entry, string_at(names, entry.st_name)});
    return symbols;
  }

  bool is_in_code(const Elf64_Sym& symbol) const {
    return symbol.st_shndx < sections_.size() && sections_[symbol.st_shndx].is_code();
  }
  bool has_note(std::string_view owner, std::uint32_t type) const { return notes_.contains({owner, type}); }

  // Nothing unless the file holds all of those bytes.
  std::optional<std::uint64_t> find_offset(Address address, std::uint64_t size) const {
    for (const Elf64_Phdr& segment : segments_) {
      const std::uint64_t within = address - segment.p_vaddr;
      if (segment.p_type == PT_LOAD && within <= segment.p_filesz && size <= segment.p_filesz - within &&
          segment.p_offset + within + size <= image_.size())
        return segment.p_offset + within;
    }
    return std::nullopt;
  }

  std::uint64_t offset_of(Address address, std::uint64_t size) const {
    if (const auto offset = find_offset(address, size)) return *offset;
    throw_damaged("an address is out of bounds");
  }

  std::string_view bytes_at(Address address, std::uint64_t size) const {
    return image_.substr(offset_of(address, size), size);
  }
  template <class T>
  T at(Address address) const {
    return load<T>(image_, offset_of(address, sizeof(T)));
  }

  Address end_in_memory() const {
    Address end = 0;
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type == PT_LOAD) end = std::max(end, segment.p_vaddr + segment.p_memsz);
    }
    return end;
  }

  std::vector<Elf64_Dyn> dynamic_entries() const {
    const Elf64_Phdr* table = find_segment(PT_DYNAMIC);
    if (table == nullptr || table->p_filesz == 0) return {};
    auto entries = load_all<Elf64_Dyn>(bytes_at(table->p_vaddr, table->p_filesz));
    const auto is_last = [](const Elf64_Dyn& entry) { return entry.d_tag == DT_NULL; };
    entries.erase(std::find_if(entries.begin(), entries.end(), is_last), entries.end());
    return entries;
  }

  std::string_view dynamic_strings() const {
    Address start = 0;
    std::uint64_t size = 0;
    for (const Elf64_Dyn& entry : dynamic_entries()) {
      if (entry.d_tag == DT_STRTAB) start = entry.d_un.d_ptr;
      if (entry.d_tag == DT_STRSZ) size = entry.d_un.d_val;
    }
    return size == 0 ? std::string_view() : bytes_at(start, size);
  }

  // The values of DT_NEEDED or DT_SONAME.
  std::vector<std::string> dynamic_names(std::int64_t tag) const {
    const std::string_view strings = dynamic_strings();
    std::vector<std::string> names;
    for (const Elf64_Dyn& entry : dynamic_entries()) {
      if (entry.d_tag == tag) names.emplace_back(string_at(strings, entry.d_un.d_val));
    }
    return names;
  }

 private:
  template <class Entry, class Test>
  static const Entry* first_or_null(const std::vector<Entry>& entries, Test test) {
    const auto found = std::ranges::find_if(entries, test);
    return found == entries.end() ? nullptr : &*found;
  }

  void read_segments();
  void read_notes(const Elf64_Phdr& segment);
  void read_sections();
  std::string_view read(std::uint64_t offset, std::uint64_t size) const;

  std::unique_ptr<Elf, int (*)(Elf*)> elf_;  // owns all the bytes
  std::uint64_t size_ = 0;
  bool is_whole_ = true;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> segments_;
  std::vector<Section> sections_;
  std::set<std::pair<std::string_view, std::uint32_t>> notes_;
  std::string_view image_;
};

}  // namespace benchrun::runner::binary
