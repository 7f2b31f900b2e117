#pragma once

#include "layouts/build_files.hpp"
#include "os/descriptor.hpp"

namespace benchrun::runner::layouts {

struct LayoutRequest {
  std::string path;
  Address start = 0;                             // of a page beyond all that the file loads
  std::vector<std::uint64_t> offsets;            // of each chunk from there
  std::map<std::string, std::string> libraries;  // the path to load in place of each of these needed names
};

inline std::uint64_t largest_page(const ElfFile& file) {
  return file.header().e_machine == EM_X86_64 ? 4096 : 65536;
}

// Returns where they start.
inline std::uint64_t append(std::string& to, const void* bytes, std::size_t size) {
  to.resize(round_up(to.size(), 8));
  to.append(static_cast<const char*>(bytes), size);
  return to.size() - size;
}

inline void write_at(const Descriptor& file, std::uint64_t offset, std::string_view bytes,
                     const std::string& action) {
  while (!bytes.empty()) {
    const ssize_t count =
        checked(TEMP_FAILURE_RETRY(pwrite(file.get(), bytes.data(), bytes.size(), offset)), action.c_str());
    bytes.remove_prefix(count);
    offset += count;
  }
}

inline Descriptor create_program(const std::string& path, const std::string& action) {
  return Descriptor(
      checked(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700), action.c_str()));
}

// Writes a copy of the file with one more segment, which holds the chunks. Every reference leads there. The
// old code stays intact. Without `source`, only the libraries change. Debug information is left out. Throws
// InputError.
class LayoutWriter {
 public:
  LayoutWriter(const ElfFile& file, const MovableFile* source, const LayoutRequest& request)
      : source_(source),
        file_(file),
        request_(request),
        header_(file_.header()),
        sections_(file_.sections().begin(), file_.sections().end()),
        image_(file_.image()) {
    // Before Linux 5.18, the kernel finds the program headers only if addresses and offsets keep in step.
    const Elf64_Phdr* first = file_.find_segment(PT_LOAD);
    if (first != nullptr) added_offset_ = request.start - (first->p_vaddr - first->p_offset);
    if (first == nullptr || added_offset_ < image_.size() || added_offset_ > request.start)
      throw UnusableFile("has unusual segments");
  }

  void write() {
    if (source_ != nullptr) move_code();
    if (!request_.libraries.empty()) redirect_libraries();
    add_program_headers();
    if (!sections_.empty()) add_sections();
    store(image_, 0, header_);

    const std::string action = "write " + request_.path;
    const Descriptor file = create_program(request_.path, action);
    write_at(file, 0, image_, action);
    write_at(file, added_offset_, added_, action);
  }

 private:
  std::int64_t shift(std::uint32_t chunk) const {
    if (chunk == CodeMap::no_chunk) return 0;
    return request_.start + request_.offsets[chunk] - source_->chunks[chunk].start;
  }

  void move_code() {
    add_code();
    for (const Reference& reference : source_->references) update(reference);
    header_.e_entry += shift(source_->chunk_at(header_.e_entry));
    sort_unwind_table(file_, image_);
    change_build_id();
  }

  void add_code() {
    const char trap = source_->machine->facts.trap;
    const std::vector<Chunk>& chunks = source_->chunks;
    for (std::size_t i = 0; i < chunks.size(); ++i) {
      added_.resize(std::max(added_.size(), request_.offsets[i] + chunks[i].size + 64), trap);
      file_.bytes_at(chunks[i].start, chunks[i].size).copy(&added_[request_.offsets[i]], chunks[i].size);
    }
    for (const CodeMap::Entry& function : source_->functions) {
      if (function.chunk == CodeMap::no_chunk || !function.body) continue;
      for (const auto& [place, bits] : function.body->originals)
        store(added_, place + shift(function.chunk) - request_.start, bits);
    }
    // It takes the number of a section that is left out, so that all others keep theirs.
    const auto& all = file_.sections();
    const auto spare = std::find_if(all.begin(), all.end(), [this](const Section& section) {
      return section.is_link_relocations() && file_.section(section.sh_info).is_code();
    });
    code_section_ = spare - all.begin();
    sections_[code_section_] = {.sh_name = file_.section(spare->sh_info).sh_name,
                                .sh_type = SHT_PROGBITS,
                                .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                .sh_addr = request_.start,
                                .sh_offset = added_offset_,
                                .sh_size = added_.size(),
                                .sh_addralign = 64};
  }

  void update(const Reference& reference) {
    const bool has_moved = reference.home != CodeMap::no_chunk;
    std::string& bytes = has_moved ? added_ : image_;
    const std::uint64_t offset =
        has_moved ? reference.place + shift(reference.home) - request_.start
                  : file_.offset_of(reference.place, reference.field == Field::pointer ? 8 : 4);
    const Move move{.place = reference.place + shift(reference.home),
                    .target = reference.address + shift(reference.target),
                    .change = shift(reference.target) - (reference.is_relative ? shift(reference.home) : 0)};
    if (!source_->machine->rewrite(bytes, offset, reference.field, move))
      throw UnusableFile("is too large for its code to be moved");
  }

  // A path in DT_NEEDED wins over every search path. The new names need a longer string table.
  void redirect_libraries() {
    const std::string_view old_strings = file_.dynamic_strings();
    std::string strings(old_strings);
    const auto redirected = [&](std::uint32_t name) -> std::uint32_t {
      const auto found = request_.libraries.find(std::string(string_at(old_strings, name)));
      if (found == request_.libraries.end()) return name;
      return append(strings, found->second.c_str(), found->second.size() + 1);
    };
    std::vector<Elf64_Dyn> entries = file_.dynamic_entries();
    for (Elf64_Dyn& entry : entries) {
      if (entry.d_tag == DT_NEEDED) entry.d_un.d_val = redirected(entry.d_un.d_val);
      if (entry.d_tag != DT_VERNEED) continue;
      for (Address place = entry.d_un.d_ptr, step = 1; step != 0; place += step) {
        auto versions = file_.at<Elf64_Verneed>(place);
        versions.vn_file = redirected(versions.vn_file);
        store(image_, file_.offset_of(place, sizeof versions), versions);
        step = versions.vn_next;
      }
    }
    const std::uint64_t start = append(added_, strings.data(), strings.size());
    std::uint64_t offset = file_.offset_of(file_.find_segment(PT_DYNAMIC)->p_vaddr, sizeof(Elf64_Dyn));
    for (Elf64_Dyn& entry : entries) {
      if (entry.d_tag == DT_STRTAB) entry.d_un.d_ptr = request_.start + start;
      if (entry.d_tag == DT_STRSZ) entry.d_un.d_val = strings.size();
      if (entry.d_tag != DT_INIT && entry.d_tag != DT_FINI) store(image_, offset, entry);
      offset += sizeof entry;
    }
    for (Elf64_Shdr& section : sections_) {
      if (section.sh_type != SHT_STRTAB || (section.sh_flags & SHF_ALLOC) == 0) continue;
      section.sh_addr = request_.start + start;
      section.sh_offset = added_offset_ + start;
      section.sh_size = strings.size();
    }
  }

  // Tools look up symbols and debug information by this id, and those of the original would mislead them.
  void change_build_id() {
    constexpr std::uint64_t before_id = sizeof(Elf64_Nhdr) + sizeof "GNU";
    for (const Section& section : file_.sections()) {
      if (section.name != ".note.gnu.build-id" || section.sh_size < before_id + 8) continue;
      const std::uint64_t offset = file_.offset_of(section.sh_addr + before_id, 8);
      store(image_, offset, stats::derive_seed(load<std::uint64_t>(image_, offset), request_.path, 0));
    }
  }

  // There is no room for another where they are, so they move to the new segment.
  void add_program_headers() {
    std::vector<Elf64_Phdr> segments = file_.segments();
    const std::uint64_t start = round_up(added_.size(), 8);
    const std::uint64_t size = (segments.size() + 1) * sizeof(Elf64_Phdr);
    const auto part = [this](std::uint32_t type, std::uint32_t flags, std::uint64_t from,
                             std::uint64_t bytes) {
      const Address address = request_.start + from;
      const std::uint64_t alignment = type == PT_LOAD ? largest_page(file_) : 8;
      return Elf64_Phdr{type, flags, added_offset_ + from, address, address, bytes, bytes, alignment};
    };
    for (Elf64_Phdr& segment : segments) {
      if (segment.p_type == PT_PHDR) segment = part(PT_PHDR, PF_R, start, size);
    }
    const auto is_loaded = [](const Elf64_Phdr& segment) { return segment.p_type == PT_LOAD; };
    segments.insert(std::find_if(segments.rbegin(), segments.rend(), is_loaded).base(),
                    part(PT_LOAD, PF_R | PF_X, 0, start + size));
    header_.e_phoff = added_offset_ + append(added_, segments.data(), size);
    header_.e_phnum = segments.size();
  }

  void move_symbols(std::string& bytes, std::uint64_t from, std::uint64_t size) const {
    for (std::uint64_t offset = from; source_ != nullptr && offset < from + size;
         offset += sizeof(Elf64_Sym)) {
      auto symbol = load<Elf64_Sym>(bytes, offset);
      if (!file_.is_in_code(symbol) || ELF64_ST_TYPE(symbol.st_info) == STT_SECTION) continue;
      const std::uint32_t chunk = source_->chunk_at(symbol.st_value);
      if (chunk == CodeMap::no_chunk) continue;
      symbol.st_value += shift(chunk);
      symbol.st_shndx = code_section_;
      store(bytes, offset, symbol);
    }
  }

  void add_sections() {
    for (std::size_t i = 1; i < sections_.size(); ++i) {
      const Section& section = file_.section(i);
      if (section.sh_type == SHT_DYNSYM)
        move_symbols(image_, file_.offset_of(section.sh_addr, section.sh_size), section.sh_size);
      if (section.is_loaded() || i == code_section_) continue;
      if (section.is_link_relocations() || section.is_debug_information()) {
        sections_[i] = {};
        continue;
      }
      const std::uint64_t start =
          append(added_, section.unloaded_bytes.data(), section.unloaded_bytes.size());
      if (section.sh_type == SHT_SYMTAB) move_symbols(added_, start, section.unloaded_bytes.size());
      sections_[i].sh_offset = added_offset_ + start;
    }
    header_.e_shoff = added_offset_ + append(added_, sections_.data(), sections_.size() * sizeof(Elf64_Shdr));
  }

  const MovableFile* source_;
  const ElfFile& file_;
  const LayoutRequest& request_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> sections_;
  std::string image_;
  std::string added_;  // the new segment, then what is not loaded
  std::uint64_t added_offset_ = 0;
  std::size_t code_section_ = 0;
};

// Writes the bytes anew, since a copy that the file system makes may share the original's pages. Long debug
// information becomes a hole. Throws InputError.
inline void write_copy(const ElfFile& file, const std::string& from, const std::string& to) {
  const std::string action = "copy " + from + " to " + to;
  const Descriptor source(checked(open(from.c_str(), O_RDONLY | O_CLOEXEC), action.c_str()));
  const Descriptor copy = create_program(to, action);
  std::string piece(1 << 20, '\0');
  for (std::uint64_t offset = 0, size = 1; size != 0; offset += size) {
    for (const Section& section : file.sections()) {
      const std::uint64_t within = offset - section.sh_offset;
      if (within < section.sh_size && section.is_debug_information()) offset += section.sh_size - within;
    }
    size =
        checked(TEMP_FAILURE_RETRY(pread(source.get(), piece.data(), piece.size(), offset)), action.c_str());
    write_at(copy, offset, {piece.data(), size}, action);
  }
}

}  // namespace benchrun::runner::layouts
