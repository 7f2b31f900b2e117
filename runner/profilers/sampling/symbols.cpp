#include "profilers/sampling/symbols.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <cstdlib>

#include "base/text_values.hpp"

namespace benchrun::runner {
namespace {

std::string base_name(std::string_view path) { return printable(path.substr(path.rfind('/') + 1)); }

std::string readable(std::string symbol) {
  for (const char* ours : {"_ZN8benchrun6detail", "_ZN9benchmark6detail", "_ZZN9benchmark6detail",
                           "_ZN9benchmark15benchrun_detail", "_ZZN9benchmark15benchrun_detail"}) {
    if (symbol.starts_with(ours)) return std::string(benchmark_name);
  }
  // Without a symbol's version, or the suffix of a part or a copy that the compiler made.
  symbol.erase(std::min(symbol.find_first_of(symbol.starts_with("_Z") ? ".@" : "@"), symbol.size()));
  if (!symbol.starts_with("_Z")) return printable(symbol);
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return printable(demangled ? demangled.get() : symbol);
}

template <class Visit>
void for_each_child(Dwarf_Die parent, const Visit& visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) visit(child);
}

// Functions with code may stand anywhere: in namespaces, in classes, and as lambdas in other functions.
void collect_functions(Dwarf_Die scope, std::vector<Dwarf_Die>& functions) {
  for_each_child(scope, [&](Dwarf_Die child) {
    const bool has_code =
        dwarf_hasattr(&child, DW_AT_low_pc) != 0 || dwarf_hasattr(&child, DW_AT_ranges) != 0;
    if (has_code && dwarf_tag(&child) == DW_TAG_subprogram) functions.push_back(child);
    collect_functions(child, functions);
  });
}

std::string inlined_name(Dwarf_Die& function) {
  const char* file = dwarf_decl_file(&function);
  if (file != nullptr && std::string_view(file).find("benchrun/detail/") != std::string_view::npos) {
    return std::string(benchmark_name);
  }
  for (const unsigned kind : {DW_AT_linkage_name, DW_AT_name}) {
    Dwarf_Attribute attribute;
    if (const char* name = dwarf_formstring(dwarf_attr_integrate(&function, kind, &attribute)))
      return readable(name);
  }
  return "[unnamed]";
}

void add_inlined(Dwarf_Die scope, Dwarf_Addr address, std::vector<std::string>& names) {
  for_each_child(scope, [&](Dwarf_Die child) {
    if (dwarf_haspc(&child, address) <= 0) return;
    if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) names.push_back(inlined_name(child));
    add_inlined(child, address, names);
  });
}

// The standard search would also ask debuginfod servers.
constexpr Dwfl_Callbacks local_files{.find_debuginfo = dwfl_build_id_find_debuginfo,
                                     .section_address = dwfl_offline_section_address};

}  // namespace

class Symbols::File {
 public:
  explicit File(const std::string& path) : session_(dwfl_begin(&local_files), dwfl_end) {
    if (!session_) return;
    module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  void describe(Dwarf_Addr address, Place& place) {
    if (module_ == nullptr) return;
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char* name = dwfl_module_addrinfo(module_, address, &offset, &symbol, nullptr, nullptr, nullptr);
    // In a stripped file, the nearest symbol may belong to quite another function.
    if (name != nullptr && offset < symbol.st_size) {
      place.functions = {readable(name)};
      place.function_start = address - offset;
    }
    // Unit by unit, because Clang writes no index of addresses.
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr;) {
      if (dwarf_haspc(unit, address - bias) > 0) return describe_source(*unit, address - bias, place);
    }
  }

 private:
  void describe_source(Dwarf_Die& unit, Dwarf_Addr address, Place& place) {
    Dwarf_Line* line = dwarf_getsrc_die(&unit, address);
    const char* file = dwarf_linesrc(line, nullptr, nullptr);
    if (int number = 0; file != nullptr && dwarf_lineno(line, &number) == 0 && number > 0) {
      place.source = base_name(file) + ":" + std::to_string(number);
    }
    const auto [functions, is_new] = functions_.try_emplace(dwarf_dieoffset(&unit));
    if (is_new) collect_functions(unit, functions->second);
    for (Dwarf_Die& function : functions->second) {
      if (dwarf_haspc(&function, address) > 0) return add_inlined(function, address, place.functions);
    }
  }

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  std::map<Dwarf_Off, std::vector<Dwarf_Die>> functions_;  // by unit
};

Symbols::Symbols(const Samples& samples) : samples_(samples) {}
Symbols::~Symbols() = default;

bool Symbols::can_read(const std::string& file) const {
  const std::string& stamp = samples_.stamps.at(file);
  return !stamp.empty() && stamp == stamp_of_file(file);
}

const Place& Symbols::at(const Frame& frame) {
  const auto [entry, is_new] = places_.try_emplace(frame);
  Place& place = entry->second;
  if (!is_new) return place;
  place.functions = {frame.file.starts_with('/') ? "[" + base_name(frame.file) + "]" : printable(frame.file)};
  if (can_read(frame.file)) {
    std::unique_ptr<File>& file = files_[frame.file];
    if (!file) file = std::make_unique<File>(frame.file);
    file->describe(frame.address, place);
  }
  return place;
}

std::string without_template_arguments(const std::string& name) {
  std::string outline;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (depth == 0 && outline.ends_with("operator")) {
      const std::size_t end = std::min(name.find_first_not_of("<>=-", i), name.size() - 1);
      outline += name.substr(i, end - i);
      i = end;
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

}  // namespace benchrun::runner
