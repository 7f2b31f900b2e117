#include "launch/target_file.hpp"

#include <benchrun/marks.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>
#include <link.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <set>
#include <string_view>

#include "os/descriptor.hpp"

extern "C" const ElfW(Ehdr) __ehdr_start;  // the linker's name for this program's own header

namespace benchrun::runner {
namespace {

constexpr const char* not_elf = "it is not a shared library or an executable";
constexpr const char* truncated = "the file is truncated";
constexpr const char* not_ours = "it is an executable that was not built with benchrun's headers";

using ElfHandle = std::unique_ptr<Elf, int (*)(Elf*)>;

ElfHandle open_elf(const Descriptor& file) {
  elf_version(EV_CURRENT);
  return {elf_begin(file.get(), ELF_C_READ, nullptr), elf_end};
}

class ElfFacts {
 public:
  ElfFacts(Elf* elf, const GElf_Ehdr& header, std::uint64_t file_bytes) : elf_(elf), file_bytes_(file_bytes) {
    is_whole = holds(header.e_shoff, std::uint64_t{header.e_shnum} * header.e_shentsize);
    for (int i = 0; i < header.e_phnum; ++i) read_segment(i);
    for (Elf_Scn* section = nullptr; is_whole && (section = elf_nextscn(elf, section)) != nullptr;)
      read_section(section);
  }

  bool is_whole = true;
  bool has_interpreter = false;
  bool is_debug_file = false;
  bool is_pie = false;
  bool exports_manifest = false;
  std::set<std::uint32_t> marks;
  std::string soname;
  std::vector<std::string> needed;

 private:
  bool holds(std::uint64_t offset, std::uint64_t bytes) const {
    return offset <= file_bytes_ && bytes <= file_bytes_ - offset;
  }

  void read_segment(int index) {
    GElf_Phdr segment{};
    if (gelf_getphdr(elf_, index, &segment) == nullptr) is_whole = false;
    if (segment.p_type == PT_LOAD && segment.p_filesz != 0 && !holds(segment.p_offset, segment.p_filesz))
      is_whole = false;
    if (segment.p_type == PT_INTERP) has_interpreter = true;
    if (segment.p_type == PT_DYNAMIC && segment.p_filesz == 0) is_debug_file = true;
    if (segment.p_type != PT_NOTE) return;

    // Whatever its alignment says: mold puts our notes in one segment with those that are aligned to 8.
    Elf_Data* notes =
        elf_getdata_rawchunk(elf_, static_cast<std::int64_t>(segment.p_offset), segment.p_filesz, ELF_T_NHDR);
    GElf_Nhdr note{};
    for (std::size_t next = 0, name = 0, content = 0;
         notes != nullptr && (next = gelf_getnote(notes, next, &note, &name, &content)) != 0;) {
      if (note.n_namesz == sizeof BENCHRUN_NOTE_OWNER &&
          std::memcmp(static_cast<const char*>(notes->d_buf) + name, BENCHRUN_NOTE_OWNER, note.n_namesz) == 0)
        marks.insert(note.n_type);
    }
  }

  void read_section(Elf_Scn* section) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    if (header.sh_type != SHT_DYNAMIC && header.sh_type != SHT_DYNSYM) return;
    Elf_Data* data = elf_getdata(section, nullptr);
    const auto text = [&](std::size_t offset) -> std::string_view {
      const char* found = elf_strptr(elf_, header.sh_link, offset);
      return found != nullptr ? found : "";
    };
    GElf_Dyn entry{};
    for (int i = 0; gelf_getdyn(data, i, &entry) != nullptr; ++i) {
      if (entry.d_tag == DT_NEEDED) needed.emplace_back(text(entry.d_un.d_val));
      if (entry.d_tag == DT_SONAME) soname = text(entry.d_un.d_val);
      if (entry.d_tag == DT_FLAGS_1) is_pie = (entry.d_un.d_val & DF_1_PIE) != 0;
    }
    GElf_Sym symbol{};
    for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      if (symbol.st_shndx != SHN_UNDEF && text(symbol.st_name) == "benchrun_manifest")
        exports_manifest = true;
    }
  }

  Elf* elf_;
  std::uint64_t file_bytes_;
};

std::string fault_of_executable(const std::string& path, const ElfFacts& facts) {
  if (!facts.marks.contains(BENCHRUN_NOTE_PROGRAM)) {
    if (!facts.marks.contains(BENCHRUN_NOTE_HEADERS)) return not_ours;
    return "it was built with benchrun's headers, but its main() never hands over the benchmarks; call "
           "benchrun_main(argc, argv) there, or benchmark::RunSpecifiedBenchmarks()";
  }
  if (!facts.has_interpreter) {
    return "it is fully static, so it cannot load benchrun's worker; link it without -static or -static-pie "
           "(static libraries, -static-libstdc++ and -static-libgcc are fine)";
  }
  if (access(path.c_str(), X_OK) != 0)
    return "it may not be executed; use chmod +x, and a file system that allows it";
  return {};
}

// The real library is either linked by name, or leaves the names of its flags even in a stripped file.
bool has_google_benchmark(const std::string& path, const TargetFile& target) {
  if (std::any_of(target.needed.begin(), target.needed.end(),
                  [](const std::string& library) { return library.starts_with("libbenchmark"); })) {
    return true;
  }
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const ElfHandle elf = open_elf(file);
  std::size_t size = 0;
  const char* bytes = elf_rawfile(elf.get(), &size);
  return std::string_view(bytes, size).find("[--benchmark_list_tests={true|false}]") !=
         std::string_view::npos;
}

}  // namespace

// The loader calls a foreign library "not found" and dies of SIGBUS on a truncated one, so look first.
TargetFile inspect_target(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {.fault = std::strerror(errno)};
  if (!S_ISREG(status.st_mode)) return {.fault = "it is not a regular file"};
  if (status.st_size == 0) return {.fault = "the file is empty", .is_damaged = true};
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  char magic[SELFMAG]{};
  if (!file || read(file.get(), magic, SELFMAG) < 0) return {.fault = std::strerror(errno)};
  if (magic[0] == '#' && magic[1] == '!')
    return {.fault =
                "it is a script; give the executable that it starts, and use --env or --wrap for the rest"};
  if (std::memcmp(magic, ELFMAG, SELFMAG) != 0) return {.fault = not_elf};

  const ElfHandle elf = open_elf(file);
  GElf_Ehdr header{};
  if (gelf_getehdr(elf.get(), &header) == nullptr) return {.fault = truncated, .is_damaged = true};
  if (header.e_type != ET_DYN && header.e_type != ET_EXEC)
    return {.fault = fmt::format("{}; link it, with -shared -fPIC for a plugin", not_elf)};

  ElfFacts facts(elf.get(), header, static_cast<std::uint64_t>(status.st_size));
  if (facts.is_debug_file) return {.fault = "it holds only debugging information"};
  TargetFile target{.is_position_independent = header.e_type == ET_DYN,
                    .is_damaged = !facts.is_whole,
                    .soname = std::move(facts.soname),
                    .needed = std::move(facts.needed)};
  if (header.e_type == ET_EXEC || facts.is_pie || (facts.has_interpreter && !facts.exports_manifest)) {
    if (facts.marks.contains(BENCHRUN_NOTE_PROGRAM)) target.kind = TargetKind::program;
    target.fault = fault_of_executable(path, facts);
  } else if (facts.exports_manifest || (!facts.is_whole && !facts.marks.empty())) {
    target.kind = TargetKind::plugin;
  }
  if (!facts.is_whole) target.fault = truncated;
  if (header.e_machine != __ehdr_start.e_machine ||
      header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS])
    target.fault = "it was built for another kind of processor";
  return target;
}

void require_startable(const std::string& path) {
  const TargetFile target = inspect_target(path);
  if (target.fault.empty()) return;
  const char* advice = "";
  if (target.fault == not_ours) {
    advice = has_google_benchmark(path, target)
                 ? "; it uses Google Benchmark, so `benchrun build` in its project builds it again with them"
                 : "; build benchmarks with benchrun_add_executable, or with `benchrun build`";
  }
  throw InputError(fmt::format("cannot load {}: {}{}", path, target.fault, advice));
}

}  // namespace benchrun::runner
