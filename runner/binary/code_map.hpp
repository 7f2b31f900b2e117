#pragma once

#include "binary/machine.hpp"

namespace benchrun::runner::binary {

// Neighbouring functions that can only move together. Most chunks are one function.
struct Chunk {
  Address start = 0;
  std::uint64_t size = 0;
  std::string key;                                // unique in the file, and the same in another build of it
  std::uint64_t residue = 0;                      // its address modulo 16, in every layout
  std::vector<std::uint64_t> unfit_for_page_end;  // offsets that must not fall in the last 8 bytes of a page
  std::vector<std::pair<std::uint64_t, std::uint64_t>> loops;  // the offsets of their first and last bytes
};

// The code of a file, cut into chunks that can move. Code moves only if every reference into it and out of it
// is understood. Code that cannot be decoded is never edited, so all that it may refer to stays with it.
class CodeMap {
 public:
  static constexpr std::uint32_t no_chunk = UINT32_MAX;
  // How far beyond the end of the file the chunks may start.
  static constexpr std::uint64_t spare_distance = 4 << 20;

  struct Entry : Function {
    std::optional<FunctionBody> body;
    std::vector<Operand> guesses;  // without a body
    std::uint32_t chunk = no_chunk;
    bool is_fixed = false;
    bool is_address_taken = false;
    bool is_joined_to_next = false;
  };

  // Only calls go to its copy. The original may be the address by which a program knows a function.
  struct CopiedStub : Stub {
    std::string_view name;  // of the function that it leads to; empty for an ifunc
    std::uint32_t chunk = no_chunk;
  };

  // It must not outlive the machine's file. Throws UnusableFile.
  explicit CodeMap(std::unique_ptr<Machine> its_machine)
      : machine(std::move(its_machine)),
        file(with_relocations(machine->file)),
        symbols(file.symbols(SHT_SYMTAB)),
        relocations(read_relocations(*machine, symbols)) {
    for (const Function& function : find_functions(*machine, symbols)) {
      const auto own = relocations_between(relocations, function.start, function.end);
      Entry& entry = functions.emplace_back(Entry{function, machine->read_body(function, own)});
      if (entry.body && has_impossible_operand(entry)) entry.body.reset();
      if (!entry.body) entry.guesses = machine->guess_operands(function);
      entry.is_fixed = !entry.body || entry.body->holds_data || entry.is_bound_to_section;
    }
    for (std::size_t index = 0; index < functions.size(); ++index) follow_operands(index);
    for (const Relocation& relocation : relocations) follow_relocation(relocation);
    TableReader tables(*this);
    for (const auto& [first, last] : tables.in_doubt) fix_between(first, last);
    table_entries = std::move(tables.entries);
    fix_neighbours_of_unknown_bytes();
    find_stubs();
    is_far = is_beyond_branches();
    if (is_far) fix_both_ends_of_branches();
    form_chunks();
  }

  const Entry* function_at(Address address) const {
    const auto found = std::ranges::upper_bound(functions, address, {}, &Entry::end);
    return found != functions.end() && found->start <= address ? &*found : nullptr;
  }

  std::uint32_t chunk_at(Address address) const {
    const Entry* function = function_at(address);
    return function != nullptr ? function->chunk : no_chunk;
  }

  bool starts_function(Address address) const {
    const Entry* function = function_at(address);
    return function != nullptr && function->start == address;
  }

  bool starts_instruction(Address address) const {
    const Entry* function = function_at(address);
    return function != nullptr && function->body &&
           function->body->instruction_starts[address - function->start];
  }

  const std::unique_ptr<Machine> machine;
  const ElfFile& file;
  const std::vector<Symbol> symbols;
  const std::vector<Relocation> relocations;
  std::vector<Entry> functions;
  std::map<Address, CopiedStub> stubs;
  std::vector<std::pair<Address, Address>> table_entries;  // the place and the target of each
  std::vector<Chunk> chunks;
  bool is_far = false;  // so much data lies between the old code and the moved that a branch may not reach

 private:
  // A relocation shows that a word of data is a distance to code, but not from where. The entries of a jump
  // table count from its start, and nothing marks that.
  //
  // An address that code takes may start a table, or be that of an array minus a bias, and so lie anywhere.
  // So each run of distances is cut into tables in every way that fits. An entry is understood if all ways
  // agree.
  class TableReader {
   public:
    // Needs only the functions of `code`.
    explicit TableReader(const CodeMap& code) : code_(code) {
      for (const Entry& function : code.functions) {
        for (const Operand& operand : function.body ? function.body->operands : function.guesses) {
          if (operand.use == Operand::Use::address) taken_.emplace_back(operand.target, &function);
        }
      }
      std::ranges::sort(taken_);
      taken_.erase(std::unique(taken_.begin(), taken_.end()), taken_.end());

      Address first = 0;
      Address end = 0;
      for (const Relocation& relocation : code.relocations) {
        if (relocation.kind != Relocation::Kind::distance || !relocation.refers_to_code) continue;
        if (relocation.named_function != 0) {
          entries.emplace_back(relocation.place, relocation.named_function);
          continue;
        }
        if (relocation.place != end) read_run(std::exchange(first, relocation.place), end);
        end = relocation.place + 4;
      }
      read_run(first, end);
    }

    std::vector<std::pair<Address, Address>> entries;  // the place and target of those that are understood
    std::vector<std::pair<Address, Address>>
        in_doubt;  // the first and last byte of code that others may mean

   private:
    using Taken = std::pair<Address, const Entry*>;

    struct Table {
      Address start = 0;
      Address end = 0;  // at the latest
    };

    void read_run(Address first, Address end) {
      std::vector<Address> targets((end - first) / 4);
      Address covered = first;
      for (const Table& table : tables_that_fit(first, end)) {
        if (table.start > covered) break;
        covered = std::max(covered, table.end);
        for (Address place = table.start; place < table.end; place += 4)
          add_reading(targets[(place - first) / 4], target_of(place, table.start));
      }
      for (Address place = first; place < end; place += 4) {
        Address& target = targets[(place - first) / 4];
        if (target == 0) {
          doubt_every_reading(place, first, end);
          continue;
        }
        // A list of functions may follow a table, and look like more of it.
        if (is_taken(place) && code_.starts_function(target_of(place, place)))
          add_reading(target, target_of(place, place));
        entries.emplace_back(place, target);
      }
    }

    std::span<const Taken> taken_between(Address from, Address to) const {
      return {std::ranges::lower_bound(taken_, from, {}, &Taken::first),
              std::ranges::lower_bound(taken_, to, {}, &Taken::first)};
    }
    bool is_taken(Address place) const { return !taken_between(place, place + 1).empty(); }
    Address target_of(Address place, Address start) const {
      return start + code_.file.at<std::int32_t>(place);
    }
    void doubt(Address target) { in_doubt.emplace_back(target, target); }

    void add_reading(Address& known, Address target) {
      if (known == 0) known = target;
      if (code_.function_at(known) == code_.function_at(target)) return;
      doubt(known);
      doubt(target);
    }

    // Compilers put cases in the function, in its cold part, and at its end if they cannot happen.
    bool may_be_case(Address target, const Entry& owner) const {
      if (owner.body && !owner.body->has_indirect_jump) return false;
      if (target == owner.end) return true;
      const auto whole = [](std::string_view name) { return name.substr(0, name.find(".cold")); };
      const Entry* part = code_.function_at(target);
      return part != nullptr && (!part->body || code_.starts_instruction(target)) &&
             (part->name.empty() || whole(part->name) == whole(owner.name));
    }

    // In order. Each ends where another starts, or with the run.
    std::vector<Table> tables_that_fit(Address first, Address end) const {
      std::vector<Table> tables;
      std::set<Address> ends{end};
      const std::span<const Taken> taken = taken_between(first, end);
      for (auto next = taken.rbegin(); next != taken.rend(); ++next) {
        const auto& [start, owner] = *next;
        if ((start - first) % 4 != 0) continue;
        Address place = start;
        while (place < end && may_be_case(target_of(place, start), *owner)) place += 4;
        const auto beyond = ends.upper_bound(place);
        if (beyond == ends.begin() || *std::prev(beyond) == start) continue;
        tables.push_back({start, *std::prev(beyond)});
        ends.insert(start);
      }
      std::ranges::reverse(tables);
      return tables;
    }

    // It may count from its own place, from any address nearby that code takes, or from anywhere in the run.
    void doubt_every_reading(Address place, Address first, Address end) {
      constexpr Address largest_bias = 4096;
      const std::size_t before = in_doubt.size();
      for (const auto& [start, owner] :
           taken_between(first - std::min(first, largest_bias), end + largest_bias)) {
        const Address target = target_of(place, start);
        if (may_be_case(target, *owner) ||
            (start >= first && start <= place && code_.starts_function(target)))
          doubt(target);
      }
      const bool has_reading = in_doubt.size() > before;
      in_doubt.emplace_back(target_of(place, has_reading ? place : first), target_of(place, place));
    }

    const CodeMap& code_;
    std::vector<Taken> taken_;
  };

  // An assembler resolves only distances within a section, so any other shows that data was taken for code.
  bool has_impossible_operand(const Entry& function) const {
    const Section* section = file.code_section_at(function.start);
    return std::ranges::any_of(function.body->operands, [&](const Operand& operand) {
      return !operand.is_from_linker && operand.target - section->sh_addr > section->sh_size;
    });
  }

  // Leaves room for the gaps between functions, and for another build's functions among them.
  bool is_beyond_branches() const {
    constexpr std::uint64_t widest_gap = 192;
    std::uint64_t room = 0;
    for (const Entry& function : functions) room += 2 * (function.size() + widest_gap);
    const std::uint64_t range = machine->facts.branch_range;
    if (room > range) throw UnusableFile("is too large for its code to be moved");
    const std::uint64_t linked = file.end_in_memory() - file.find_segment(PT_LOAD)->p_vaddr;
    return linked + 2 * spare_distance + room > range;
  }

  // Its address modulo 16 in every layout.
  static std::uint64_t residue_of(std::span<const Entry> joined) {
    std::uint64_t alignment = 1;
    for (const Entry& entry : joined) {
      // Padding shows that the compiler aligned something. The low bits of a pointer may be used for other
      // things, as the lowest is in every pointer to a member function.
      const bool is_padded =
          entry.body->has_padding || (&entry != &joined.back() && entry.end != (&entry)[1].start);
      const std::uint64_t needed = entry.is_address_taken ? 16 : entry.name.starts_with("_Z") ? 2 : 1;
      alignment = std::max(alignment, is_padded ? 16 : std::gcd(needed, entry.start));
    }
    return joined.front().start % alignment;
  }

  void fix(Address address) { fix_between(address, address); }

  void fix_between(Address first, Address last) {
    for (auto entry = std::ranges::upper_bound(functions, first, {}, &Entry::end);
         entry != functions.end() && entry->start <= last; ++entry)
      entry->is_fixed = true;
  }

  void follow_operands(std::size_t index) {
    Entry& function = functions[index];
    for (const Operand& guess : function.guesses) {
      if (guess.use != Operand::Use::branch || starts_instruction(guess.target)) fix(guess.target);
    }
    if (!function.body) return;
    if (function.body->runs_past_end && index + 1 < functions.size()) {
      function.is_joined_to_next |=
          file.code_section_at(function.start) == file.code_section_at(functions[index + 1].start);
    }
    for (const Address address : function.body->must_stay) fix(address);
    for (const Operand& operand : function.body->operands) {
      if (operand.use == Operand::Use::fixed_address) continue;
      if (operand.use != Operand::Use::branch) take_address(operand.target, &function);
      const Entry* target = function_at(operand.target);
      const bool ties_both = operand.is_short() && operand.is_from_linker && target != &function;
      function.is_fixed |= ties_both;
      // Compilers branch to the end of a function for cases that cannot happen.
      const bool is_unreachable = operand.use == Operand::Use::branch && operand.target == function.end;
      if (target == nullptr) {
        function.is_fixed |= !operand.is_from_linker && !is_unreachable;
        continue;
      }
      const std::size_t other = target - functions.data();
      const bool is_entry = operand.target == target->start && target->body && !target->name.empty();
      // Data may need its alignment, which the linked file does not record.
      functions[other].is_fixed |= ties_both || operand.use == Operand::Use::memory;
      // The address of the next function may be meant as the end of this one.
      const bool may_mean_end = operand.use == Operand::Use::address && operand.target == function.end;
      if (operand.is_from_linker || (is_entry && !operand.is_short() && !may_mean_end)) continue;
      for (std::size_t i = std::min(index, other); i < std::max(index, other); ++i)
        functions[i].is_joined_to_next = true;
    }
  }

  void follow_relocation(const Relocation& relocation) {
    using Kind = Relocation::Kind;
    const Kind kind = relocation.kind;
    const Entry* home = function_at(relocation.place);
    const bool is_pointer = kind == Kind::pointer || kind == Kind::short_pointer;
    const bool is_operand = kind == Kind::distance_from_end;
    const Address target = kind == Kind::got_or_short_pointer ? relocation.named_function
                                                              : relocation.target + (is_operand ? 4 : 0);
    if (kind == Kind::unknown) {
      fix(relocation.place);
      fix_between(target, target + 4);
    }
    // The address of an array minus a bias may lie in code. A constant may follow an operand.
    if (relocation.refers_to_data && (is_pointer || is_operand))
      fix_between(target, target + (is_operand ? 4 : 0));
    if (!relocation.refers_to_code || kind == Kind::distance) return;

    if (is_pointer || kind == Kind::got_or_short_pointer) take_address(target, home);
    const Address named = relocation.named_function;
    if (named != 0 && (is_pointer || is_operand) && function_at(named) != function_at(target)) {
      fix(named);
      fix(target);
    }
    if (home != nullptr && !home->body) {
      // What is no operand may be the entry of a table, and count from anywhere before it.
      const bool is_entry = is_operand && named == 0 &&
                            std::ranges::count(home->guesses, relocation.place, &Operand::place) == 0;
      fix_between(is_entry ? target - std::min(target, relocation.place + 4 - home->start) : target, target);
    }
  }

  // `taker` is null for a pointer in data, which may be an entry of any function's table of labels.
  void take_address(Address target, const Entry* taker) {
    const auto next = std::ranges::upper_bound(functions, target, {}, &Entry::end);
    const auto jumps = [](const Entry& entry) { return entry.body && entry.body->has_indirect_jump; };
    if (next != functions.end() && next->start <= target) {
      const bool is_label =
          starts_instruction(target) && (taker == nullptr || (taker == &*next && jumps(*next)));
      next->is_address_taken |= target == next->start;
      next->is_fixed |= !next->is_declared || (target != next->start && !is_label);
      return;
    }
    // Between two functions, it counts from one of them, or is that of a case that cannot happen.
    const Section* section = file.code_section_at(target);
    if (section == nullptr || holds_stubs(*section) || next == functions.begin()) return;
    if (next[-1].end != target || !jumps(next[-1]))
      fix_between(next[-1].start, next != functions.end() ? next->start : target);
  }

  // Code that cannot be decoded may run on into the next function. Bytes that are no code may belong to the
  // next: whoever has its address can read them.
  void fix_neighbours_of_unknown_bytes() {
    for (std::size_t i = 0; i + 1 < functions.size(); ++i) {
      Entry& before = functions[i];
      Entry& after = functions[i + 1];
      const bool may_run_on = !before.body && before.is_declared;
      const bool is_code = before.is_declared || (before.body && !before.name.empty());
      const bool may_be_prefix = !is_code && before.end == after.start && after.is_address_taken;
      if (may_run_on || may_be_prefix) before.is_fixed = after.is_fixed = true;
    }
  }

  void find_stubs() {
    const std::vector<Symbol> imports = file.symbols(SHT_DYNSYM);
    std::unordered_map<Address, std::string_view> names;  // by place in the GOT
    for (const Section& table : file.sections()) {
      if (table.sh_type != SHT_RELA || !table.is_loaded()) continue;
      for (const auto& entry : load_all<Elf64_Rela>(file.bytes_of(table))) {
        const std::size_t symbol = ELF64_R_SYM(entry.r_info);
        if (symbol != 0 && symbol < imports.size()) names[entry.r_offset] = imports[symbol].name;
      }
    }
    for (const Entry& function : functions) {
      if (!function.body) continue;
      for (const Operand& operand : function.body->operands) {
        if (!operand.is_from_linker || operand.use != Operand::Use::branch) continue;
        if (const std::optional<Stub> stub = machine->stub_at(operand.target))
          stubs.emplace(operand.target, CopiedStub{*stub, names[stub->operand.target]});
      }
    }
  }

  void fix_both_ends_of_branches() {
    std::vector<std::vector<std::size_t>> partners(functions.size());
    const auto connect = [&partners](std::size_t a, std::size_t b) {
      partners[a].push_back(b);
      partners[b].push_back(a);
    };
    std::vector<std::size_t> fixed;
    for (std::size_t index = 0; index < functions.size(); ++index) {
      Entry& function = functions[index];
      if (function.is_joined_to_next) connect(index, index + 1);
      for (const Operand& operand : function.body ? function.body->operands : std::span<const Operand>()) {
        if (operand.use != Operand::Use::branch || stubs.contains(operand.target)) continue;
        const Entry* target = function_at(operand.target);
        if (target != nullptr && target != &function) connect(index, target - functions.data());
        function.is_fixed |= target == nullptr && operand.is_from_linker;
      }
      if (function.is_fixed) fixed.push_back(index);
    }
    for (std::size_t next = 0; next < fixed.size(); ++next) {
      for (const std::size_t partner : partners[fixed[next]]) {
        if (!std::exchange(functions[partner].is_fixed, true)) fixed.push_back(partner);
      }
    }
  }

  void form_chunks() {
    constexpr Address longest_tight_loop = 128;
    // Local functions of one name are numbered in the order of their source files, which outlasts that of
    // linking.
    std::multimap<std::pair<std::string, std::string_view>, std::size_t> by_name;
    for (auto first = functions.begin(), last = first; first != functions.end(); first = ++last) {
      while (last->is_joined_to_next) ++last;
      const std::span<Entry> joined(first, last + 1);
      if (std::ranges::any_of(joined, [](const Entry& entry) { return entry.is_fixed; })) continue;
      for (Entry& entry : joined) entry.chunk = chunks.size();
      by_name.emplace(std::pair(stable_name(first->name), first->source_file), chunks.size());
      chunks.push_back({first->start, last->end - first->start, {}, residue_of(joined)});
      for (const Entry& entry : joined) {
        for (const Address place : entry.body->unfit_for_page_end)
          chunks.back().unfit_for_page_end.push_back(place - first->start);
        for (const Operand& jump : entry.body->operands) {
          if (jump.use == Operand::Use::branch && jump.target >= entry.start &&
              jump.place - jump.target < longest_tight_loop)
            chunks.back().loops.emplace_back(jump.target - first->start, jump.place - first->start);
        }
      }
    }
    for (auto& [start, stub] : stubs) {
      stub.chunk = chunks.size();
      by_name.emplace(std::pair(std::string(stub.name) + "@plt", ""), chunks.size());
      chunks.push_back({start, stub.size});
    }
    std::map<std::string_view, int> uses;
    for (const auto& [names, chunk] : by_name)
      chunks[chunk].key = names.first + " " + std::to_string(uses[names.first]++);
  }
};

// A field in the loaded part of a file that changes when chunks move.
struct Reference {
  Address place = 0;
  Address address = 0;                       // that it names
  std::uint32_t home = CodeMap::no_chunk;    // the chunk that holds the field
  std::uint32_t target = CodeMap::no_chunk;  // the chunk that it points into
  Field field = Field::word;
  bool is_relative = false;  // it counts from a place in `home`
};

// All of them, symbol tables and the file's header apart.
std::vector<Reference> find_references(const CodeMap& code);

}  // namespace benchrun::runner::binary
