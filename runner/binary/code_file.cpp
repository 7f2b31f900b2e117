#include "binary/code_file.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <boost/algorithm/string/erase.hpp>

#include "base/text.hpp"
#include "binary/machine.hpp"

namespace benchrun::runner {
// Finds the entry whose code holds an address. Of two that claim one, the first to be added has it.
class CodeIndex {
 public:
  void add(Dwarf_Die entry) {
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
      // Code that the linker dropped starts at 0 or 1.
      if (start > 1 && start < end) by_start_.try_emplace(start, end, entry);
    }
  }
  Dwarf_Die* at(Dwarf_Addr address) {
    auto after = by_start_.upper_bound(address);
    return after != by_start_.begin() && address < (--after)->second.first ? &after->second.second : nullptr;
  }

 private:
  std::map<Dwarf_Addr, std::pair<Dwarf_Addr, Dwarf_Die>> by_start_;
};

namespace {

template <class Visit>
void for_each_child(Dwarf_Die parent, const Visit& visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) visit(child);
}

// Functions with code may stand anywhere: in namespaces, in classes, and as lambdas in other functions.
void collect_functions(Dwarf_Die scope, CodeIndex& functions) {
  for_each_child(scope, [&](Dwarf_Die child) {
    if (dwarf_tag(&child) == DW_TAG_subprogram) functions.add(child);
    collect_functions(child, functions);
  });
}

std::string text_of(Dwarf_Die& die, unsigned kind) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, kind, &attribute));
  return text != nullptr ? text : "";
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned kind) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr(&die, kind, &attribute), &number) == 0 ? number : 0;
}

std::string path_in(Dwarf_Die& unit, const char* file) {
  if (file == nullptr) return {};
  return (fs::path(text_of(unit, DW_AT_comp_dir)) / file).lexically_normal();
}

SourceFrame frame_of(Dwarf_Die& unit, Dwarf_Die& function, std::string name) {
  SourceFrame frame{std::move(name), path_in(unit, dwarf_decl_file(&function))};
  dwarf_decl_line(&function, &frame.first_line);
  return frame;
}

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

void add_inlined(Dwarf_Die& unit, Dwarf_Die scope, Dwarf_Addr address, std::vector<SourceFrame>& frames) {
  for_each_child(scope, [&](Dwarf_Die child) {
    if (dwarf_haspc(&child, address) <= 0) return;
    if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) {
      if (Dwarf_Files* files = nullptr; dwarf_getsrcfiles(&unit, &files, nullptr) == 0) {
        frames.back().file =
            path_in(unit, dwarf_filesrc(files, number_of(child, DW_AT_call_file), nullptr, nullptr));
        frames.back().line = static_cast<int>(number_of(child, DW_AT_call_line));
      }
      std::string name = text_of(child, DW_AT_linkage_name);
      if (name.empty()) name = text_of(child, DW_AT_name);
      frames.push_back(frame_of(unit, child, name.empty() ? "[unnamed]" : name));
    }
    add_inlined(unit, child, address, frames);
  });
}

// The standard search would also ask debuginfod servers.
constexpr Dwfl_Callbacks local_files{.find_debuginfo = dwfl_build_id_find_debuginfo,
                                     .section_address = dwfl_offline_section_address};

bool is_in_word(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

// An operator's name holds brackets that open nothing. Where `before` ends in the word "operator", this is
// the length of what `rest` adds to it: "()", "<<=", " new[]", " bool". Otherwise 0.
std::size_t operator_length(std::string_view before, std::string_view rest) {
  constexpr std::string_view word = "operator";
  if (!before.ends_with(word) || is_in_word(rest.front())) return 0;
  before.remove_suffix(word.size());
  if (!before.empty() && is_in_word(before.back())) return 0;
  if (rest.starts_with("()")) return 2;
  const std::size_t end =
      rest.starts_with(' ') ? rest.find_first_of("(<") : rest.find_first_not_of("<>=-+*/%^&|~![],");
  return std::clamp<std::size_t>(end, 1, rest.size());
}

}  // namespace

struct CodeFile::State {
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session{dwfl_begin(&local_files), dwfl_end};
  Dwfl_Module* module = nullptr;
  std::string path;
  std::optional<binary::ElfFile> file;  // opened when its instructions are asked for
  std::unique_ptr<binary::Machine> machine;
  std::vector<CodeSymbol> symbols;  // by address
  bool has_local_symbols = false;
  std::optional<CodeIndex> units;  // Clang writes no index of addresses
  Dwarf_Addr bias = 0;
  std::map<Dwarf_Off, CodeIndex> functions;  // by unit

  Dwarf_Die* unit_at(Dwarf_Addr address) {
    if (!units) {
      units.emplace();
      for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;)
        units->add(*unit);
    }
    return units->at(address - bias);
  }
};

CodeFile::CodeFile(const std::string& path) : state_(std::make_unique<State>()) {
  if (!state_->session) return;
  state_->path = path;
  state_->module = dwfl_report_elf(state_->session.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(state_->session.get(), nullptr, nullptr);
  const int count = state_->module != nullptr ? dwfl_module_getsymtab(state_->module) : 0;
  state_->has_local_symbols = count > 0 && dwfl_module_getsymtab_first_global(state_->module) > 8;
  for (int index = 1; index < count; ++index) {
    if (const auto symbol = symbol_numbered(index)) state_->symbols.push_back(*symbol);
  }
  // Of several names for one function, the last is found: `malloc`, and not `__libc_malloc`.
  const auto rank = [](const CodeSymbol& symbol) {
    const std::string_view name = symbol.name.substr(0, symbol.name.find('@'));
    return std::tuple(symbol.start, !name.starts_with("__"), name != "cfree", ~name.size(), name);
  };
  std::ranges::sort(state_->symbols, {}, rank);
}

CodeFile::~CodeFile() = default;

bool CodeFile::is_stripped() const { return !state_->has_local_symbols; }

std::optional<CodeSymbol> CodeFile::symbol_numbered(int index) const {
  GElf_Sym symbol;
  GElf_Addr start = 0;
  const char* name =
      dwfl_module_getsym_info(state_->module, index, &symbol, &start, nullptr, nullptr, nullptr);
  if (name == nullptr || symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF ||
      GELF_ST_TYPE(symbol.st_info) == STT_TLS) {
    return std::nullopt;
  }
  return CodeSymbol{name, start, symbol.st_size, index};
}

std::optional<CodeSymbol> CodeFile::symbol_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(state_->symbols, address, {}, &CodeSymbol::start);
  // In a stripped file, the nearest symbol may belong to quite another function.
  if (after == state_->symbols.begin() || address - after[-1].start >= after[-1].size) return std::nullopt;
  return after[-1];
}

std::optional<CodeSymbol> CodeFile::callee_before(std::uint64_t return_address) const {
  try {
    if (!state_->machine)
      state_->machine = machine_of(state_->file.emplace(state_->path, binary::ElfFile::Access::mapped));
    const auto target = state_->machine->call_before(return_address);
    const auto callee = target ? symbol_at(*target) : std::nullopt;
    return callee && callee->start == target ? callee : std::nullopt;
  } catch (const binary::UnusableFile&) {
    return std::nullopt;
  }
}

std::string CodeFile::unit_at(std::uint64_t address) {
  Dwarf_Die* unit = state_->unit_at(address);
  return unit != nullptr ? text_of(*unit, DW_AT_name) : "";
}

std::vector<SourceFrame> CodeFile::source_at(std::uint64_t address) {
  Dwarf_Die* unit = state_->unit_at(address);
  if (unit == nullptr) return {};
  address -= state_->bias;
  std::vector<SourceFrame> frames(1);
  const auto [functions, is_new] = state_->functions.try_emplace(dwarf_dieoffset(unit));
  if (is_new) collect_functions(*unit, functions->second);
  if (Dwarf_Die* function = functions->second.at(address)) {
    frames = {frame_of(*unit, *function, "")};
    add_inlined(*unit, *function, address, frames);
  }
  Dwarf_Line* line = dwarf_getsrc_die(unit, address);
  frames.back().file = path_in(*unit, dwarf_linesrc(line, nullptr, nullptr));
  dwarf_lineno(line, &frames.back().line);
  return frames;
}

bool is_harness_code(std::string_view name, std::string_view file) {
  return holds(file, "include/benchrun/") || holds(file, "/benchmark/benchmark.h") ||
         name.starts_with("benchrun::") || name.starts_with("benchmark::");
}

bool is_system_code(std::string_view name, std::string_view file) {
  return file.starts_with("/usr/include/") || holds(file, "/include/c++/") || holds(file, "/lib/gcc/") ||
         holds(file, "/lib/clang/") || name.starts_with("std::") || name.starts_with("__gnu_cxx::");
}

std::string function_name(std::string_view symbol) {
  const std::string name(symbol.substr(0, symbol.find_first_of(symbol.starts_with("_Z") ? ".@" : "@")));
  if (!name.starts_with("_Z")) return printable(name);
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return printable(demangled ? demangled.get() : name);
}

bool is_harness_symbol(std::string_view symbol) {
  for (const char* ours : {"_ZN8benchrun6detail", "_ZN9benchmark6detail", "_ZZN9benchmark6detail",
                           "_ZN9benchmark15benchrun_detail", "_ZZN9benchmark15benchrun_detail"}) {
    if (symbol.starts_with(ours)) return true;
  }
  return false;
}

std::string readable_name(std::string_view symbol) {
  return is_harness_symbol(symbol) ? std::string(benchmark_name) : function_name(symbol);
}

std::string without_template_arguments(const std::string& name) {
  std::string outline;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (const std::size_t length =
            depth == 0 ? operator_length(outline, std::string_view(name).substr(i)) : 0) {
      outline += name.substr(i, length);
      i += length - 1;
      continue;
    }
    if (name[i] == '>' && depth > 0) --depth;
    if (depth == 0) outline += name[i];
    if (name[i] == '<') ++depth;
  }
  return depth == 0 ? outline : name;
}

std::string shortened(const std::string& name) {
  constexpr std::size_t most_characters = 100;
  if (name.size() <= most_characters) return name;
  std::string outline = without_template_arguments(name);
  std::string_view rest = outline;
  for (std::size_t taken = 0; taken < most_characters && !rest.empty(); ++taken) take_character(rest);
  return rest.empty() ? outline : outline.substr(0, outline.size() - rest.size()) + "...";
}

std::string plain_name(std::string_view demangled) {
  if (demangled.starts_with('[')) return std::string(demangled);
  std::string text(demangled);
  for (const char* noise :
       {"(anonymous namespace)::", "[abi:cxx11]", "__cxx11::", "__1::", " const", " volatile"})
    boost::erase_all(text, noise);
  std::string name;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char character = text[i];
    if (const std::size_t length = depth == 0 ? operator_length(name, std::string_view(text).substr(i)) : 0) {
      name += text.substr(i, length);
      i += length - 1;
    } else if (character == '<' || character == '(') {
      ++depth;
    } else if (character == ')' || (character == '>' && (i == 0 || text[i - 1] != '-'))) {
      depth = std::max(0, depth - 1);
    } else if (depth == 0 && character == '.') {
      break;  // the suffix of a copy that the compiler made
    } else if (depth == 0 && character == ' ') {
      if (i + 1 < text.size() && is_in_word(text[i + 1])) name.clear();  // that was the result's type
    } else if (depth == 0 && character != '&') {
      name += character;
    }
  }
  return name.empty() ? std::string(demangled) : name;
}

std::string public_name(std::string_view system_function) {
  std::string_view name = system_function;
  for (const std::string_view prefix : {"__GI_", "__libc_", "__"}) {
    while (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  for (const char* variant : {"_avx", "_evex", "_sse", "_ssse", "_erms", "_fma", "_generic", "_sve", "_simd",
                              "_l_internal", "_internal"})
    name = name.substr(0, name.find(variant));
  // The two are one piece of code.
  return name == "memmove" ? "memcpy" : std::string(name);
}

}  // namespace benchrun::runner
