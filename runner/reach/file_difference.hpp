#pragma once

#include <dlfcn.h>

#include "reach/parts.hpp"
#include "reach/trees.hpp"

namespace benchrun::runner::reach {

// Where a function may behave otherwise than on the other side.
struct Change {
  // The later wins.
  enum class Cause { possibly_data, named, bytes };
  std::uint32_t other = no_part;
  bool is_whole = false;
  std::map<std::uint64_t, Cause> instructions;  // by offset, which is the same on both sides
};

using Link = Part::Link;
using Cause = Change::Cause;

// How far from an array its address is looked for, where its source is not known.
inline constexpr Address widest_bias = 4096;
inline constexpr std::uint64_t cache_line = 64;

// Offers each link that may name a marked part to `follow`, and marks its holder if that agrees.
inline void spread(const Parts& parts, std::vector<bool>& marked,
                   const std::function<bool(std::uint32_t holder, const Link&, bool is_sure)>& follow) {
  using Naming = std::pair<std::uint32_t, const Link*>;
  const std::vector<Part>& all = parts.all();
  std::vector<std::vector<Naming>> namers(all.size());
  // Each loose link is offered once, and then taken out. Those that lie outside their section come last.
  std::map<const Section*, std::multimap<Address, Naming>> by_address;
  std::map<const Section*, std::multimap<std::string_view, Naming>> by_source;
  std::vector<std::uint32_t> open;
  for (std::uint32_t i = 0; i < all.size(); ++i) {
    if (marked[i]) open.push_back(i);
    for (const Link& link : all[i].links) {
      if (link.target != no_part) namers[link.target].emplace_back(i, &link);
      if (link.loose_in == nullptr) continue;
      by_address[link.loose_in].emplace(link.target != no_part ? link.address : UINT64_MAX, Naming(i, &link));
      by_source[link.loose_in].emplace(all[i].source_file, Naming(i, &link));
    }
  }
  const auto offer = [&](const Naming& naming, bool is_sure) {
    if (!follow(naming.first, *naming.second, is_sure) || marked[naming.first]) return;
    marked[naming.first] = true;
    open.push_back(naming.first);
  };
  const auto take = [&](auto& links, auto first, auto last) {
    for (; first != last; first = links.erase(first)) offer(first->second, false);
  };
  // Clang may name a global variable of the same source as it names a static one.
  const Section* compilers = parts.file.find_section(".comment");
  const bool has_aliases =
      compilers != nullptr && compilers->unloaded_bytes.find("clang") != std::string::npos;

  while (!open.empty()) {
    const std::uint32_t index = open.back();
    const Part& part = all[index];
    open.pop_back();
    for (const Naming& naming : namers[index]) offer(naming, true);
    const bool is_data = part.kind == Part::Kind::variable || part.kind == Part::Kind::constant;
    if (!is_data || part.size <= sizeof(Address) || part.section->sh_type == SHT_NOBITS) continue;
    auto& near = by_address[part.section];
    auto& of_source = by_source[part.section];
    if (part.is_static && part.source_file.empty()) {
      take(of_source, of_source.begin(), of_source.end());
    } else if (part.is_static) {
      for (const std::string_view source : {part.source_file, {}})
        take(of_source, of_source.lower_bound(source), of_source.upper_bound(source));
    } else if (part.key.empty() || has_aliases) {
      take(near, near.lower_bound(part.start - std::min(part.start, widest_bias)),
           near.upper_bound(part.start + part.size + widest_bias));
      take(near, near.lower_bound(UINT64_MAX), near.end());
    }
  }
}

inline std::string links_text(const Part& part) {
  std::string text;
  for (const Link& link : part.links)
    text += fmt::format("{} {}\n", link.place == 0 ? 0 : link.place - part.start, link.meaning);
  return text;
}

// Its alignment, and its neighbours in a cache line, may be what was changed.
inline std::uint64_t place_in_line(const Part& part) {
  // The linker moves all tables of pointers with the end of the code.
  const bool is_placed = part.kind == Part::Kind::variable &&
                         !part.section->name.starts_with(".data.rel.ro") && !part.name.starts_with("_ZT") &&
                         !is_harness_symbol(part.name);
  const bool matters = is_placed && ((part.section->sh_flags & SHF_WRITE) != 0 || part.size >= cache_line);
  return matters ? part.start % cache_line : 0;
}

// What the loader goes by, beside the parts.
inline std::string way_of_loading(const Parts& parts) {
  const ElfFile& file = parts.file;
  const auto function_at = [&](Address address) {
    const std::uint32_t index = parts.function_at(address);
    return index != no_part ? parts.all()[index].key : "";
  };
  std::string text = function_at(file.header().e_entry) + std::to_string(file.header().e_type);
  for (const std::string& name : file.dynamic_names(DT_NEEDED)) text += name;
  for (const auto& [tag, value] : file.dynamic_entries()) {
    if (tag == DT_FLAGS || tag == DT_FLAGS_1) text += fmt::format(" {}={}", tag, value.d_val);
    if (tag == DT_INIT || tag == DT_FINI) text += function_at(value.d_ptr);
  }
  for (const Elf64_Phdr& segment : file.segments()) {
    if (segment.p_type == PT_TLS || segment.p_type == PT_GNU_STACK)
      text += fmt::format(" {}", segment.p_memsz);
    if (segment.p_type == PT_TLS || segment.p_type == PT_LOAD)
      text += fmt::format(" {} {}", segment.p_flags, segment.p_align);
  }
  for (const Section& section : file.sections()) text += holds_stubs(section) ? section.name : "";
  return text;
}

// A function of this name takes the place of the system's, also within the system's libraries.
inline bool replaces_system(std::string_view name) {
  return dlsym(RTLD_DEFAULT, std::string(name).c_str()) != nullptr;
}

// What differs between two builds of a program or library. What is in doubt differs.
class FileDifference {
 public:
  FileDifference(const std::array<std::string, 2>& both, const Trees& trees) : paths(both) {
    try {
      std::array<std::string, 2> images;
      for (const std::size_t side : {0, 1})
        images[side] = trees.image_of(sides[side].file.emplace(paths[side]), side);
      if (images[0] == images[1]) return;
      for (const std::size_t side : {0, 1})
        sides[side].parts.emplace(*sides[side].file, std::move(images[side]),
                                  sides[side].debug.emplace(paths[side]));
      if (way_of_loading(*sides[0].parts) != way_of_loading(*sides[1].parts))
        for_all = "differs in its libraries, its thread-local data or how it was linked";
      const std::array differs{compare_parts(0), compare_parts(1)};
      for (Side& side : sides) read_exports(side);
      for (const std::size_t side : {0, 1}) follow_data(side, differs[side]);
    } catch (const UnusableFile& error) {
      for_all = fmt::format("differs, and {}", error.what());
      for (Side& side : sides) {
        side.parts.reset();
        side.functions.clear();
      }
    }
  }

  struct Side {
    std::optional<ElfFile> file;
    std::optional<CodeFile> debug;
    std::optional<Parts> parts;  // none where the files are equal, or cannot be taken apart
    std::map<std::uint32_t, Change> functions;
    std::map<std::string, std::uint32_t> exports;
    std::vector<std::uint32_t> counterparts;  // of each part, on the other side
  };
  const std::array<std::string, 2> paths;
  std::array<Side, 2> sides;
  std::string for_all;     // a clause that says why all who load the file meet a difference
  std::string for_others;  // the same, where other code can look into it by name
  std::set<std::string> lone_exports;
  bool looks_up_names = false;

  // The parts from which a changed function can be reached. Only the harness calls `entries` by address.
  std::vector<bool> leading(std::size_t side, const std::set<std::uint32_t>& entries) const {
    std::vector<bool> leads(sides[side].parts->all().size());
    for (const auto& [index, change] : sides[side].functions) leads[index] = true;
    spread(*sides[side].parts, leads, [&entries](std::uint32_t, const Link& link, bool is_sure) {
      return !is_sure || link.is_call || !entries.contains(link.target);
    });
    return leads;
  }

  // Whether one of those may be entered without a function of this file naming it.
  bool leads_unseen(std::size_t side, const std::vector<bool>& leads) const {
    for (std::size_t i = 0; i < leads.size(); ++i) {
      const Part& part = sides[side].parts->all()[i];
      const bool has_no_trap = part.kind == Part::Kind::function
                                   ? part.body == nullptr
                                   : part.kind == Part::Kind::root && part.section->sh_type == SHT_PROGBITS;
      if (leads[i] && has_no_trap) return true;
    }
    return std::ranges::any_of(sides[side].exports, [&](const auto& named) {
      return leads[named.second] && (looks_up_names || replaces_system(named.first));
    });
  }

 private:
  void read_exports(Side& side) {
    const ElfFile& file = *side.file;
    const std::vector<Symbol> symbols = file.symbols(SHT_DYNSYM);
    const Section* versions = file.find_section(SHT_GNU_versym);
    for (const Symbol& symbol : symbols) {
      looks_up_names |= symbol.name == "dlsym" || symbol.name == "dlvsym";
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= file.sections().size() ||
          symbol.type() == STT_TLS)
        continue;
      const std::uint32_t index = side.parts->index_at(symbol.st_value, &file.section(symbol.st_shndx));
      // The top bit tells an old version from the one that new programs get.
      const bool is_old = versions != nullptr &&
                          load<std::int16_t>(file.bytes_of(*versions), 2 * (&symbol - symbols.data())) < 0;
      if (index != no_part)
        side.exports[std::string(symbol.name) + (is_old ? "@" + side.parts->all()[index].key : "")] = index;
    }
  }

  // Returns the parts that differ in themselves.
  std::vector<bool> compare_parts(std::size_t side) {
    const Parts& own = *sides[side].parts;
    const Parts& others = *sides[1 - side].parts;
    const auto contents_of = [](const Parts& parts, const Part& part) {
      return std::string(parts.bytes_of(part)) + links_text(part);
    };
    std::unordered_map<std::string_view, std::uint32_t> by_key;
    std::unordered_map<std::string, int> surplus;
    for (const Parts* parts : {&own, &others}) {
      for (const Part& part : parts->all()) {
        if (part.key.empty()) surplus[contents_of(*parts, part)] += parts == &own ? 1 : -1;
        if (!part.key.empty() && parts == &others) by_key[part.key] = &part - others.all().data();
      }
    }

    std::vector<bool> differs;
    for (const Part& part : own.all()) {
      const auto found = by_key.find(part.key);
      sides[side].counterparts.push_back(found != by_key.end() ? found->second : no_part);
      const Part* other = found != by_key.end() ? &others.all()[found->second] : nullptr;
      if (part.key.empty()) {
        // Those who name it know it by its contents. This is for those who may mean it.
        const bool matters =
            !part.links.empty() || (part.kind == Part::Kind::constant && !own.bytes_of(part).empty());
        differs.push_back(matters && surplus[contents_of(own, part)] != 0);
      } else {
        differs.push_back(other == nullptr || part.size != other->size ||
                          place_in_line(part) != place_in_line(*other) ||
                          contents_of(own, part) != contents_of(others, *other));
      }
    }
    return differs;
  }

  void follow_data(std::size_t side, std::vector<bool> differs) {
    const Parts& parts = *sides[side].parts;
    const std::vector<Part>& all = parts.all();
    for (std::uint32_t i = 0; i < all.size(); ++i) {
      const Part& part = all[i];
      if (!differs[i] || part.kind != Part::Kind::function) continue;
      const std::uint32_t counterpart = sides[side].counterparts[i];
      const Part* other = counterpart != no_part ? &sides[1 - side].parts->all()[counterpart] : nullptr;
      if (other == nullptr || part.body == nullptr || other->body == nullptr ||
          part.links.size() != other->links.size() ||
          part.body->instruction_starts != other->body->instruction_starts) {
        mark(side, i, 0, Cause::bytes);
        continue;
      }
      const std::array bytes{parts.bytes_of(part), sides[1 - side].parts->bytes_of(*other)};
      for (std::size_t at = 0; at < part.size; ++at) {
        if (bytes[0][at] != bytes[1][at]) mark(side, i, part.start + at, Cause::bytes);
      }
      for (std::size_t at = 0; at < part.links.size(); ++at) {
        const Link &link = part.links[at], &twin = other->links[at];
        if (link.meaning != twin.meaning ||
            (link.place != 0 && link.place - part.start != twin.place - other->start))
          mark(side, i, link.place, Cause::named);
      }
    }

    // Breakpoints show who runs a function. Whoever names changed data may read it.
    spread(parts, differs, [&](std::uint32_t holder, const Link& link, bool is_sure) {
      if (is_sure && all[link.target].body != nullptr && !link.is_read) return false;
      if (all[holder].kind == Part::Kind::function)
        mark(side, holder, link.place, is_sure ? Cause::named : Cause::possibly_data);
      return true;
    });

    for (const auto& [name, index] : sides[side].exports) {
      const auto twin = sides[1 - side].exports.find(name);
      const bool is_lone = twin == sides[1 - side].exports.end();
      const bool leads_elsewhere = is_lone || twin->second != sides[side].counterparts[index];
      const std::string plain = name.substr(0, name.find('@'));
      if (is_lone) lone_exports.insert(plain);
      if (all[index].body != nullptr) {
        if (leads_elsewhere) mark(side, index, all[index].start, Cause::possibly_data);
        if (is_lone && !name.starts_with("_ZN") && !name.starts_with("_ZS") && replaces_system(plain))
          for_all = fmt::format("replaces {} on one side only", function_name(plain));
      } else if ((differs[index] || (leads_elsewhere && !all[index].key.empty())) &&
                 !(is_lone && name.starts_with("_Z"))) {
        for_others = fmt::format("exports {}, which differs", function_name(plain));
      }
    }
    for (std::uint32_t i = 0; i < all.size(); ++i) {
      if (differs[i] && all[i].kind == Part::Kind::root)
        for_all = fmt::format("differs in its section {}", all[i].name);
    }
  }

  // On both sides, since what shows on one of them may be met on the other.
  void mark(std::size_t side, std::uint32_t function, Address place, Cause cause) {
    const Part& part = sides[side].parts->all()[function];
    const std::array indexes{function, sides[side].counterparts[function]};
    for (const std::size_t i : {0, 1}) {
      if (indexes[i] == no_part) continue;
      Change& change = sides[side ^ i].functions[indexes[i]];
      change.other = indexes[1 - i];
      change.is_whole |= place == 0 || part.body == nullptr;
      if (change.is_whole) continue;
      Cause& known = change.instructions[sides[side].parts->instruction_at(part, place) - part.start];
      known = std::max(known, cause);
    }
  }
};

}  // namespace benchrun::runner::reach
