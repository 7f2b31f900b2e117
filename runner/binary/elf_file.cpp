#include "binary/elf_file.hpp"

#include <gelf.h>

#include "os/descriptor.hpp"

namespace benchrun::runner::binary {
namespace {

bool starts_as_elf(const Descriptor& file) {
  char magic[SELFMAG];
  return pread(file.get(), magic, SELFMAG, 0) == SELFMAG && std::memcmp(magic, ELFMAG, SELFMAG) == 0;
}

}  // namespace

bool is_elf_file(const std::string& path) {
  // Opening a named pipe would take its writer's one reader.
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) &&
         starts_as_elf(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)));
}

ElfFile::ElfFile(const std::string& path, Access access) : elf_(nullptr, elf_end) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat facts {};
  if (!file || fstat(file.get(), &facts) != 0)
    throw UnusableFile(std::string("cannot be read: ") + std::strerror(errno));
  if (!starts_as_elf(file)) throw UnusableFile("is not an ELF file");
  size_ = facts.st_size;
  elf_version(EV_CURRENT);
  elf_.reset(elf_begin(file.get(), access == Access::mapped ? ELF_C_READ_MMAP : ELF_C_READ, nullptr));
  if (gelf_getehdr(elf_.get(), &header_) == nullptr) throw_damaged("it is truncated");
  if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB)
    throw UnusableFile("is not a 64-bit little-endian file", UnusableFile::Cause::foreign);
  is_whole_ = header_.e_shoff <= size_ && header_.e_shnum * sizeof(Elf64_Shdr) <= size_ - header_.e_shoff;
  read_segments();
  if (is_whole_) read_sections();
  elf_cntl(elf_.get(), ELF_C_FDDONE);
}

std::string_view ElfFile::read(std::uint64_t offset, std::uint64_t size) const {
  if (size == 0) return {};
  const Elf_Data* data = elf_getdata_rawchunk(elf_.get(), offset, size, ELF_T_BYTE);
  if (data == nullptr) throw_damaged("it is truncated");
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

void ElfFile::read_segments() {
  std::uint64_t loaded = 0;
  for (int index = 0; index < header_.e_phnum; ++index) {
    Elf64_Phdr& segment = segments_.emplace_back();
    if (gelf_getphdr(elf_.get(), index, &segment) == nullptr) throw_damaged("it is truncated");
    if (segment.p_type == PT_NOTE) read_notes(segment);
    if (segment.p_type != PT_LOAD) continue;
    if ((segment.p_offset | segment.p_filesz | segment.p_vaddr | segment.p_memsz) >> 47 != 0)
      throw_damaged("a segment is out of bounds");
    if (segment.p_filesz != 0) loaded = std::max(loaded, segment.p_offset + segment.p_filesz);
  }
  is_whole_ = is_whole_ && loaded <= size_;
  image_ = read(0, std::min(loaded, size_));
}

// Whatever the segment's alignment says: mold puts notes of 4 and of 8 in one.
void ElfFile::read_notes(const Elf64_Phdr& segment) {
  Elf_Data* data = elf_getdata_rawchunk(elf_.get(), segment.p_offset, segment.p_filesz, ELF_T_NHDR);
  GElf_Nhdr note{};
  for (std::size_t next = 0, name = 0, content = 0;
       data != nullptr && (next = gelf_getnote(data, next, &note, &name, &content)) != 0;) {
    const char* owner = static_cast<const char*>(data->d_buf) + name;
    notes_.emplace(std::string_view(owner, strnlen(owner, note.n_namesz)), note.n_type);
  }
}

void ElfFile::read_sections() {
  std::size_t count = 0;
  std::size_t name_table = 0;
  if (elf_getshdrnum(elf_.get(), &count) != 0 || count == 0) return;
  sections_.resize(count);
  for (std::size_t index = 0; index < count; ++index) {
    if (gelf_getshdr(elf_getscn(elf_.get(), index), &sections_[index]) == nullptr)
      throw_damaged("a section is missing");
  }
  elf_getshdrstrndx(elf_.get(), &name_table);
  const std::string_view names = read(section(name_table).sh_offset, section(name_table).sh_size);
  // Sections that overlap could make a small file fill all memory.
  std::uint64_t copied = 0;
  for (Section& entry : sections_) {
    entry.name = string_at(names, entry.sh_name);
    if (entry.sh_size > ~entry.sh_addr) throw_damaged("a section ends past the last address");
    const bool has_bytes = entry.sh_type != SHT_NOBITS && entry.sh_type != SHT_NULL;
    if (has_bytes && !entry.is_loaded() && !entry.is_debug_information())
      entry.unloaded_bytes = read(entry.sh_offset, entry.sh_size);
    copied += entry.unloaded_bytes.size();
    if (copied > size_) throw_damaged("its sections overlap");
  }
}

}  // namespace benchrun::runner::binary
