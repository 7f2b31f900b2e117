#include "layouts/paired_layouts.hpp"

#include <sys/statvfs.h>

#include "base/error.hpp"
#include "binary/elf_file.hpp"
#include "binary/machine.hpp"
#include "layouts/build_files.hpp"
#include "layouts/layout_writer.hpp"
#include "layouts/placement.hpp"
#include "layouts/redirection_contract.hpp"
#include "os/text_file.hpp"
#include "stats/random.hpp"

namespace benchrun::runner {

using namespace layouts;
// Folders that stand in for others, through symbolic links to their entries. A file put into one keeps its
// name, and finds its libraries and data by the same relative paths as the original does.
class Mirror {
 public:
  explicit Mirror(fs::path root) : root_(std::move(root)) {}

  const fs::path& root() const { return root_; }

  // Makes it at the first call. `folder` must be canonical. Throws InputError.
  fs::path folder_for(const fs::path& folder, std::size_t layout) {
    fs::path mirrored =
        ancestor(folder.parent_path()) / fmt::format("{}.layout{:04}", folder.filename().string(), layout);
    fill(mirrored, folder);
    return mirrored;
  }

  // Removes this link, for a file to take its place. The original's other names then lead to that file too,
  // or a library would be loaded twice.
  static void make_way_for(const fs::path& link) {
    std::error_code ignored;
    const fs::path original = fs::read_symlink(link, ignored);
    fs::remove(link, ignored);
    for (const fs::directory_entry& entry : fs::directory_iterator(link.parent_path(), ignored)) {
      if (entry.path().filename().string().find(".so") == std::string::npos ||
          !fs::equivalent(entry, original, ignored))
        continue;
      fs::remove(entry, ignored);
      fs::create_symlink(link.filename(), entry, ignored);
    }
  }

 private:
  fs::path ancestor(const fs::path& folder) {
    fs::path mirrored =
        folder.has_relative_path() ? ancestor(folder.parent_path()) / folder.filename() : root_ / "top";
    fill(mirrored, folder);
    return mirrored;
  }

  void fill(const fs::path& mirrored, const fs::path& folder) {
    if (made_.contains(mirrored)) return;
    std::error_code error;
    fs::remove(mirrored, error);  // the parent's link
    fs::create_directories(mirrored, error);
    if (error) throw InputError("cannot make the folder " + mirrored.string() + ": " + error.message());
    // A folder that cannot be listed gets no links.
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
      std::error_code failure;
      fs::create_symlink(entry->path(), mirrored / entry->path().filename(), failure);
      if (failure) throw InputError("cannot make a link in " + mirrored.string() + ": " + failure.message());
    }
    made_.insert(mirrored);
  }

  fs::path root_;
  std::set<fs::path> made_;
};

namespace {

bool forbids_programs(fs::path folder) {
  struct statvfs facts {};
  while (statvfs(folder.c_str(), &facts) != 0 && folder.has_relative_path()) folder = folder.parent_path();
  return (facts.f_flag & ST_NOEXEC) != 0;
}

std::span<const Chunk> chunks_of(const BuildFile* file) {
  return file != nullptr && file->movable ? file->movable->chunks : std::span<const Chunk>();
}

FixedLibrary describe_fixed_functions(const BuildFile& file) {
  const BuildFile* other = file.other;
  constexpr std::size_t most_names = 3;
  const auto others = other != nullptr && other->movable ? other->movable->fixed_functions()
                                                         : std::map<std::string, Address>();
  FixedLibrary fixed{.path = file.path};
  std::vector<std::string> names;
  for (const auto& [name, address] : file.movable->fixed_functions()) {
    const auto found = others.find(name);
    fixed.differs |=
        other != nullptr && (found == others.end() || (found->second - address) % page_size != 0);
    names.push_back(name);
  }
  if (names.empty()) return {};
  const std::string rest =
      names.size() > most_names ? fmt::format(" and {} more", names.size() - most_names) : "";
  names.resize(std::min(names.size(), most_names));
  fixed.reason =
      fmt::format("it has functions that cannot be moved safely ({}{})", fmt::join(names, ", "), rest);
  return fixed;
}

FixedLibrary describe_fixed_code(const BuildFile& file) {
  if (file.movable) return describe_fixed_functions(file);
  if (file.is_of_system && (file.is_library || file.is_shared())) return {};
  const bool differs =
      file.other == nullptr
          ? !file.is_library
          : !file.is_shared() && (!file.is_replaced || code_has_moved(file.path, file.other->path));
  return {file.path, "it " + file.reason, differs};
}

bool has_changed(const BuildFile& file) {
  struct stat now {};
  return stat(file.path.c_str(), &now) != 0 || now.st_ino != file.facts.st_ino ||
         now.st_mtim.tv_sec != file.facts.st_mtim.tv_sec || now.st_mtim.tv_nsec != file.facts.st_mtim.tv_nsec;
}

using Extents = std::set<std::pair<Address, std::uint64_t>>;

// Stripping leaves the unwinding rules, which give the bounds of nearly every function.
Extents extents_of_code(const ElfFile& file) {
  Extents extents;
  for (const Elf64_Phdr& segment : file.segments()) {
    const bool is_code = segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0;
    if (is_code && file.sections().empty()) extents.emplace(segment.p_vaddr, segment.p_memsz);
  }
  for (const Section& section : file.sections()) {
    if (section.is_code()) extents.emplace(section.sh_addr, section.sh_size);
  }
  for (const UnwindEntry& entry : read_unwind_table(file)) extents.emplace(entry.start, entry.size);
  return extents;
}

std::map<std::string, Extents> extents_by_name(const ElfFile& file, std::uint32_t table) {
  std::map<std::string, Extents> functions;
  for (const Symbol& symbol : file.symbols(table)) {
    if (symbol.is_function() && file.is_in_code(symbol))
      functions[stable_name(symbol.name)].emplace(symbol.st_value, symbol.st_size);
  }
  return functions;
}

// Whether a name that both have has another value in each.
template <class Map>
bool has_other_value(const Map& before, const Map& after) {
  return std::ranges::any_of(before, [&after](const auto& entry) {
    const auto found = after.find(entry.first);
    return found != after.end() && found->second != entry.second;
  });
}

constexpr std::uint64_t large_data = 256;

// Of the variables and tables that are large enough to be read with wide vectors, C++ type information apart.
std::map<std::string_view, Address> offsets_of_data(const ElfFile& file) {
  std::map<std::string_view, Address> offsets;
  for (const Symbol& symbol : file.symbols(SHT_SYMTAB)) {
    if (symbol.type() == STT_OBJECT && symbol.st_size >= large_data && !symbol.name.starts_with("_ZT"))
      offsets.emplace(symbol.name, symbol.st_value % page_size);
  }
  return offsets;
}

// Last, since a sanitizer's library that the user preloads has to come first.
void load_redirector(std::vector<std::string>& environment, const std::string& helper_folder,
                     const std::string& list) {
  const std::string library = helper_folder + "/libbenchrun-redirect.so";
  const auto found =
      std::ranges::find_if(environment, [&](const auto& entry) { return entry.starts_with(list + "="); });
  if (found == environment.end()) return environment.push_back(list + "=" + library);
  *found += ":" + library;
}

}  // namespace

struct PairedLayouts::State {
  State(const LinkedBuild& base, const LinkedBuild& candidate, std::uint64_t run_seed, const fs::path& root,
        Placing placing)
      : files(base, candidate, placing),
        first_paths{base.path, candidate.path},
        links{base.links, candidate.links},
        mirrors{Mirror(root / "old"), Mirror(root / "new")},
        seed(run_seed) {}

  BuildFiles files;
  std::array<std::string, 2> first_paths;
  std::array<std::map<std::string, std::string>, 2> links;
  std::array<Mirror, 2> mirrors;
  std::uint64_t seed;
  bool can_run = true;
  std::vector<FixedLibrary> fixed;
  std::map<const BuildFile*, Placement> placements;
  const BuildFile* steadied = nullptr;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::string>> written;  // by side and layout
  std::map<std::string, std::string> origins;
  std::optional<UnsampledLuck> luck;

  void plan(std::size_t side) {
    for (const BuildFile& file : files.sides[side]) {
      if (file.movable) {
        placements.try_emplace(&file, chunks_of(side == 0 ? &file : file.other),
                               chunks_of(side == 0 ? file.other : &file), seed);
        const bool may_steady = side == 0 ? steadied == nullptr : steadied == file.other;
        if (may_steady && placements.at(&file).steady_an_edited_chunk() && side == 0) steadied = &file;
      }
      const FixedLibrary entry = describe_fixed_code(file);
      if (!entry.path.empty() && std::ranges::count(fixed, entry.path, &FixedLibrary::path) == 0)
        fixed.push_back(entry);
    }
  }

  // The sides get different pages, or each would profit from the branches that the other taught the
  // processor.
  Address first_page(const BuildFile& file, std::size_t side, std::size_t layout) const {
    constexpr std::uint64_t choices = 32;
    Address end = file.elf->end_in_memory();
    const BuildFile* other = file.other;
    if (other != nullptr && other->movable && other->elf->end_in_memory() < end + CodeMap::spare_distance)
      end = std::max(end, other->elf->end_in_memory());
    stats::Random random(stats::derive_seed(seed, "pages", layout));
    const std::uint64_t first = random.below(choices);
    const std::uint64_t skipped = (first + side * (1 + random.below(choices - 1))) % choices;
    return round_up(end, largest_page(*file.elf)) + skipped * page_size;
  }

  std::string path_of(const BuildFile& file, std::size_t side, std::size_t layout) {
    return mirrors[side].folder_for(file.folder, layout) / fs::path(file.path).filename();
  }

  void write(const BuildFile& file, std::size_t side, std::size_t layout) {
    LayoutRequest request{.path = path_of(file, side, layout), .start = first_page(file, side, layout)};
    if (file.movable) request.offsets = placements.at(&file).offsets(side, layout);
    for (const auto& [name, index] : file.needs) {
      const BuildFile& needed = files.sides[side][index];
      if (needed.is_replaced) request.libraries[name] = path_of(needed, side, layout);
    }
    if (fs::is_symlink(request.path)) Mirror::make_way_for(request.path);
    written[{side, layout}].push_back(request.path);
    origins[request.path] = file.path;
    try {
      if (!file.movable && request.libraries.empty()) return write_copy(*file.elf, file.path, request.path);
      LayoutWriter(*file.elf, file.movable.get(), request).write();
      if (file.movable) file.movable->check.verify(request.path);
    } catch (const UnusableFile& error) {
      throw InputError(file.path + " " + error.what());
    }
  }

  // Empty if nothing stands in for the first file.
  std::string provide(std::size_t side, std::size_t layout) {
    if (!can_run) throw InputError(files.obstacle);
    const bool is_written = written.contains({side, layout});
    std::string first;
    try {
      for (const BuildFile& file : files.sides[side]) {
        if (file.is_replaced && !is_written) write(file, side, layout);
        if (file.is_replaced && file.path == first_paths[side]) first = path_of(file, side, layout);
      }
    } catch (const InputError&) {
      remove(side, layout);
      throw;
    }
    return first;
  }

  void remove(std::size_t side, std::size_t layout) {
    std::error_code ignored;
    for (const std::string& path : written[{side, layout}]) fs::remove(path, ignored);
    written.erase({side, layout});
  }
};

PairedLayouts::PairedLayouts(const LinkedBuild& base, const LinkedBuild& candidate, std::uint64_t seed,
                             std::string folder, Placing placing) {
  std::error_code ignored;
  const fs::path root = fs::weakly_canonical(fs::absolute(std::move(folder), ignored), ignored);
  state_ = std::make_unique<State>(base, candidate, seed, root, placing);
  state_->can_run = !forbids_programs(root);
  if (!state_->can_run)
    state_->files.obstacle = "the temporary directory is mounted with noexec; set TMPDIR to another";
  state_->plan(0);
  state_->plan(1);
}

PairedLayouts::~PairedLayouts() = default;

const std::string& PairedLayouts::obstacle() const { return state_->files.obstacle; }
const std::vector<FixedLibrary>& PairedLayouts::fixed_libraries() const { return state_->fixed; }

std::uintmax_t PairedLayouts::bytes() const {
  std::uintmax_t bytes = 0;
  for (const auto& side : state_->files.sides) {
    for (const BuildFile& file : side) bytes += file.is_replaced ? 2 * file.elf->image().size() : 0;
  }
  return bytes;
}

bool PairedLayouts::moves_first_file() const { return state_->files.sides[0].front().movable != nullptr; }

const UnsampledLuck& PairedLayouts::luck() const {
  if (state_->luck) return *state_->luck;
  UnsampledLuck& luck = state_->luck.emplace();
  for (const auto& side : state_->files.sides) {
    for (const BuildFile& file : side) {
      luck.code_has_moved |= file.other == nullptr && !file.is_library;
      if (file.other == nullptr || file.is_shared() || &side != state_->files.sides.data()) continue;
      luck.code_has_moved = luck.code_has_moved || code_has_moved(file.path, file.other->path);
      luck.data_has_shifted = luck.data_has_shifted || data_has_shifted(file.path, file.other->path);
    }
  }
  const auto found = std::ranges::find_if(state_->fixed, &FixedLibrary::differs);
  if (found != state_->fixed.end())
    luck.fixed_code = fmt::format("its time may be spent in {}, and {}", found->path, found->reason);
  return luck;
}

std::string PairedLayouts::file(std::size_t side, std::size_t layout) {
  std::string first = state_->provide(side, layout);
  return first.empty() ? state_->first_paths[side] : first;
}

PairedLayouts::Redirection PairedLayouts::redirection(std::size_t side, std::size_t layout) {
  const BuildFiles& files = state_->files;
  const fs::path links = state_->mirrors[side].root() / fmt::format("links{:04}", layout);
  std::error_code error;
  for (const auto& [link, target] : state_->links[side]) {
    if (fs::weakly_canonical(link, error) != target) throw InputError(link + " changes between runs");
  }
  const bool is_new = fs::create_directories(links, error);
  for (const BuildFile& file : files.sides[side]) {
    if (!file.is_replaced) continue;
    if (has_changed(file)) throw InputError(file.path + " changes between runs");
    if (is_new && !error)
      fs::create_symlink(state_->path_of(file, side, layout),
                         links / fmt::format("{}-{}", file.facts.st_dev, file.facts.st_ino), error);
  }
  if (error) throw InputError("cannot make a link in " + links.string() + ": " + error.message());
  return {state_->provide(side, layout), links, files.redirects_programs, files.redirects_libraries};
}

void PairedLayouts::discard(std::size_t layout) {
  state_->remove(0, layout);
  state_->remove(1, layout);
}

std::string PairedLayouts::original_of(const std::string& path) const {
  const auto found = state_->origins.find(path);
  return found == state_->origins.end() ? path : found->second;
}

bool data_has_shifted(const std::string& base, const std::string& candidate) try {
  return has_other_value(offsets_of_data(ElfFile(base)), offsets_of_data(ElfFile(candidate)));
} catch (const UnusableFile&) {
  return false;
}

bool code_has_moved(const std::string& base, const std::string& candidate) try {
  if (base == candidate) return false;
  const ElfFile before(base);
  const ElfFile after(candidate);
  // Names find functions of one size that have changed places.
  return extents_of_code(before) != extents_of_code(after) ||
         has_other_value(extents_by_name(before, SHT_SYMTAB), extents_by_name(after, SHT_SYMTAB)) ||
         has_other_value(extents_by_name(before, SHT_DYNSYM), extents_by_name(after, SHT_DYNSYM));
} catch (const UnusableFile&) {
  return true;
}

void watch_files(std::vector<std::string>& environment, const std::string& helper_folder,
                 const std::string& log) {
  std::ofstream(log).close();
  environment.push_back(redirection::log_variable + ("=" + log));
  load_redirector(environment, helper_folder, "LD_PRELOAD");
  load_redirector(environment, helper_folder, "LD_AUDIT");
}

LinkedBuild watched_build(const std::string& program, const std::string& log) {
  std::error_code ignored;
  LinkedBuild build{.path = fs::weakly_canonical(program, ignored), .is_command = true};
  build.links[program] = build.path;
  std::map<std::string, int> starts{{build.path, 1}};  // that no run of the program has used up
  for (const std::string& record : split(text_of_file(log), '\0')) {
    if (record.empty()) continue;
    const bool is_library = record.front() == redirection::library;
    const std::string path =
        is_library ? record.substr(1) : fs::weakly_canonical(record.substr(1), ignored).string();
    if (!is_library && path != record.substr(1)) build.links[record.substr(1)] = path;
    std::vector<std::string>& list = is_library ? build.libraries : build.programs;
    const bool is_first_program = record.front() == redirection::program && path == build.path;
    if (!is_first_program && std::ranges::count(list, path) == 0 && binary::is_elf_file(path))
      list.push_back(path);
    if (!is_library && (starts[path] += record.front() == redirection::started ? 1 : -1) == -1)
      build.out_of_reach.push_back(path);
  }
  return build;
}

void redirect(std::string& program, std::vector<std::string>& environment, const std::string& helper_folder,
              PairedLayouts& layouts, std::size_t side, std::size_t layout) {
  const PairedLayouts::Redirection needed = layouts.redirection(side, layout);
  if (!needed.program.empty()) program = needed.program;
  if (needed.of_programs) load_redirector(environment, helper_folder, "LD_PRELOAD");
  if (needed.of_libraries) load_redirector(environment, helper_folder, "LD_AUDIT");
  if (needed.of_programs || needed.of_libraries)
    environment.push_back(redirection::stand_ins_variable + ("=" + needed.links));
}

}  // namespace benchrun::runner
