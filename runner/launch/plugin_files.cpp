#include "launch/process_launcher.hpp"

#include <benchrun/marks.h>
#include <link.h>

#include "binary/elf_file.hpp"

extern "C" const ElfW(Ehdr) __ehdr_start;  // the linker's name for this program's own header

namespace benchrun::runner {
namespace {

constexpr const char* not_elf = "it is not a shared library or an executable";
constexpr const char* truncated = "the file is truncated";
constexpr const char* not_ours = "it is an executable that was not built with benchrun's headers";
constexpr const char* foreign = "it was built for another kind of processor";

using binary::ElfFile;

bool has_mark(const ElfFile& file, std::uint32_t mark) { return file.has_note(BENCHRUN_NOTE_OWNER, mark); }

std::string fault_of_executable(const std::string& path, const ElfFile& file) {
  if (!has_mark(file, BENCHRUN_NOTE_PROGRAM)) {
    if (!has_mark(file, BENCHRUN_NOTE_HEADERS)) return not_ours;
    return "it was built with benchrun's headers, but its main() never hands over the benchmarks; call "
           "benchrun_main(argc, argv) there, or benchmark::RunSpecifiedBenchmarks()";
  }
  if (file.find_segment(PT_INTERP) == nullptr) {
    return "it is fully static, so it cannot load benchrun's worker; link it without -static or -static-pie "
           "(static libraries, -static-libstdc++ and -static-libgcc are fine)";
  }
  if (access(path.c_str(), X_OK) != 0)
    return "it may not be executed; use chmod +x, and a file system that allows it";
  return {};
}

// The real library is either linked by name, or leaves the names of its flags even in a stripped file.
bool has_google_benchmark(const std::string& path, const TargetFile& target) {
  const auto is_it = [](const std::string& library) { return library.starts_with("libbenchmark"); };
  if (std::ranges::any_of(target.needed, is_it)) return true;
  return ElfFile(path, ElfFile::Access::mapped).image().find("[--benchmark_list_tests={true|false}]") !=
         std::string_view::npos;
}

TargetFile inspect_elf(const std::string& path, const ElfFile& file) {
  const Elf64_Ehdr& header = file.header();
  if (header.e_type != ET_DYN && header.e_type != ET_EXEC)
    return {.fault = fmt::format("{}; link it, with -shared -fPIC for a plugin", not_elf)};
  if (const Elf64_Phdr* dynamic = file.find_segment(PT_DYNAMIC); dynamic != nullptr && dynamic->p_filesz == 0)
    return {.fault = "it holds only debugging information"};

  TargetFile target{.is_position_independent = header.e_type == ET_DYN, .is_damaged = !file.is_whole()};
  bool is_executable = header.e_type == ET_EXEC;
  if (file.is_whole()) {
    target.needed = file.dynamic_names(DT_NEEDED);
    for (const std::string& name : file.dynamic_names(DT_SONAME)) target.soname = name;
    for (const Elf64_Dyn& entry : file.dynamic_entries())
      is_executable |= entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE) != 0;
  }
  const bool exports_manifest = std::ranges::any_of(file.symbols(SHT_DYNSYM), [](const auto& symbol) {
    return symbol.st_shndx != SHN_UNDEF && symbol.name == "benchrun_manifest";
  });
  if (is_executable || (file.find_segment(PT_INTERP) != nullptr && !exports_manifest)) {
    if (has_mark(file, BENCHRUN_NOTE_PROGRAM)) target.kind = TargetKind::program;
    target.fault = fault_of_executable(path, file);
  } else if (exports_manifest || (!file.is_whole() && has_mark(file, BENCHRUN_NOTE_HEADERS))) {
    target.kind = TargetKind::plugin;
  }
  if (!file.is_whole()) target.fault = truncated;
  if (header.e_machine != __ehdr_start.e_machine) target.fault = foreign;
  return target;
}

// A folder of plugins stands for those alone. Any other is taken for a build tree.
std::vector<std::string> targets_in(const std::string& folder) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw InputError(fmt::format("cannot read the folder {}: {}", folder, error.message()));
  std::vector<std::string> libraries;
  bool all_are_plugins = true;
  for (const fs::path& path : std::set<fs::path>(entries, {})) {
    if (path.extension() != ".so") continue;
    const TargetFile file = inspect_target(path);
    if (file.is_damaged) require_startable(path);
    libraries.push_back(path);
    all_are_plugins = all_are_plugins && file.kind == TargetKind::plugin;
  }
  if (all_are_plugins && !libraries.empty()) return libraries;
  if (std::vector<std::string> found = targets_under(folder); !found.empty()) return found;
  // A library may have its manifest from one that it links, which only loading shows.
  if (!libraries.empty()) return libraries;
  throw InputError(fmt::format(
      "there is no .so file and no program with benchmarks under {}; `benchrun build` builds a project's",
      folder));
}

}  // namespace

// The loader calls a foreign library "not found" and dies of SIGBUS on a truncated one, so look first.
TargetFile inspect_target(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {.fault = std::strerror(errno)};
  if (!S_ISREG(status.st_mode)) return {.fault = "it is not a regular file"};
  if (status.st_size == 0) return {.fault = "the file is empty", .is_damaged = true};
  std::ifstream text(path);
  if (!text) return {.fault = std::strerror(errno)};
  if (text.get() == '#' && text.get() == '!')
    return {.fault =
                "it is a script; give the executable that it starts, and use --env or --wrap for the rest"};
  text.close();
  try {
    return inspect_elf(path, ElfFile(path, ElfFile::Access::mapped));
  } catch (const binary::UnusableFile& error) {
    using Cause = binary::UnusableFile::Cause;
    if (error.cause == Cause::damaged) return {.fault = truncated, .is_damaged = true};
    return {.fault = error.cause == Cause::foreign ? foreign : not_elf};
  }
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

std::vector<std::string> targets_under(const std::string& folder) {
  std::map<std::string, TargetFile> found;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied), end;
       entry != end; ++entry) {
    // CMake keeps the programs of its own trials in CMakeFiles.
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name == "CMakeFiles") entry.disable_recursion_pending();
    TargetFile file = inspect_target(entry->path());
    if (file.kind != TargetKind::none) found.emplace(fs::canonical(entry->path()), std::move(file));
  }
  std::set<std::string> linked;
  for (const auto& [path, file] : found) linked.insert(file.needed.begin(), file.needed.end());
  std::vector<std::string> paths;
  for (const auto& [path, file] : found) {
    // A library of helpers exports the manifest merely because it includes our headers.
    if (!linked.contains(file.soname.empty() ? fs::path(path).filename().string() : file.soname))
      paths.push_back(path);
  }
  return paths;
}

std::vector<std::string> find_plugins(const std::vector<std::string>& inputs) {
  std::vector<std::string> plugins;
  for (const std::string& input : inputs) {
    std::error_code ignored;
    for (const std::string& path :
         fs::is_directory(input, ignored) ? targets_in(input) : std::vector{input}) {
      require_startable(path);
      std::string real = fs::canonical(path);
      if (std::find(plugins.begin(), plugins.end(), real) == plugins.end())
        plugins.push_back(std::move(real));
    }
  }
  return plugins;
}

bool is_further_input(const std::string& word, const std::vector<std::string>& earlier) {
  std::error_code ignored;
  if (fs::is_directory(word, ignored)) {
    // "/lib" is as likely the end of a benchmark's name.
    return word.starts_with("./") || word.starts_with("../") ||
           (word.starts_with('/') && word.rfind('/') > 0);
  }
  if (word.find('/') != std::string::npos) return binary::is_elf_file(word);
  const auto is_it = [&](const std::string& input) { return fs::equivalent(word, input, ignored); };
  return kind_of_file(word) == TargetKind::program && std::none_of(earlier.begin(), earlier.end(), is_it);
}

}  // namespace benchrun::runner
