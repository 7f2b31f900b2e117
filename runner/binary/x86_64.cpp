#include "binary/x86_64.hpp"

#include <Zydis/Zydis.h>

namespace benchrun::runner::binary::x86_64 {
namespace {

using Kind = Instruction::Kind;

const ZydisDecoder& decoder() {
  static const ZydisDecoder shared = [] {
    ZydisDecoder made;
    ZydisDecoderInit(&made, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return made;
  }();
  return shared;
}

Kind kind_of(const ZydisDecodedInstruction& found) {
  const bool is_direct = found.raw.imm[0].is_relative != 0;
  switch (found.mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
      // One with a number in it carries that for somebody to read, as before the abort handler of an rseq.
      return found.raw.disp.value == 0 ? Kind::padding : Kind::plain;
    case ZYDIS_MNEMONIC_INT3:
      return Kind::padding;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
      return Kind::stop;
    case ZYDIS_MNEMONIC_CALL:
      return Kind::call;
    case ZYDIS_MNEMONIC_JMP:
      return is_direct ? Kind::jump : Kind::indirect_jump;
    case ZYDIS_MNEMONIC_LEA:
      return Kind::load_address;
    default:
      return is_direct ? Kind::conditional_jump : Kind::plain;
  }
}

struct Register {
  Address address = 0;      // that it holds
  std::uint64_t limit = 0;  // above its value
  Paths::Table table;       // whose entry it holds
};

struct Path {
  Address next = 0;
  std::array<Register, 17> registers{};  // the last stands for all that are not general

  Register& operator[](ZydisRegister name) {
    const auto whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    const bool is_general = whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15;
    return is_general ? registers[whole - ZYDIS_REGISTER_RAX] : registers.back() = {};
  }
};

// Follows the paths through a function, with the constants in its registers. The writer of layouts reads
// functions from end to end and goes by relocations, so this is a second opinion.
struct PathFinder {
  const ElfFile& file;
  Address start;
  std::string_view bytes;
  Paths& found;
  std::vector<bool> seen = std::vector<bool>(bytes.size());
  std::vector<Path> open;
  ZydisDecodedInstruction now{};
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]{};
  ZydisRegister compared = ZYDIS_REGISTER_NONE;  // by the last instruction
  std::uint64_t compared_with = 0;

  void run() {
    for (open.push_back({start}); !open.empty();) {
      Path path = open.back();
      open.pop_back();
      compared = ZYDIS_REGISTER_NONE;
      while (path.next - start < seen.size() && !seen[path.next - start] && step(path)) {
      }
    }
  }

  ZydisRegister register_in(int operand) const {
    const bool has_one = operand < now.operand_count && operands[operand].type == ZYDIS_OPERAND_TYPE_REGISTER;
    return has_one ? operands[operand].reg.value : ZYDIS_REGISTER_NONE;
  }

  // False at the end of the path.
  bool step(Path& path) {
    const Address place = path.next;
    const std::string_view rest = bytes.substr(place - start);
    seen[place - start] = true;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder(), rest.data(), rest.size(), &now, operands)))
      return false;
    path.next += now.length;

    Address target = 0;
    if (const auto& number = now.raw.imm[0]; number.is_relative != 0) {
      target = path.next + number.value.s;
      found.leads.push_back({place + number.offset, place, now.length, target, number.size});
      if (now.mnemonic != ZYDIS_MNEMONIC_CALL) branch(path, target);
    } else if ((now.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0) {
      target = path.next + now.raw.disp.value;
      found.leads.push_back({place + now.raw.disp.offset, place, now.length, target});
    }
    if (now.mnemonic == ZYDIS_MNEMONIC_JMP) dispatch(path, path[register_in(0)].table);
    update_registers(path, target);
    return now.mnemonic != ZYDIS_MNEMONIC_JMP && now.mnemonic != ZYDIS_MNEMONIC_RET &&
           now.mnemonic != ZYDIS_MNEMONIC_UD2;
  }

  void branch(Path& path, Address target) {
    // Only the last comparison before a jump through a table gives its size.
    for (Register& held : path.registers) held.limit = 0;
    Path& taken = open.emplace_back(Path{target, path.registers});
    if (now.mnemonic == ZYDIS_MNEMONIC_JBE) taken[compared].limit = compared_with + 1;
    if (now.mnemonic == ZYDIS_MNEMONIC_JNBE) path[compared].limit = compared_with + 1;
  }

  void dispatch(const Path& path, const Paths::Table& table) {
    if (table.start == 0) return;
    Paths::Table& added = found.tables.emplace_back(Paths::Table{table.start});
    for (; added.size < table.size && file.find_offset(table.start + 4 * added.size, 4); ++added.size)
      open.push_back({table.start + file.at<std::int32_t>(table.start + 4 * added.size), path.registers});
  }

  void update_registers(Path& path, Address target) {
    const ZydisMnemonic name = now.mnemonic;
    const ZydisDecodedOperand& source = operands[1];
    Register result;
    if (name == ZYDIS_MNEMONIC_LEA) result.address = target;
    if (name == ZYDIS_MNEMONIC_MOV || name == ZYDIS_MNEMONIC_MOVZX) result = path[register_in(1)];
    if (name == ZYDIS_MNEMONIC_MOVSXD && source.type == ZYDIS_OPERAND_TYPE_MEMORY && source.mem.scale == 4 &&
        source.mem.disp.value == 0)
      result.table = {path[source.mem.base].address, path[source.mem.index].limit};
    for (const int entry : {0, 1}) {
      const Paths::Table table = path[register_in(entry)].table;
      if (name == ZYDIS_MNEMONIC_ADD && table.start != 0 &&
          table.start == path[register_in(1 - entry)].address)
        result.table = table;
    }

    for (int i = 0; i < now.operand_count; ++i) {
      if ((operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0)
        path[register_in(i)] = i == 0 ? result : Register{};
    }
    if (name == ZYDIS_MNEMONIC_CALL) path[ZYDIS_REGISTER_RAX] = path[ZYDIS_REGISTER_RDX] = {};
    const bool compares = name == ZYDIS_MNEMONIC_CMP && source.type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    compared = compares ? register_in(0) : ZYDIS_REGISTER_NONE;
    compared_with = compares && source.imm.value.u < 65536 ? source.imm.value.u : -1;
  }
};

// The linker may replace the instructions that call __tls_get_addr, and keep their relocations.
bool is_in_tls_sequence(std::span<const Relocation> relocations, Address place) {
  constexpr Address longest = 12;
  const auto before = relocations_between(relocations, place - std::min(place, longest), place);
  return std::any_of(before.begin(), before.end(), [](const Relocation& relocation) {
    return relocation.type == R_X86_64_TLSGD || relocation.type == R_X86_64_TLSLD;
  });
}

Operand operand_of(const Instruction& instruction, Address address, std::span<const Relocation> relocations) {
  const Address place = address + instruction.operand_offset;
  const bool is_short = instruction.operand_size != 4;
  // Where the linker has made a jump through the GOT direct, the operand starts a byte before its relocation.
  const bool is_from_linker = !is_short && (!relocations_between(relocations, place, place + 2).empty() ||
                                            is_in_tls_sequence(relocations, place));
  return {.place = place,
          .target = address + instruction.length + instruction.distance,
          .use = instruction.is_direct_branch             ? Operand::Use::branch
                 : instruction.kind == Kind::load_address ? Operand::Use::address
                                                          : Operand::Use::memory,
          .field = is_short ? Field::short_distance : Field::word,
          .is_from_linker = is_from_linker};
}

bool is_consistent(const FunctionBody& body, const Function& function,
                   std::span<const Relocation> relocations) {
  const auto misses_instruction = [&](const Operand& operand) {
    const std::uint64_t offset = operand.target - function.start;
    return offset < function.size() && !body.instruction_starts[offset];
  };
  const auto misses_operand = [&](const Relocation& relocation) {
    if (relocation.kind != Relocation::Kind::distance_from_end) return false;
    const auto found = std::ranges::lower_bound(body.operands, relocation.place, {}, &Operand::place);
    const bool meets = found != body.operands.end() && found->place == relocation.place && !found->is_short();
    return !meets && !is_in_tls_sequence(relocations, relocation.place);
  };
  return std::none_of(body.operands.begin(), body.operands.end(), misses_instruction) &&
         std::none_of(relocations.begin(), relocations.end(), misses_operand);
}

constexpr Machine::Facts x86_facts{.trap = '\xCC',
                                   .branch_range = std::uint64_t{1} << 31,
                                   .relative = R_X86_64_RELATIVE,
                                   .indirect_relative = R_X86_64_IRELATIVE};

class X86Machine final : public Machine {
 public:
  using Machine::Machine;

  Relocation::Kind kind_of(const Relocation& relocation) const override {
    using Kind = Relocation::Kind;
    switch (relocation.type) {
      case R_X86_64_64:
        return Kind::pointer;
      case R_X86_64_32:
      case R_X86_64_32S:
        return Kind::short_pointer;
      case R_X86_64_GOTPCREL:
      case R_X86_64_GOTPCRELX:
      case R_X86_64_REX_GOTPCRELX:
        return Kind::got_or_short_pointer;
      case R_X86_64_PC32:
      case R_X86_64_PLT32:
        return relocation.is_in_code ? Kind::distance_from_end : Kind::distance;
      case R_X86_64_GOTPC64:
      case R_X86_64_PLTOFF64:
        return Kind::of_large_model;
      case R_X86_64_PC64:
        return relocation.is_in_code || relocation.refers_to_code ? Kind::of_large_model : Kind::other;
      case R_X86_64_GOTOFF64:
        return relocation.refers_to_code ? Kind::of_large_model : Kind::other;
      case R_X86_64_16:
      case R_X86_64_8:
      case R_X86_64_PC16:
      case R_X86_64_PC8:
        return Kind::unknown;
      default:
        return relocation.refers_to_code ? Kind::unknown : Kind::other;
    }
  }

  bool is_padding(std::string_view bytes) const override {
    while (!bytes.empty()) {
      const std::optional<Instruction> next = decode(bytes);
      // An assembler jumps over a long run of padding.
      const bool skips_padding = next && next->kind == Instruction::Kind::jump &&
                                 static_cast<std::size_t>(next->distance) <= bytes.size() - next->length;
      const bool pads = skips_padding || (next && next->kind == Instruction::Kind::padding);
      if (!pads && bytes.front() != '\0') return false;
      bytes.remove_prefix(pads ? next->length : 1);
    }
    return true;
  }

  // Nothing unless every byte decodes, every branch within the function meets an instruction, and every
  // distance that the linker wrote meets an operand. Data among the instructions rarely passes that.
  std::optional<FunctionBody> read_body(const Function& function,
                                        std::span<const Relocation> relocations) const override {
    if (function.may_be_data) return std::nullopt;
    const std::string_view bytes = file.bytes_at(function.start, function.size());
    FunctionBody body{.instruction_starts = std::vector<bool>(bytes.size())};
    // Some linkers fill the space between objects with zeros.
    const std::size_t end = function.has_stated_size ? bytes.size() : bytes.find_last_not_of('\0') + 1;
    for (std::size_t offset = 0; offset < end;) {
      const std::optional<Instruction> instruction = decode(bytes.substr(offset));
      if (!instruction) return std::nullopt;
      body.instruction_starts[offset] = true;
      if (instruction->operand_size != 0)
        body.operands.push_back(operand_of(*instruction, function.start + offset, relocations));
      body.has_padding |= instruction->kind == Kind::padding;
      body.has_indirect_jump |= instruction->kind == Kind::indirect_jump;
      // A call at the very end is one that does not return.
      if (instruction->kind != Kind::padding)
        body.runs_past_end = instruction->may_reach_next() && instruction->kind != Kind::call;
      offset += instruction->length;
    }
    // With neither a symbol nor a proper end, nothing suggests that this is code.
    if (function.name.empty() && !function.has_stated_size && body.runs_past_end) return std::nullopt;
    if (!is_consistent(body, function, relocations)) return std::nullopt;
    return body;
  }

  std::vector<Operand> guess_operands(const Function& function) const override {
    std::vector<Operand> operands;
    const std::string_view bytes = file.bytes_at(function.start, function.size());
    for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
      const std::optional<Instruction> instruction = decode(bytes.substr(offset));
      if (instruction && instruction->operand_size != 0)
        operands.push_back(operand_of(*instruction, function.start + offset, {}));
    }
    return operands;
  }

  void follow_paths(Address start, Address end, Paths& found) const override {
    PathFinder{file, start, file.bytes_at(start, end - start), found}.run();
  }

  std::optional<Stub> read_stub(Address start, std::string_view bytes) const override {
    constexpr std::uint64_t longest = 16;
    bytes = bytes.substr(0, longest);
    for (std::uint64_t offset = 0; const auto instruction = decode(bytes.substr(offset));) {
      const std::uint64_t end = offset + instruction->length;
      if (instruction->kind == Instruction::Kind::indirect_jump && instruction->operand_size != 0) {
        return Stub{.size = end,
                    .operand = {.place = start + offset + instruction->operand_offset,
                                .target = start + end + instruction->distance}};
      }
      if (instruction->kind != Instruction::Kind::plain || instruction->operand_size != 0) break;
      offset = end;
    }
    return std::nullopt;
  }

  std::optional<Address> call_before(Address return_address) const override {
    constexpr std::uint64_t length = 5;
    const auto call = decode(file.bytes_at(return_address - length, length));
    if (!call || call->kind != Kind::call || !call->is_direct_branch) return std::nullopt;
    return return_address + call->distance;
  }
};

}  // namespace

std::optional<Instruction> decode(std::string_view bytes) {
  ZydisDecodedInstruction found;
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder(), nullptr, bytes.data(), bytes.size(), &found)))
    return std::nullopt;
  Instruction result{.kind = kind_of(found), .length = found.length};
  if (const auto& number = found.raw.imm[0]; number.is_relative != 0) {
    result.operand_offset = number.offset;
    result.operand_size = number.size / 8;
    result.distance = static_cast<std::int32_t>(number.value.s);
    result.is_direct_branch = true;
  } else if ((found.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0) {
    result.operand_offset = found.raw.disp.offset;
    result.operand_size = found.raw.disp.size / 8;
    result.distance = static_cast<std::int32_t>(found.raw.disp.value);
  }
  return result;
}

std::size_t access_size(std::string_view bytes) {
  ZydisDecodedInstruction found;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]{};
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder(), bytes.data(), bytes.size(), &found, operands)))
    return 0;
  const auto* memory = std::ranges::find(operands, ZYDIS_OPERAND_TYPE_MEMORY, &ZydisDecodedOperand::type);
  return memory != std::end(operands) ? memory->size / 8 : 0;
}

std::unique_ptr<Machine> make_machine(const ElfFile& file) {
  return std::make_unique<X86Machine>(file, x86_facts);
}

}  // namespace benchrun::runner::binary::x86_64
