#include "binary/aarch64.hpp"

namespace benchrun::runner::binary::aarch64 {
namespace {

using Kind = Instruction::Kind;
using Use = Operand::Use;

constexpr std::uint32_t adr = 0x10000000;
constexpr std::uint32_t adrp = 0x90000000;
constexpr std::uint32_t add = 0x91000000;

struct Form {
  std::uint32_t mask;
  std::uint32_t value;
  Kind kind;
  unsigned width = 0;  // of a distance in instructions,
  unsigned shift = 5;  // and its lowest bit
};

// The first that fits counts.
constexpr Form forms[] = {
    {0xFFFFFFFF, nop, Kind::padding},
    {0xFFFFFFFF, 0, Kind::padding},
    {0xFFFFFFFF, 0xD4D4D4D4, Kind::padding},  // lld's
    {0xFC000000, 0x94000000, Kind::call, 26, 0},
    {0xFC000000, 0x14000000, Kind::jump, 26, 0},
    {0xFF000000, 0x54000000, Kind::conditional_jump, 19},  // B.cond, BC.cond
    {0x7E000000, 0x34000000, Kind::conditional_jump, 19},  // CBZ, CBNZ
    {0x7E000000, 0x36000000, Kind::conditional_jump, 14},  // TBZ, TBNZ
    {0x7E000000, 0x74000000, Kind::conditional_jump, 9},   // CB, CBB, CBH
    {0xFEE00000, 0xD6000000, Kind::indirect_jump},         // with or without pointer authentication
    {0xFEE00000, 0xD6200000, Kind::indirect_call},
    {0xFFE00000, 0xD6400000, Kind::stop},  // RET
    {0xFFC00000, 0x55000000, Kind::stop},  // RETAASPPC, RETABSPPC
    {0xFFE0001F, 0xD4200000, Kind::stop},  // BRK
    {0xFFFF0000, 0, Kind::stop},           // UDF
    {0x9F000000, adr, Kind::load_address},
    {0x9F000000, adrp, Kind::load_page},
    {0xFFC00000, add, Kind::add_constant},
    {0x3B000000, 0x18000000, Kind::load_literal, 19},
    {0x3B000000, 0x39000000, Kind::access_at_offset},
    {0x0A000000, 0x08000000, Kind::other_access},
};

std::int64_t signed_field(std::uint32_t bits, unsigned shift, unsigned width) {
  return static_cast<std::int32_t>(bits << (32 - shift - width)) >> (32 - width);
}

// ADR and ADRP keep the two lowest bits of their number apart from the other 19.
std::int64_t split_number(std::uint32_t bits) { return signed_field(bits, 5, 19) * 4 + (bits >> 29 & 3); }

std::uint32_t with_split_number(std::uint32_t bits, std::int64_t number) {
  return bits | (number & 3) << 29 | (number >> 2 & 0x7FFFF) << 5;
}

// What the assembler's symbols $d and $x say of the bytes from each address on: true for data.
using DataMarks = std::map<Address, bool>;

bool is_marked_as_data(const DataMarks& marks, Address place) {
  const auto next = marks.upper_bound(place);
  return next != marks.begin() && std::prev(next)->second;
}

bool is_for_page(const Relocation& relocation) {
  const auto types = {R_AARCH64_ADR_PREL_PG_HI21,  R_AARCH64_ADR_PREL_PG_HI21_NC,
                      R_AARCH64_ADR_GOT_PAGE,      R_AARCH64_TLSGD_ADR_PAGE21,
                      R_AARCH64_TLSLD_ADR_PAGE21,  R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
                      R_AARCH64_TLSDESC_ADR_PAGE21};
  return std::find(types.begin(), types.end(), static_cast<int>(relocation.type)) != types.end();
}

bool is_for_place_in_page(const Relocation& relocation) {
  return relocation.type == R_AARCH64_ADD_ABS_LO12_NC || relocation.type == R_AARCH64_LD64_GOT_LO12_NC;
}

bool is_for_access(const Relocation& relocation) {
  const auto types = {R_AARCH64_LDST8_ABS_LO12_NC, R_AARCH64_LDST16_ABS_LO12_NC, R_AARCH64_LDST32_ABS_LO12_NC,
                      R_AARCH64_LDST64_ABS_LO12_NC, R_AARCH64_LDST128_ABS_LO12_NC};
  return std::find(types.begin(), types.end(), static_cast<int>(relocation.type)) != types.end();
}

bool is_for_data(const Relocation& relocation) {
  return relocation.type >= R_AARCH64_ABS64 && relocation.type <= R_AARCH64_PREL16;
}

// Linkers rewrite instructions and keep their relocations, so the instruction says what is done. Its
// relocation only says which address was meant, where the instruction holds a part of one.
struct BodyReader {
  const ElfFile& file;
  const DataMarks& marks;
  const Function& function;
  std::span<const Relocation> relocations;
  FunctionBody body;
  std::set<Address> pages;   // the code whose page it takes,
  std::set<Address> places;  // and all whose place in a page it adds
  bool has_unmarked_data = false;

  FunctionBody run() {
    body.instruction_starts.resize(function.size());
    body.holds_data = function.size() % instruction_size != 0;
    for (Address place = function.start; place + instruction_size <= function.end; place += instruction_size)
      read(place);
    for (const Relocation& relocation : relocations) {
      body.holds_data |= is_for_data(relocation);
      if (is_for_access(relocation) && relocation.refers_to_code) body.must_stay.push_back(relocation.target);
    }
    // Code that asks for a page and no more counts on an alignment.
    std::set_difference(pages.begin(), pages.end(), places.begin(), places.end(),
                        std::back_inserter(body.must_stay));
    // With neither a symbol nor a proper end, nothing suggests that this is code.
    has_unmarked_data |=
        function.may_be_data || (function.name.empty() && !function.has_stated_size && body.runs_past_end);
    if (has_unmarked_data) {
      for (const Operand& operand : body.operands) {
        if (!operand.is_from_linker) body.must_stay.push_back(operand.target);
      }
      std::erase_if(body.operands, [](const Operand& operand) { return !operand.is_from_linker; });
      body.holds_data = true;
      body.runs_past_end = false;
    }
    return std::move(body);
  }

  const Relocation* relocation_at(Address place) const {
    const auto found = relocations_between(relocations, place, place + 1);
    return found.empty() ? nullptr : &found.front();
  }

  std::uint32_t bits_at(Address place) const {
    const bool is_code = file.code_section_at(place) != nullptr && place % instruction_size == 0;
    return is_code ? file.at<std::uint32_t>(place) : 0;
  }

  Address jump_target(Address place) const {
    const Instruction instruction = decode(bits_at(place));
    return instruction.kind == Kind::jump ? place + instruction.number : 0;
  }

  // To avoid faults of the Cortex-A53, linkers put an instruction elsewhere, between a jump there and one
  // back.
  bool jumps_to_veneer(Address place) const {
    const Address veneer = jump_target(place);
    return veneer != 0 && jump_target(veneer + instruction_size) == place + instruction_size;
  }

  bool jumps_back_from_veneer(Address place) const {
    return function.size() == 2 * instruction_size && jumps_to_veneer(jump_target(place) - instruction_size);
  }

  // Erratum 843419 goes by the address, so a copy needs no veneer. Erratum 835769 does not, and keeps its
  // own.
  std::uint32_t original_at(Address place) const {
    if (!jumps_to_veneer(place)) return bits_at(place);
    const std::uint32_t moved = bits_at(jump_target(place));
    return decode(moved).kind == Kind::access_at_offset ? moved : bits_at(place);
  }

  bool may_start_erratum_843419(Address place, unsigned page_register) const {
    const auto later = [&](int count) { return decode(original_at(place + count * instruction_size)); };
    const auto uses_page = [&](const Instruction& instruction) {
      return instruction.kind == Kind::access_at_offset && instruction.base == page_register;
    };
    return later(1).is_access() && (uses_page(later(2)) || uses_page(later(3)));
  }

  void read(Address place) {
    const Relocation* relocation = relocation_at(place);
    if (is_marked_as_data(marks, place)) {
      body.holds_data = true;
      body.runs_past_end = false;
      // Two marks may share an address, and an instruction's relocation leaves no doubt.
      if (relocation == nullptr || is_for_data(*relocation)) return;
    }
    body.instruction_starts[place - function.start] = true;
    const auto linked = file.at<std::uint32_t>(place);
    const std::uint32_t bits = decode(linked).kind == Kind::jump ? original_at(place) : linked;
    if (bits != linked) body.originals[place] = bits;
    const Instruction instruction = decode(bits);
    read_operand(place, instruction, relocation);

    body.has_indirect_jump |= instruction.kind == Kind::indirect_jump;
    if (instruction.kind == Kind::padding) {
      // Any other NOP stands for an instruction that the linker dropped, or keeps two apart.
      body.has_padding |= relocation == nullptr && (place + instruction_size) % 8 == 0;
    } else {
      // A call at the very end is one that does not return.
      body.runs_past_end = instruction.may_reach_next() && instruction.kind != Kind::call &&
                           instruction.kind != Kind::indirect_call;
    }
  }

  void read_operand(Address place, const Instruction& instruction, const Relocation* relocation) {
    const Address target = place + instruction.number;
    const bool is_from_linker = relocation != nullptr;
    switch (instruction.kind) {
      case Kind::call:
      case Kind::jump:
        return read_branch(place, target, relocation);
      case Kind::conditional_jump:
        return body.operands.push_back({place, target, Use::branch, Field::short_distance, is_from_linker});
      case Kind::load_literal:
        return body.operands.push_back({place, target, Use::memory, Field::short_distance, is_from_linker});
      case Kind::load_address:
        return read_address(place, instruction, relocation);
      case Kind::load_page:
        // An assembler cannot work out a page.
        has_unmarked_data |= !is_from_linker;
        if (is_from_linker) read_page(place, instruction, page_of(place) + instruction.number, *relocation);
        return;
      case Kind::add_constant:
        if (is_from_linker && is_for_place_in_page(*relocation)) read_place_in_page(instruction, *relocation);
        return;
      default:
        return;
    }
  }

  void read_branch(Address place, Address target, const Relocation* relocation) {
    const bool is_from_linker =
        relocation != nullptr || jumps_to_veneer(place) || jumps_back_from_veneer(place);
    body.operands.push_back({place, target, Use::branch, Field::branch, is_from_linker});
    if (relocation == nullptr || !relocation->refers_to_code || relocation->target == target) return;
    // The linker leads it through a veneer for long distances, which has no relocations.
    const Section* section = file.code_section_at(target);
    if (section == nullptr || !holds_stubs(*section)) body.must_stay.push_back(relocation->target);
  }

  void read_address(Address place, const Instruction& instruction, const Relocation* relocation) {
    const Address target = place + instruction.number;
    // GNU ld's other way around erratum 843419.
    if (relocation != nullptr && is_for_page(*relocation) && target == page_of(target))
      return read_page(place, instruction, target, *relocation);
    const bool was_pair = relocation != nullptr && is_for_place_in_page(*relocation) &&
                          place > function.start && bits_at(place - instruction_size) == nop;
    const bool only_seems_code =
        was_pair && !relocation->refers_to_code && file.code_section_at(target) != nullptr;
    body.operands.push_back({place, target, only_seems_code ? Use::fixed_address : Use::address,
                             was_pair ? Field::near_address : Field::short_distance, relocation != nullptr});
  }

  // Whether it is for the symbol's own page, rather than for that of its entry in the GOT.
  bool is_direct(const Relocation& relocation) const {
    if (relocation.type != R_AARCH64_ADR_GOT_PAGE) return true;
    const Relocation* next = relocation_at(relocation.place + instruction_size);
    return next != nullptr && next->type == R_AARCH64_LD64_GOT_LO12_NC &&
           decode(bits_at(next->place)).kind == Kind::add_constant;
  }

  void read_page(Address place, const Instruction& instruction, Address page, const Relocation& relocation) {
    if (may_start_erratum_843419(place, instruction.destination)) body.unfit_for_page_end.push_back(place);
    if (relocation.refers_to_code && !relocation.names_ifunc && is_direct(relocation)) {
      if (page_of(relocation.target) == page) {
        pages.insert(relocation.target);
        return body.operands.push_back({place, relocation.target, Use::address, Field::page, true});
      }
      body.must_stay.push_back(relocation.target);
    }
    body.operands.push_back({place, page, Use::fixed_address, Field::page, true});
  }

  void read_place_in_page(const Instruction& instruction, const Relocation& relocation) {
    const Address target = relocation.target;
    if (relocation.names_ifunc) return;
    if (target != page_of(target) + instruction.number) {
      if (relocation.refers_to_code) body.must_stay.push_back(target);
    } else if (relocation.refers_to_code || file.code_section_at(target) == nullptr) {
      // That of data never changes, but shows where a jump table starts.
      places.insert(target);
      body.operands.push_back({relocation.place, target, Use::address, Field::place_in_page, true});
    }
  }
};

// R_AARCH64_PLT32, which older C libraries do not name.
constexpr std::uint32_t distance_to_function = 314;

bool store_checked(std::string& bytes, std::uint64_t offset, std::uint32_t bits, std::int64_t number) {
  store(bytes, offset, bits);
  return decode(bits).number == number;
}

bool store_page(std::string& bytes, std::uint64_t offset, unsigned destination, Address place,
                Address target) {
  const std::int64_t distance = page_of(target) - page_of(place);
  return store_checked(bytes, offset, encode_load_page(destination, distance), distance);
}

constexpr Machine::Facts arm_facts{.trap = 0,
                                   .branch_range = std::uint64_t{1} << 27,
                                   .relative = R_AARCH64_RELATIVE,
                                   .indirect_relative = R_AARCH64_IRELATIVE};

class ArmMachine final : public Machine {
 public:
  explicit ArmMachine(const ElfFile& its_file) : Machine(its_file, arm_facts) {
    for (const Symbol& symbol : file.symbols(SHT_SYMTAB)) {
      const std::string_view name = symbol.name.substr(0, symbol.name.find('.'));
      if (file.is_in_code(symbol) && (name == "$d" || name == "$x")) marks_[symbol.st_value] |= name == "$d";
    }
  }

  Relocation::Kind kind_of(const Relocation& relocation) const override {
    using Kind = Relocation::Kind;
    const std::uint32_t type = relocation.type;
    if (type == R_AARCH64_ABS64) return Kind::pointer;
    if (type == R_AARCH64_ABS32) return Kind::short_pointer;
    if (type == R_AARCH64_PREL32 || type == distance_to_function) return Kind::distance;
    if (type >= R_AARCH64_MOVW_PREL_G0 && type <= R_AARCH64_MOVW_PREL_G3) return Kind::of_large_model;
    const bool is_wide = type == R_AARCH64_PREL64 || type == R_AARCH64_GOTREL64 ||
                         (type >= R_AARCH64_MOVW_UABS_G0 && type <= R_AARCH64_MOVW_SABS_G2);
    return is_wide && relocation.refers_to_code ? Kind::of_large_model : Kind::other;
  }

  bool is_padding(std::string_view bytes) const override {
    for (; bytes.size() >= instruction_size; bytes.remove_suffix(instruction_size)) {
      const auto last = load<std::uint32_t>(bytes, bytes.size() - instruction_size);
      if (decode(last).kind != Instruction::Kind::padding) return false;
    }
    return bytes.find_first_not_of('\0') == std::string_view::npos;
  }

  // A function that holds data has a body too, so that its instructions can follow the code that moves.
  std::optional<FunctionBody> read_body(const Function& function,
                                        std::span<const Relocation> relocations) const override {
    if (function.start % instruction_size != 0) return std::nullopt;
    return BodyReader{file, marks_, function, relocations}.run();
  }

  std::vector<Operand> guess_operands(const Function& function) const override {
    std::vector<Operand> operands;
    for (Address place = (function.start + 3) / 4 * 4; place + instruction_size <= function.end;
         place += instruction_size) {
      const Instruction found = decode(file.at<std::uint32_t>(place));
      if (found.number != 0 && found.kind != Instruction::Kind::add_constant &&
          found.kind != Instruction::Kind::load_page)
        operands.push_back({place, place + found.number});
    }
    return operands;
  }

  // Only calls: a jump may lead to a veneer that a layout does without, and addresses come in halves.
  void follow_paths(Address start, Address end, Paths& found) const override {
    for (Address place = start; place + instruction_size <= end; place += instruction_size) {
      const auto target = call_before(place + instruction_size);
      if (target && !is_marked_as_data(marks_, place))
        found.leads.push_back({place, place, 0, *target, 26, instruction_size});
    }
  }

  // ADRP, LDR, perhaps ADD, then BR. BTI may come before them, and an authentication before the last.
  std::optional<Stub> read_stub(Address start, std::string_view bytes) const override {
    constexpr std::uint64_t longest = 24;
    bytes = bytes.substr(0, longest);
    Operand operand{.field = Field::page};
    for (std::uint64_t offset = 0; offset + instruction_size <= bytes.size(); offset += instruction_size) {
      const auto bits = load<std::uint32_t>(bytes, offset);
      const Instruction next = decode(bits);
      if (next.kind == Kind::load_page && operand.place == 0) {
        operand.place = start + offset;
        operand.target = page_of(operand.place) + next.number;
      } else if (next.kind == Kind::access_at_offset) {
        operand.target = page_of(operand.target) + (bits >> 10 & 511) * sizeof(Address);
      } else if (next.kind == Kind::indirect_jump && operand.place != 0) {
        return Stub{.size = offset + instruction_size, .operand = operand};
      } else if (next.kind != Kind::plain && next.kind != Kind::add_constant) {
        break;
      }
    }
    return std::nullopt;
  }

  std::optional<Address> call_before(Address return_address) const override {
    const Address place = return_address - instruction_size;
    const Instruction call = decode(file.at<std::uint32_t>(place));
    return call.kind == Instruction::Kind::call ? std::optional(place + call.number) : std::nullopt;
  }

  bool rewrite(std::string& bytes, std::uint64_t offset, Field field, const Move& move) const override {
    const auto bits = load<std::uint32_t>(bytes, offset);
    const Instruction old = decode(bits);
    const std::int64_t distance = move.target - move.place;
    switch (field) {
      case Field::branch:
        return store_checked(bytes, offset, with_branch_distance(bits, distance), distance);
      case Field::page:
        return store_page(bytes, offset, old.destination, move.place, move.target);
      case Field::place_in_page:
        store(bytes, offset, encode_add(old.destination, old.base, move.target));
        return true;
      case Field::near_address:
        if (store_checked(bytes, offset, encode_load_address(old.destination, distance), distance))
          return true;
        store(bytes, offset, encode_add(old.destination, old.destination, move.target));
        return store_page(bytes, offset - instruction_size, old.destination, move.place - instruction_size,
                          move.target);
      default:
        return Machine::rewrite(bytes, offset, field, move);
    }
  }

 private:
  DataMarks marks_;
};

}  // namespace

Instruction decode(std::uint32_t bits) {
  Instruction result{.destination = bits & 31, .base = bits >> 5 & 31};
  for (const Form& form : forms) {
    if ((bits & form.mask) != form.value) continue;
    result.kind = form.kind;
    if (form.width != 0) result.number = signed_field(bits, form.shift, form.width) * 4;
    break;
  }
  if (result.kind == Kind::load_address) result.number = split_number(bits);
  if (result.kind == Kind::load_page) result.number = split_number(bits) * 4096;
  if (result.kind == Kind::add_constant) result.number = bits >> 10 & 4095;
  return result;
}

std::uint32_t with_branch_distance(std::uint32_t bits, std::int64_t distance) {
  return (bits & 0xFC000000) | (distance >> 2 & 0x03FFFFFF);
}

std::uint32_t encode_load_address(unsigned destination, std::int64_t distance) {
  return with_split_number(adr | destination, distance);
}

std::uint32_t encode_load_page(unsigned destination, std::int64_t distance) {
  return with_split_number(adrp | destination, distance >> 12);
}

std::uint32_t encode_add(unsigned destination, unsigned base, std::uint64_t constant) {
  return add | (constant & 4095) << 10 | base << 5 | destination;
}

std::unique_ptr<Machine> make_machine(const ElfFile& file) { return std::make_unique<ArmMachine>(file); }

}  // namespace benchrun::runner::binary::aarch64
