// Files that are given as plugins or programs, and the code in them.
#include <cstdint>
#include <cstring>
#include <fstream>
#include <iterator>

#include "binary/aarch64.hpp"
#include "binary/x86_64.hpp"
#include "launch/process_launcher.hpp"
#include "layouts/paired_layouts.hpp"
#include "reach/file_difference.hpp"
#include "target.hpp"

namespace benchrun::runner::fuzz {
namespace {

using namespace std::string_literals;

constexpr const char* seed_paths[] = {SEED_PLUGIN, SEED_PROGRAM};

std::vector<std::string> elf_seeds() {
  std::vector<std::string> files;
  for (const char* path : seed_paths) {
    std::ifstream file(path, std::ios::binary);
    files.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  return files;
}

std::vector<std::string> numbers() {
  return {"\0"s,
          "\1",
          "\4",
          "\x18",
          "\x80",
          "\xff",
          "\xff\xff",
          "\xff\xff\xff\x7f",
          "\0\0\0\x80"s,
          std::string(8, '\0'),
          std::string(8, '\xff'),
          "\0\0\0\0\0\x40\0\0"s,
          "\0\0\0\0\0\0\0\x80"s};
}

bool check_target(std::string_view bytes) {
  const std::string path = file_holding(bytes);
  const TargetFile target = inspect_target(path);
  const bool starts = unless_refused(path, [&] { return require_startable(path), true; }).has_value();
  require(starts == target.fault.empty(), "a file is refused exactly if it has a fault");
  require(!starts || !target.is_damaged, "a damaged file is not started");
  return starts;
}

bool check_layouts(std::string_view bytes) {
  const std::string path = scratch_folder() / "given" / "file";
  save(path, bytes);
  code_has_moved(seed_paths[0], path);
  data_has_shifted(seed_paths[0], path);

  const std::filesystem::path folder = scratch_folder() / "layouts";
  std::filesystem::remove_all(folder);
  PairedLayouts layouts({seed_paths[0]}, {path}, 1, folder);
  if (!layouts.obstacle().empty()) {
    require(layouts.obstacle().starts_with(path), "an obstacle names the file: " + layouts.obstacle());
    return false;
  }
  return unless_refused("file", [&] { return layouts.file(1, 1); }).has_value();
}

// A file that cannot be taken apart must count as different for all who load it.
bool check_fingerprints(std::string_view bytes) {
  const bool is_program =
      bytes.size() > offsetof(Elf64_Ehdr, e_type) && bytes[offsetof(Elf64_Ehdr, e_type)] == ET_EXEC;
  const std::array<std::string, 2> paths{seed_paths[is_program ? 1 : 0], file_holding(bytes)};
  const reach::Trees trees(paths);
  const reach::FileDifference difference(paths, trees);
  if (!difference.sides[1].parts) {
    require(!difference.for_all.empty() ||
                trees.image_of(*difference.sides[0].file, 0) == trees.image_of(*difference.sides[1].file, 1),
            "only equal files pass without being taken apart");
    return difference.for_all.empty();
  }
  for (const std::size_t side : {0, 1}) {
    const std::vector<bool> leads = difference.leading(side, {});
    for (const auto& function : difference.sides[side].functions)
      require(leads.at(function.first), "a changed function leads to a change");
    difference.leads_unseen(side, leads);
  }
  return true;
}

// Every word is an instruction, so nothing is refused.
void check_aarch64(std::string_view bytes) {
  using namespace binary::aarch64;
  using Kind = Instruction::Kind;
  for (std::uint32_t bits = 0; bytes.size() >= sizeof bits; bytes.remove_prefix(sizeof bits)) {
    std::memcpy(&bits, bytes.data(), sizeof bits);
    const Instruction found = decode(bits);
    const std::uint32_t again =
        found.kind == Kind::call || found.kind == Kind::jump ? with_branch_distance(bits, found.number)
        : found.kind == Kind::load_address ? encode_load_address(found.destination, found.number)
        : found.kind == Kind::load_page    ? encode_load_page(found.destination, found.number)
                                           : bits;
    require(again == bits, "an instruction that stays in its place stays the same");
  }
}

bool check_instructions(std::string_view bytes) {
  check_aarch64(bytes);
  while (!bytes.empty()) {
    const auto found = binary::x86_64::decode(bytes);
    if (!found) return false;
    require(found->length >= 1 && found->length <= 15 && found->length <= bytes.size(),
            "an instruction fits");
    require(found->operand_offset + found->operand_size <= found->length,
            "an operand lies in its instruction");
    // On the heap, so that a sanitizer sees a read past its end.
    const std::vector<char> alone(bytes.begin(), bytes.begin() + found->length);
    const auto again = binary::x86_64::decode({alone.data(), alone.size()});
    require(again && again->length == found->length && again->kind == found->kind &&
                again->distance == found->distance,
            "what follows an instruction does not change it");
    require(!binary::x86_64::decode({alone.data(), alone.size() - 1}),
            "an instruction that is cut short is refused");
    bytes.remove_prefix(found->length);
  }
  return true;
}

}  // namespace

Target target_files() { return {"programs", check_target, elf_seeds(), numbers()}; }
Target layout_files() { return {"layouts", check_layouts, elf_seeds(), numbers()}; }
Target fingerprints() { return {"fingerprints", check_fingerprints, elf_seeds(), numbers()}; }

Target instructions() {
  return {
      "instructions",
      check_instructions,
      {"\x48\x8d\x05\1\2\3\4\xe8\1\2\3\4\x74\2\xff\xe0\xc3", "\x66\x0f\x1f\x44\0\0\x48\xb8\1\2\3\4\5\6\7\10"s,
       "\xc5\xfd\x6f\x05\1\2\3\4\xc4\xe3\x7d\x18\xc1\1\x62\xf1\x7c\x48\x10\x44\x24\1"},
      {"\x66", "\x67", "\xf3", "\x48", "\x0f", "\x0f\x38", "\x0f\x3a", "\xc4", "\xc5", "\x62", "\x8f", "\xf7",
       "\x05", "\x04", std::string(14, '\x66')}};
}

}  // namespace benchrun::runner::fuzz
