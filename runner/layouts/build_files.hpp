#pragma once

#include "binary/code_file.hpp"
#include "layouts/layout_check.hpp"
#include "layouts/paired_layouts.hpp"
#include "layouts/placement.hpp"

namespace benchrun::runner::layouts {

using namespace binary;

// What starts and ends a program, and the veneers that mold adds whether or not a call needs them.
inline bool is_from_toolchain(std::string_view name) {
  return name == "_start" || name == "_init" || name == "_fini" || name == "call_weak_fn" ||
         name.find("$thunk") != std::string_view::npos;
}

// A linked file, with all that it takes to move its functions. It must not outlive `linked`.
struct MovableFile : CodeMap {
  // Throws UnusableFile.
  explicit MovableFile(const ElfFile& linked)
      : CodeMap(machine_of(linked)), references(find_references(*this)), check(*machine) {
    if (chunks.empty()) throw UnusableFile("has no function that can be moved");
  }

  // The address of each named function that cannot move.
  std::map<std::string, Address> fixed_functions() const {
    std::map<std::string, Address> fixed;
    for (const Entry& function : functions) {
      if (function.chunk == no_chunk && !function.name.empty() && !function.may_be_data &&
          !is_from_toolchain(function.name))
        fixed.emplace(stable_name(function.name), function.start);
    }
    return fixed;
  }

  const std::vector<Reference> references;
  const LayoutCheck check;
};

// A plugin or program of one side, or a library that it loads.
struct BuildFile {
  std::string path;                  // as given
  fs::path folder;                   // what $ORIGIN means to it
  std::vector<std::string> aliases;  // by which other files may ask for it
  struct stat facts {};
  bool is_library = false;
  bool is_of_system = false;
  bool is_replaced = false;                    // by a layout, or else by a copy
  std::unique_ptr<ElfFile> elf;                // null for one of the system
  std::unique_ptr<const MovableFile> movable;  // null if its code stays as it was linked
  std::string reason;                          // for that; completes a sentence that starts with the path
  std::optional<Placement> placement;          // if it is movable
  std::map<std::string, std::size_t> needs;    // for each needed name, the file that answers to it
  const BuildFile* other = nullptr;            // its counterpart on the other side

  bool is_shared() const {
    return other != nullptr && other->facts.st_dev == facts.st_dev && other->facts.st_ino == facts.st_ino;
  }
};

// Of one side. That which it starts with comes first.
using BuildFiles = std::vector<BuildFile>;

inline bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}

inline void hold_back(BuildFile& file, std::string reason, bool may_be_copied = false) {
  file.movable.reset();
  file.reason = std::move(reason);
  file.is_replaced &= may_be_copied;
}

inline BuildFile read_file(const std::string& path, bool is_library, bool is_own, Placing placing) {
  BuildFile file{.path = path, .is_library = is_library};
  std::error_code ignored;
  stat(path.c_str(), &file.facts);
  // The loader follows a link to a program, but not one to a library.
  const fs::path named = is_library ? fs::absolute(path, ignored) : fs::weakly_canonical(path, ignored);
  file.folder = fs::weakly_canonical(named.parent_path(), ignored);
  file.is_of_system = !is_own && belongs_to_system((file.folder / named.filename()).native());
  file.reason = file.is_of_system ? "belongs to the system" : "is compared as it was linked";
  try {
    auto elf = std::make_unique<ElfFile>(
        path, file.is_of_system ? ElfFile::Access::mapped : ElfFile::Access::copied);
    if (!elf->is_whole()) throw_damaged("it is truncated");
    for (const std::string& name : elf->dynamic_names(DT_NEEDED)) file.needs[name] = 0;
    file.aliases = elf->dynamic_names(DT_SONAME);
    if ((file.facts.st_mode & (S_ISUID | S_ISGID)) != 0)
      throw UnusableFile("has privileges that a copy would lack");
    if (elf->has_appended_data()) throw UnusableFile("has data appended, which a layout would lack");
    file.is_replaced = !file.is_of_system;
    if (file.is_replaced) file.elf = std::move(elf);
    if (file.is_replaced && placing == Placing::moved)
      file.movable = std::make_unique<MovableFile>(*file.elf);
  } catch (const UnusableFile& error) {
    file.reason = error.what();
  }
  file.aliases.insert(file.aliases.end(), {named.filename(), path});
  return file;
}

inline void resolve_needs(BuildFiles& files) {
  std::map<std::string, std::set<std::size_t>> by_name;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const std::string& name : files[i].is_library ? files[i].aliases : std::vector<std::string>())
      by_name[name].insert(i);
  }
  for (BuildFile& file : files) {
    // Where several answer to a name, only the loader knows which is meant.
    std::erase_if(file.needs, [&by_name](const auto& need) { return by_name[need.first].size() != 1; });
    for (auto& [name, index] : file.needs) index = *by_name[name].begin();
  }
}

inline BuildFiles read_side(const LinkedBuild& build, Placing placing) {
  BuildFiles files;
  const auto add = [&](const std::string& path, bool is_library) {
    if (std::ranges::any_of(files, [&](const BuildFile& file) { return is_same_file(path, file.path); }))
      return;
    BuildFile& file =
        files.emplace_back(read_file(path, is_library, files.empty() && !build.is_command, placing));
    const auto names_it = [&](const std::string& name) {
      return is_same_file(path, name) || fs::path(path).filename() == name;
    };
    if (file.is_replaced && std::ranges::any_of(build.out_of_reach, names_it))
      hold_back(file, is_library ? "is preloaded" : "is started in a way that benchrun cannot redirect");
  };
  if (!build.is_command || is_elf_file(build.path)) add(build.path, false);
  for (const std::string& path : build.programs) add(path, false);
  for (const std::string& path : build.libraries) add(path, true);
  resolve_needs(files);
  return files;
}

// Without the version, which may differ between the sides.
inline std::string_view name_of(const BuildFile& file) {
  return std::string_view(file.aliases.front()).substr(0, file.aliases.front().find(".so"));
}

// By name, and what is left in its order, as with ./old and ./new.
inline void pair_files(BuildFiles& base, BuildFiles& candidate) {
  for (const bool by_name : {true, false}) {
    for (BuildFile& file : base) {
      const auto found = std::ranges::find_if(candidate, [&](const BuildFile& other) {
        return other.other == nullptr && other.is_library == file.is_library &&
               (by_name ? name_of(other) == name_of(file) : !other.is_of_system && !file.is_of_system);
      });
      if (file.other != nullptr || found == candidate.end()) continue;
      file.other = &*found;
      found->other = &file;
    }
  }
}

// Empty if the stand-ins that need this library can name its own.
inline std::string hindrance(std::size_t index, const BuildFiles& side) {
  bool is_needed = false;
  for (const BuildFile& file : side) {
    if (std::ranges::none_of(file.needs, [index](const auto& need) { return need.second == index; }))
      continue;
    if (!file.is_replaced) return "is needed by " + file.path + ", which cannot be moved";
    is_needed = true;
  }
  return is_needed ? "" : "is preloaded, or opened with dlopen";
}

inline bool hold_back_some(BuildFiles& side, bool is_command) {
  bool has_changed = false;
  for (std::size_t i = 0; i < side.size(); ++i) {
    BuildFile& file = side[i];
    if (!file.is_replaced) continue;
    if (const std::string reason = file.is_library && !is_command ? hindrance(i, side) : "";
        !reason.empty()) {
      hold_back(file, reason);
    } else if (file.movable && file.other != nullptr && !file.other->movable) {
      hold_back(file, "cannot be moved on the other side", true);
    } else if (!file.movable && file.is_shared() && i != 0) {
      // Both sides have the luck of its pages.
      file.is_replaced = false;
    } else {
      continue;
    }
    has_changed = true;
  }
  return has_changed;
}

// Why the first file that is not movable is not. The user's come before those of the system.
inline std::string first_obstacle(const BuildFiles& base, const BuildFiles& candidate) {
  for (const bool of_system : {false, true}) {
    for (const BuildFiles* side : {&base, &candidate}) {
      for (const BuildFile& file : *side) {
        if (!file.movable && file.is_of_system == of_system) return file.path + " " + file.reason;
      }
    }
  }
  return "no program was seen to run";
}

// By now, a file is movable only if its counterpart is. The two get the same placement.
inline void place_files(BuildFiles& base, BuildFiles& candidate, std::uint64_t seed) {
  const std::span<const Chunk> none;
  bool has_steadied = false;
  for (BuildFile& file : base) {
    if (!file.movable) continue;
    file.placement.emplace(file.movable->chunks, file.other != nullptr ? file.other->movable->chunks : none,
                           seed);
    has_steadied = has_steadied || file.placement->steady_an_edited_chunk();
  }
  for (BuildFile& file : candidate) {
    if (!file.movable) continue;
    file.placement =
        file.other != nullptr ? file.other->placement : Placement(none, file.movable->chunks, seed);
  }
}

}  // namespace benchrun::runner::layouts
