#pragma once

#include <boost/container_hash/hash.hpp>

#include "binary/code_file.hpp"
#include "binary/code_map.hpp"
#include "binary/x86_64.hpp"

namespace benchrun::runner::reach {

using namespace binary;

inline constexpr std::uint32_t no_part = UINT32_MAX;

// A function, a variable, or bytes without a name.
struct Part {
  enum class Kind {
    function,
    variable,
    cases,     // the jump tables of one function
    constant,  // known by its contents alone,
    label,     // and never named from outside itself
    root       // a section that is used without being named, as that of constructors is
  };

  // An address that it holds.
  struct Link {
    Address place = 0;  // 0 if the whole function depends on it
    std::uint32_t target = no_part;
    std::size_t meaning = 0;  // equal for what is the same in two builds, wherever it lies
    bool is_call = false;
    bool is_read = false;  // even if it is code
    // Set where the linker says only that it means something in this section: a compiler may name an array by
    // an address outside it.
    const Section* loose_in = nullptr;
    Address address = 0;
  };

  Kind kind = Kind::constant;
  Address start = 0;
  std::uint64_t size = 0;
  const Section* section = nullptr;
  std::string_view name;
  std::string_view source_file;  // of a static variable, or of a function's compilation; empty if not known
  bool is_static = false;
  const FunctionBody* body = nullptr;  // if it is surely instructions
  std::string key;                     // unique, and the same in another build; empty without a name
  std::vector<Link> links;             // by place
};

using Kind = Part::Kind;

template <class... Values>
std::size_t hash_of(const Values&... values) {
  std::size_t hash = 0;
  (boost::hash_combine(hash, std::hash<Values>()(values)), ...);
  return hash;
}

inline bool starts_with_any(std::string_view name, std::initializer_list<const char*> prefixes) {
  return std::ranges::any_of(prefixes, [name](const char* prefix) { return name.starts_with(prefix); });
}

inline bool holds_data(const Section& section) {
  const auto types = {SHT_PROGBITS, SHT_NOBITS, SHT_INIT_ARRAY, SHT_FINI_ARRAY, SHT_PREINIT_ARRAY};
  return section.is_loaded() && !section.is_code() && section.sh_size > 0 &&
         std::ranges::count(types, section.sh_type) != 0 &&
         !starts_with_any(section.name, {".got", ".eh_frame", ".sframe", ".tbss", ".relro_padding"});
}

inline bool is_used_by_name(const Section& section) {
  return starts_with_any(section.name, {".rodata", ".data", ".bss", ".lrodata", ".ldata", ".lbss", ".dynbss",
                                        ".copyrel", ".gcc_except_table"});
}

inline std::string_view without_cold(std::string_view name) { return name.substr(0, name.find(".cold")); }

inline std::uint64_t field_size(const Relocation& relocation) {
  using enum Relocation::Kind;
  return relocation.kind == pointer ? 8 : relocation.kind == other || relocation.kind == unknown ? 0 : 4;
}

// The linker lays a text that ends another within that one, so the next label need not be its end.
inline std::uint64_t size_of_text(std::string_view rest, std::uint64_t to_next_label) {
  const bool is_wide = to_next_label >= 4 && rest[1] == 0 && rest[3] == 0;
  return std::max(to_next_label,
                  std::min(rest.find(std::string_view("\0\0\0\0", is_wide ? 4 : 1)), rest.size()));
}

// A program or library cut into parts that can be held against those of another build.
class Parts {
 public:
  // `image` is the file's, but for what may differ without consequence. Throws UnusableFile.
  Parts(const ElfFile& linked, std::string image, CodeFile& debug)
      : file(linked), image_(std::move(image)), code_(x86_64::make_machine(linked)) {
    for (const auto& [place, target] : code_.table_entries) pointers_[place] = target;
    for (const Section& table : file.sections()) {
      if (table.sh_type != SHT_RELA || !table.is_loaded()) continue;
      for (const auto& entry : load_all<Elf64_Rela>(file.bytes_of(table))) {
        if (code_.function_at(entry.r_offset) != nullptr) throw UnusableFile("has text relocations");
        if (ELF64_R_TYPE(entry.r_info) == R_X86_64_RELATIVE) pointers_[entry.r_offset] = entry.r_addend;
      }
    }
    const std::vector<Part> marks = marks_in_data();
    for (const Section& section : file.sections()) {
      if (!holds_data(section)) continue;
      add_data(section,
               {std::ranges::lower_bound(marks, section.sh_addr, {}, &Part::start),
                std::ranges::lower_bound(marks, section.sh_addr + section.sh_size, {}, &Part::start)});
    }
    add_functions(debug);
    std::ranges::stable_sort(parts_, {}, &Part::start);
    std::unordered_map<std::string, int> uses;
    for (Part& part : parts_) {
      if (!part.key.empty()) part.key += " " + std::to_string(uses[part.key]++);
    }
    for (Part& part : parts_) add_links(part);
    add_unseen_links();
    resolve_meanings();
  }

  const std::vector<Part>& all() const { return parts_; }

  // The last that starts at or before it, in that section.
  std::uint32_t index_at(Address address, const Section* section) const {
    const auto after = std::ranges::upper_bound(parts_, address, {}, &Part::start);
    const bool is_within = after != parts_.begin() && after[-1].section == section &&
                           address - section->sh_addr < section->sh_size;
    return is_within ? after - parts_.begin() - 1 : no_part;
  }

  std::uint32_t function_at(Address address) const {
    return index_at(address, file.code_section_at(address));
  }

  // With zeros in the place of addresses. Empty for what starts as zeros.
  std::string_view bytes_of(const Part& part) const {
    if (part.section->sh_type == SHT_NOBITS) return {};
    const auto bytes = std::string_view(image_).substr(file.offset_of(part.start, part.size), part.size);
    // What has no name may end in padding.
    return part.key.empty() ? bytes.substr(0, bytes.find_last_not_of('\0') + 1) : bytes;
  }

  Address instruction_at(const Part& function, Address place) const {
    while (place > function.start && !function.body->instruction_starts[place - function.start]) --place;
    return place;
  }

  const ElfFile& file;

 private:
  // A source counts as known only where symbols and debug information agree on its name.
  void add_functions(CodeFile& debug) {
    std::set<std::string_view> sources, compiled;
    for (const Symbol& symbol : code_.symbols) {
      if (symbol.type() == STT_FILE) sources.insert(symbol.name);
    }
    for (const CodeMap::Entry& function : code_.functions) {
      const std::string unit = debug.unit_at(function.start);
      auto source = sources.find(unit);
      if (source == sources.end()) source = sources.find(std::string_view(unit).substr(unit.rfind('/') + 1));
      parts_.push_back({Kind::function, function.start, function.size(), file.code_section_at(function.start),
                        function.name,
                        unit.empty()              ? "[other]"
                        : source != sources.end() ? *source
                                                  : ""});
      parts_.back().body = function.body && function.is_declared ? &*function.body : nullptr;
      parts_.back().key = stable_name(function.name) + " " + std::string(function.source_file);
      compiled.insert(parts_.back().source_file);
    }
    for (Part& part : parts_) {
      if (!compiled.contains(part.source_file)) part.source_file = {};
    }
  }

  bool starts_text(Address address) const {
    return file.find_offset(address - 1, 2) && file.at<char>(address - 1) == 0 && file.at<char>(address) != 0;
  }

  // Where something is known to start. What has no size reaches up to the next.
  std::vector<Part> marks_in_data() const {
    std::vector<Part> marks, texts;
    std::string_view source;
    for (const Symbol& symbol : code_.symbols) {
      if (symbol.type() == STT_FILE) source = symbol.name;
      const bool is_label = symbol.name.starts_with(".L");
      if (symbol.st_shndx >= file.sections().size() || symbol.type() == STT_TLS ||
          (symbol.st_size == 0 && !is_label))
        continue;
      const Section& section = file.section(symbol.st_shndx);
      if (!holds_data(section)) continue;
      const bool is_static = ELF64_ST_BIND(symbol.st_info) == STB_LOCAL && !source.empty();
      const std::string name = stable_name(symbol.name);
      // The numbers in names such as CSWTCH.12 change with unrelated code.
      const bool is_numbered = is_static && name != symbol.name && (section.sh_flags & SHF_WRITE) == 0;
      marks.push_back({is_label      ? Kind::label
                       : is_numbered ? Kind::constant
                                     : Kind::variable,
                       symbol.st_value, symbol.st_size, nullptr, symbol.name, is_static ? source : "",
                       is_static && !is_label});
      if (marks.back().kind == Kind::variable)
        marks.back().key = name + " " + std::string(marks.back().source_file);
    }
    for (const UnwindEntry& entry : read_unwind_table(file))
      marks.push_back({Kind::label, handlers_of(entry)});
    for (const Relocation& relocation : code_.relocations) {
      if (relocation.is_in_code || relocation.named_function != 0) continue;
      const Address target = address_in(relocation);
      // A text that only a table points to has no label.
      if (relocation.refers_to_data && code_.symbols[relocation.symbol].type() == STT_SECTION &&
          starts_text(target))
        texts.push_back({.start = target, .name = "text"});
      if (!relocation.refers_to_code) continue;
      const CodeMap::Entry* function = code_.function_at(target);
      // A case that cannot happen leads to the end of its function.
      const bool starts_whole =
          function != nullptr && function->start == target && without_cold(function->name) == function->name;
      const bool goes_on = !marks.empty() && marks.back().kind == Kind::cases &&
                           marks.back().start + marks.back().size == relocation.place;
      if (function == nullptr || starts_whole) function = goes_on ? code_.function_at(target - 1) : nullptr;
      if (function == nullptr) continue;
      const std::string_view owner = without_cold(function->name);
      if (!goes_on || marks.back().name != owner)
        marks.push_back({.kind = Kind::cases,
                         .start = relocation.place,
                         .name = owner,
                         .key = "cases of " + stable_name(owner)});
      marks.back().size += field_size(relocation);
    }
    marks.insert(marks.end(), texts.begin(), texts.end());
    std::ranges::sort(marks, {}, [](const Part& mark) {
      return std::tuple(mark.start, ~mark.size, mark.kind == Kind::constant, mark.kind, mark.name);
    });
    return marks;
  }

  // Every byte gets a part, but for zeros between two: they count as the end of the first.
  void add_data(const Section& section, std::span<const Part> marks) {
    const Address end = section.sh_addr + section.sh_size;
    if (!is_used_by_name(section)) {
      parts_.push_back({.kind = Kind::root,
                        .start = section.sh_addr,
                        .size = section.sh_size,
                        .section = &section,
                        .name = section.name,
                        .key = std::string(section.name)});
      return;
    }
    Address done = section.sh_addr;
    const auto add_gap = [&](Address to) {
      const Part gap{.start = done, .size = to - done, .section = &section};
      if (to > done && (done == section.sh_addr || !bytes_of(gap).empty() ||
                        !relocations_between(code_.relocations, done, to).empty()))
        parts_.push_back(gap);
    };
    for (const Part& mark : marks) {
      if (mark.size > end - mark.start) throw_damaged("a variable reaches beyond its section");
      if (mark.start < done) {
        done = std::max(done, mark.start + mark.size);
        parts_.back().size = std::max(parts_.back().size, done - parts_.back().start);
        continue;
      }
      add_gap(mark.start);
      Part& part = parts_.emplace_back(mark);
      part.section = &section;
      const auto next = std::ranges::upper_bound(marks, mark.start, {}, &Part::start);
      done = mark.size > 0 ? mark.start + mark.size : next != marks.end() ? next->start : end;
      part.size = done - mark.start;
      if (mark.size == 0 && !mark.name.empty() && section.sh_type != SHT_NOBITS)
        part.size = size_of_text(file.bytes_at(mark.start, end - mark.start), part.size);
    }
    add_gap(end);
  }

  // Where the table of a function's exception handlers is; 0 if it has none.
  Address handlers_of(const UnwindEntry& entry) const {
    const Address field = entry.rules_field + 9;
    const auto size = file.at<std::uint8_t>(field - 1);
    const Section* tables = size == 4 || size == 8 ? file.find_section(".gcc_except_table") : nullptr;
    const Address value = tables != nullptr ? file.at<std::int32_t>(field) : 0;
    if (value == 0) return 0;
    return value - tables->sh_addr < tables->sh_size && file.header().e_type == ET_EXEC ? value
                                                                                        : field + value;
  }

  void add_links(Part& part) {
    const auto mask = [this](Address place, std::uint64_t size) {
      image_.replace(file.offset_of(place, size), size, size, '\0');
    };
    const Address end = part.start + part.size;
    std::set<const Relocation*> in_operands;
    for (const Operand& operand : part.body != nullptr ? part.body->operands : std::span<const Operand>()) {
      const auto own =
          relocations_between(code_.relocations, operand.place, operand.place + (operand.is_short() ? 1 : 2));
      const Relocation* relocation = own.empty() ? nullptr : &own.front();
      // Within the function, or at its end for a case that cannot happen, the bytes say it all.
      if (relocation == nullptr && operand.target - part.start < part.size) continue;
      if (relocation != nullptr) in_operands.insert(relocation);
      part.links.push_back(link_of(part, relocation, &operand));
      mask(operand.place, operand.is_short() ? 1 : 4);
    }
    for (const Relocation& relocation : relocations_between(code_.relocations, part.start, end)) {
      if (in_operands.contains(&relocation)) continue;
      const Part::Link link = part.links.emplace_back(link_of(part, &relocation, nullptr));
      mask(relocation.place, field_size(relocation));
      // It may be meant as the end of the array before it.
      const std::uint32_t before = link.target != no_part && link.meaning == 0
                                       ? index_at(link.address - 1, parts_[link.target].section)
                                       : no_part;
      if (before != no_part && parts_[before].is_static &&
          parts_[before].start + parts_[before].size == link.address)
        part.links.push_back({.place = link.place, .target = before});
    }
  }

  // One of the two may be null.
  Part::Link link_of(const Part& home, const Relocation* relocation, const Operand* operand) const {
    Part::Link link{.place = operand != nullptr ? operand->place : relocation->place,
                    .is_call = operand != nullptr && operand->use == Operand::Use::branch,
                    .is_read = operand != nullptr && operand->use == Operand::Use::memory,
                    .address = operand != nullptr ? operand->target : address_in(*relocation)};
    const Symbol* symbol = relocation != nullptr ? &code_.symbols[relocation->symbol] : nullptr;
    const bool is_defined =
        symbol != nullptr && symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < file.sections().size();
    const Section* section = is_defined ? &file.section(symbol->st_shndx) : nullptr;
    if (symbol == nullptr) section = home.section;
    const bool is_thread_local = section != nullptr && (section->sh_flags & SHF_TLS) != 0;
    const bool is_inside = section != nullptr && link.address - section->sh_addr < section->sh_size;

    if (link.is_read && is_inside && home.body != nullptr &&
        (section->sh_flags & (SHF_WRITE | SHF_EXECINSTR)) == 0) {
      const Address instruction = instruction_at(home, link.place);
      const std::size_t size =
          x86_64::access_size(file.bytes_at(instruction, home.start + home.size - instruction));
      if (size > 0 && relocations_between(code_.relocations, link.address, link.address + size).empty()) {
        link.meaning = hash_of(std::string_view(image_).substr(file.offset_of(link.address, size), size));
        return link;
      }
    }
    if (symbol != nullptr && (symbol->type() != STT_SECTION || is_thread_local || section == nullptr)) {
      link.target = is_thread_local ? no_part : index_at(symbol->st_value, section);
      const bool is_part = link.target != no_part && (symbol->st_size > 0 || symbol->name.starts_with(".L"));
      const bool is_address = !is_thread_local && symbol->st_shndx != SHN_ABS;
      // A way through the linker's tables takes longer.
      const bool is_direct = operand == nullptr || link.address - relocation->target <= 8;
      link.meaning = hash_of(is_part ? "" : stable_name(symbol->name), is_direct,
                             relocation->target - (is_part      ? parts_[link.target].start
                                                   : is_address ? symbol->st_value
                                                                : 0));
      link.is_read &= is_direct;
      return link;
    }
    link.target = index_at(link.address, section);
    // Which longer text the linker has laid this one into is chance.
    const bool is_pointer =
        home.kind != Kind::function && relocation != nullptr && relocation->kind == Relocation::Kind::pointer;
    const Part* host = link.target != no_part && is_pointer ? &parts_[link.target] : nullptr;
    if (host != nullptr && (host->kind == Kind::label || host->name == "text") && host->key.empty() &&
        relocations_between(code_.relocations, host->start, host->start + host->size).empty()) {
      const std::string_view text = bytes_of(*host);
      return {.place = link.place,
              .meaning = hash_of(text.substr(std::min(link.address - host->start, text.size())))};
    }
    const Address origin = link.target != no_part
                               ? parts_[link.target].start
                               : section->sh_addr + (link.address < section->sh_addr ? 0 : section->sh_size);
    link.meaning =
        link.target != no_part ? link.address - origin : hash_of(section->name, link.address - origin);
    link.is_read |= home.kind == Kind::function && section->is_code() && !link.is_call && link.meaning != 0 &&
                    origin != home.start;
    // People write pointers to the start of a variable or a text; only compilers add a bias.
    const bool is_plain = home.kind != Kind::function && link.target != no_part && link.meaning == 0;
    if (!section->is_code() && !link.is_read && !is_plain) link.loose_in = section;
    return link;
  }

  Address address_in(const Relocation& relocation) const {
    using enum Relocation::Kind;
    if (const auto found = pointers_.find(relocation.place); found != pointers_.end()) return found->second;
    if (relocation.kind == pointer) return file.at<Address>(relocation.place);
    if (relocation.kind == short_pointer) return file.at<std::uint32_t>(relocation.place);
    return relocation.kind == distance ? relocation.place + file.at<std::int32_t>(relocation.place)
                                       : relocation.target;
  }

  // What steers a function without being named by its instructions.
  void add_unseen_links() {
    const Section* handlers = file.find_section(".gcc_except_table");
    for (const UnwindEntry& entry : read_unwind_table(file)) {
      const std::uint32_t function = function_at(entry.start);
      const std::uint32_t table = index_at(handlers_of(entry), handlers);
      if (function != no_part && table != no_part) parts_[function].links.push_back({.target = table});
    }
    for (const Part& table : parts_) {
      if (table.kind != Kind::cases) continue;
      std::set<std::uint32_t> owners;
      for (const Part::Link& link : table.links) owners.insert(link.target);
      for (const std::uint32_t owner : owners) {
        if (owner != no_part && without_cold(parts_[owner].name) == table.name)
          parts_[owner].links.push_back({.target = static_cast<std::uint32_t>(&table - parts_.data())});
      }
    }
  }

  void resolve_meanings() {
    std::vector<std::size_t> identities;
    identities.reserve(parts_.size());
    for (const Part& part : parts_)
      identities.push_back(hash_of(part.key.empty() ? bytes_of(part) : part.key));
    // Twice, so that what has no name is known by what it leads to as well.
    std::vector<std::size_t> deeper = identities;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      for (const Part::Link& link : parts_[i].key.empty() ? parts_[i].links : std::span<const Part::Link>())
        deeper[i] = hash_of(deeper[i], link.place - parts_[i].start, link.meaning,
                            link.target != no_part ? identities[link.target] : 0);
    }
    for (Part& part : parts_) {
      for (Part::Link& link : part.links)
        link.meaning = hash_of(link.meaning, link.target != no_part ? deeper[link.target] : 0);
      std::ranges::stable_sort(part.links, {}, &Part::Link::place);
    }
  }

  std::string image_;
  const CodeMap code_;
  std::unordered_map<Address, Address> pointers_;  // by place, where the file's own bytes do not give them
  std::vector<Part> parts_;                        // by address
};

}  // namespace benchrun::runner::reach
