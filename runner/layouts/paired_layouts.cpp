#include "layouts/paired_layouts.hpp"

#include <sys/statvfs.h>

#include "layouts/layout_writer.hpp"
#include "layouts/redirection_contract.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {

using namespace layouts;

// Folders that stand in for others, through symbolic links to their entries. A file put into one keeps its
// name, and finds its libraries and data by the same relative paths as the original does.
struct Mirror {
  fs::path root;
  std::set<fs::path> made;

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

  fs::path ancestor(const fs::path& folder) {
    fs::path mirrored =
        folder.has_relative_path() ? ancestor(folder.parent_path()) / folder.filename() : root / "top";
    fill(mirrored, folder);
    return mirrored;
  }

  void fill(const fs::path& mirrored, const fs::path& folder) {
    if (made.contains(mirrored)) return;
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
    made.insert(mirrored);
  }
};

namespace {

bool forbids_programs(fs::path folder) {
  struct statvfs facts {};
  while (statvfs(folder.c_str(), &facts) != 0 && folder.has_relative_path()) folder = folder.parent_path();
  return (facts.f_flag & ST_NOEXEC) != 0;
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
void load_redirector(std::vector<std::string>& environment, const std::string& library,
                     const std::string& list) {
  const auto found =
      std::ranges::find_if(environment, [&](const auto& entry) { return entry.starts_with(list + "="); });
  if (found == environment.end()) return environment.push_back(list + "=" + library);
  *found += ":" + library;
}

}  // namespace

struct PairedLayouts::Side {
  std::size_t number = 0;
  std::uint64_t seed = 0;
  LinkedBuild build;
  BuildFiles files;
  Mirror mirror;
  std::map<std::size_t, std::vector<std::string>> written;  // by layout
  std::map<std::string, std::string> origins;

  // The sides get different pages, or each would profit from the branches that the other taught the
  // processor.
  Address first_page(const BuildFile& file, std::size_t layout) const {
    constexpr std::uint64_t choices = 32;
    Address end = file.elf->end_in_memory();
    const BuildFile* other = file.other;
    if (other != nullptr && other->movable && other->elf->end_in_memory() < end + CodeMap::spare_distance)
      end = std::max(end, other->elf->end_in_memory());
    stats::Random random(stats::derive_seed(seed, "pages", layout));
    const std::uint64_t first = random.below(choices);
    const std::uint64_t skipped = (first + number * (1 + random.below(choices - 1))) % choices;
    return round_up(end, largest_page(*file.elf)) + skipped * page_size;
  }

  std::string path_of(const BuildFile& file, std::size_t layout) {
    return mirror.folder_for(file.folder, layout) / fs::path(file.path).filename();
  }

  void write(const BuildFile& file, std::size_t layout) {
    LayoutRequest request{.path = path_of(file, layout), .start = first_page(file, layout)};
    if (file.movable) request.offsets = file.placement->offsets(number, layout);
    for (const auto& [name, index] : file.needs) {
      if (files[index].is_replaced) request.libraries[name] = path_of(files[index], layout);
    }
    if (fs::is_symlink(request.path)) Mirror::make_way_for(request.path);
    written[layout].push_back(request.path);
    origins[request.path] = file.path;
    try {
      if (!file.movable && request.libraries.empty()) return write_copy(*file.elf, file.path, request.path);
      LayoutWriter(*file.elf, file.movable.get(), request).write();
      if (file.movable) file.movable->check.verify(request.path);
    } catch (const UnusableFile& error) {
      throw InputError(file.path + " " + error.what());
    }
  }

  void remove(std::size_t layout) {
    std::error_code ignored;
    for (const std::string& path : written[layout]) fs::remove(path, ignored);
    written.erase(layout);
  }

  // For a command, the folder that redirection_contract.hpp describes.
  std::string link_stand_ins(std::size_t layout) {
    const fs::path links = mirror.root / fmt::format("links{:04}", layout);
    std::error_code error;
    for (const auto& [link, target] : build.links) {
      if (fs::weakly_canonical(link, error) != target) throw InputError(link + " changes between runs");
    }
    const bool is_new = fs::create_directories(links, error);
    for (const BuildFile& file : files) {
      if (!file.is_replaced) continue;
      if (has_changed(file)) throw InputError(file.path + " changes between runs");
      const std::string name = fmt::format("{}-{}", file.facts.st_dev, file.facts.st_ino);
      if (is_new && !error) fs::create_symlink(path_of(file, layout), links / name, error);
    }
    if (error) throw InputError("cannot make a link in " + links.string() + ": " + error.message());
    return links;
  }
};

PairedLayouts::PairedLayouts(const LinkedBuild& base, const LinkedBuild& candidate, std::uint64_t seed,
                             const std::string& folder, Placing placing) {
  std::error_code ignored;
  const fs::path root = fs::weakly_canonical(fs::absolute(folder, ignored), ignored);
  sides_.push_back({0, seed, base, read_side(base, placing), {root / "old"}});
  sides_.push_back({1, seed, candidate, read_side(candidate, placing), {root / "new"}});
  BuildFiles& old_files = sides_[0].files;
  BuildFiles& new_files = sides_[1].files;
  pair_files(old_files, new_files);
  obstacle_ = first_obstacle(old_files, new_files);
  while (hold_back_some(old_files, base.is_command) || hold_back_some(new_files, base.is_command)) {
  }
  place_files(old_files, new_files, seed);

  for (const Side& side : sides_) {
    for (std::size_t i = 0; i < side.files.size(); ++i) {
      const BuildFile& file = side.files[i];
      if (file.movable) obstacle_.clear();
      redirects_programs_ |= file.is_replaced && std::ranges::count(side.build.programs, file.path) != 0;
      redirects_libraries_ |= file.is_replaced && file.is_library && !hindrance(i, side.files).empty();
      const FixedLibrary entry = describe_fixed_code(file);
      if (!entry.path.empty() && std::ranges::count(fixed_, entry.path, &FixedLibrary::path) == 0)
        fixed_.push_back(entry);
    }
  }
  can_run_ = !forbids_programs(root);
  if (!can_run_) obstacle_ = "the temporary directory is mounted with noexec; set TMPDIR to another";
}

PairedLayouts::~PairedLayouts() = default;

std::uintmax_t PairedLayouts::bytes() const {
  std::uintmax_t bytes = 0;
  for (const Side& side : sides_) {
    for (const BuildFile& file : side.files) bytes += file.is_replaced ? 2 * file.elf->image().size() : 0;
  }
  return bytes;
}

bool PairedLayouts::moves_first_file() const { return sides_[0].files.front().movable != nullptr; }

const UnsampledLuck& PairedLayouts::luck() const {
  if (luck_) return *luck_;
  UnsampledLuck& luck = luck_.emplace();
  for (const Side& side : sides_) {
    for (const BuildFile& file : side.files) {
      luck.code_has_moved |= file.other == nullptr && !file.is_library;
      if (file.other == nullptr || file.is_shared() || side.number == 1) continue;
      luck.code_has_moved = luck.code_has_moved || code_has_moved(file.path, file.other->path);
      luck.data_has_shifted = luck.data_has_shifted || data_has_shifted(file.path, file.other->path);
    }
  }
  const auto found = std::ranges::find_if(fixed_, &FixedLibrary::differs);
  if (found != fixed_.end())
    luck.fixed_code = fmt::format("its time may be spent in {}, and {}", found->path, found->reason);
  return luck;
}

// Empty if nothing stands in for the first file.
std::string PairedLayouts::provide(Side& side, std::size_t layout) {
  if (!can_run_) throw InputError(obstacle_);
  const bool is_written = side.written.contains(layout);
  std::string first;
  try {
    for (const BuildFile& file : side.files) {
      if (file.is_replaced && !is_written) side.write(file, layout);
      if (file.is_replaced && file.path == side.build.path) first = side.path_of(file, layout);
    }
  } catch (const InputError&) {
    side.remove(layout);
    throw;
  }
  return first;
}

std::string PairedLayouts::file(std::size_t side, std::size_t layout) {
  std::string first = provide(sides_[side], layout);
  return first.empty() ? sides_[side].build.path : first;
}

void PairedLayouts::discard(std::size_t layout) {
  for (Side& side : sides_) side.remove(layout);
}

std::string PairedLayouts::original_of(const std::string& path) const {
  for (const Side& side : sides_) {
    if (side.origins.contains(path)) return side.origins.at(path);
  }
  return path;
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

void watch_files(std::vector<std::string>& environment, const std::string& redirector,
                 const std::string& log) {
  std::ofstream(log).close();
  environment.push_back(redirection::log_variable + ("=" + log));
  load_redirector(environment, redirector, "LD_PRELOAD");
  load_redirector(environment, redirector, "LD_AUDIT");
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

void redirect(std::string& program, std::vector<std::string>& environment, const std::string& redirector,
              PairedLayouts& layouts, std::size_t side, std::size_t layout) {
  const std::string links = layouts.sides_[side].link_stand_ins(layout);
  if (const std::string first = layouts.provide(layouts.sides_[side], layout); !first.empty())
    program = first;
  if (layouts.redirects_programs_) load_redirector(environment, redirector, "LD_PRELOAD");
  if (layouts.redirects_libraries_) load_redirector(environment, redirector, "LD_AUDIT");
  if (layouts.redirects_programs_ || layouts.redirects_libraries_)
    environment.push_back(redirection::stand_ins_variable + ("=" + links));
}

}  // namespace benchrun::runner
