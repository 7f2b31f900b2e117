#pragma once

#include <boost/algorithm/string/replace.hpp>

#include "base/text.hpp"
#include "binary/elf_file.hpp"
#include "os/text_file.hpp"
#include "reach/watcher/contract.hpp"

namespace benchrun::runner::reach {

using watcher::Seen;
using watcher::stamp_of;

inline bool lies_in(const std::string& path, const std::string& root) {
  return path.starts_with(root) && (path.size() == root.size() || path[root.size()] == '/');
}

inline std::set<std::string> entries_of(const std::string& folder) {
  std::set<std::string> names;
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(folder, ignored)) names.insert(entry.filename());
  return names;
}

// Sources, what builds them, and what is written about them.
inline bool is_for_building_or_reading(const fs::path& name) {
  static const std::set<std::string> endings{".c",     ".cc",    ".cpp", ".cxx", ".h",     ".hh", ".hpp",
                                             ".hxx",   ".inc",   ".inl", ".S",   ".o",     ".a",  ".d",
                                             ".cmake", ".ninja", ".mk",  ".pc",  ".bazel", ".md", ".rst"};
  const std::string stem = name.stem();
  return endings.contains(name.extension()) || stem.starts_with("CMake") || stem == "Makefile" ||
         stem == "compile_commands" || stem == "README" || stem == "NEWS" || stem == "LICENSE" ||
         stem == "COPYING" || stem == "AUTHORS" || stem.starts_with("benchrun");
}

// What the watcher has seen of one process and its descendants.
struct Trace {
  struct Use {
    Seen kind;
    std::string stamp;  // at the first use
  };
  struct Place {
    std::string path;
    std::uint64_t offset = 0;
  };
  struct Hit : Place {
    Place caller;
  };

  // What lies under `scratch` is the process's own.
  void add(std::string_view log, const std::string& scratch) {
    const std::vector<std::string> fields = split(log, '\0');
    for (std::size_t i = 0; i + 2 < fields.size() && !fields[i].empty(); i += 2) {
      const auto kind = static_cast<Seen>(fields[i].front());
      std::string path = fields[i].substr(1);
      const std::string& text = fields[i + 1];
      const Place place{path, as_number<std::uint64_t>(text).value_or(0)};
      if (kind == Seen::hit) {
        hits.push_back({place});
      } else if (kind == Seen::caller) {
        if (!hits.empty()) hits.back().caller = place;
      } else if (kind == Seen::sample) {
        samples.push_back(place);
      } else if (kind == Seen::busy) {
        is_busy = true;
      } else if (kind == Seen::obstacle) {
        obstacle = text;
      } else if (kind == Seen::planted) {
        code.try_emplace(path).first->second = true;
      } else {
        if (path.find("..") == std::string::npos) path = fs::path(path).lexically_normal();
        const bool is_of_kernel = lies_in(path, "/proc") || lies_in(path, "/sys") ||
                                  (lies_in(path, "/dev") && !lies_in(path, "/dev/shm"));
        if (is_of_kernel || lies_in(path, scratch)) continue;
        Use& use = files.try_emplace(path, Use{text == "p" ? Seen::read : kind, text}).first->second;
        if (use.kind == Seen::made || use.stamp.empty()) continue;
        if (kind == Seen::read || (kind == Seen::link && use.kind != Seen::read)) use.kind = kind;
        if (kind == Seen::code) code.try_emplace(path);
      }
    }
  }

  std::map<std::string, Use> files;
  std::map<std::string, bool> code;  // whether each file got its breakpoints
  std::vector<Hit> hits;
  std::vector<Place> samples;
  bool is_busy = false;
  std::string obstacle;
};

// Null for a side that was not run.
using Traces = std::array<const Trace*, 2>;

// The two folders, or files, that stand for each other. Everything else is the same for both sides.
class Trees {
 public:
  explicit Trees(std::array<std::string, 2> roots) : roots_(std::move(roots)) {}

  // What is left of two real paths without the end that they share.
  static std::array<std::string, 2> roots_of(const std::array<std::string, 2>& paths) {
    std::array<fs::path, 2> roots{paths[0], paths[1]};
    while (roots[0] != roots[1] && roots[0].filename() == roots[1].filename())
      roots = {roots[0].parent_path(), roots[1].parent_path()};
    return roots[0] == "/" || roots[1] == "/" ? paths : std::array<std::string, 2>{roots[0], roots[1]};
  }

  std::string counterpart(const std::string& path, std::size_t side) const {
    return lies_in(path, roots_[side]) ? roots_[1 - side] + path.substr(roots_[side].size()) : path;
  }

  // As the new side would have it.
  std::string as_new(std::string text, std::size_t side) const {
    if (side == 0) boost::replace_all(text, roots_[0], roots_[1]);
    return text;
  }

  // What is loaded of a file, without what only tells two builds apart.
  std::string image_of(const binary::ElfFile& file, std::size_t side) const {
    if (!file.is_whole() || file.image().size() < sizeof(Elf64_Ehdr))
      throw binary::UnusableFile("is no whole program or library");
    if (file.image().size() > std::size_t{2} << 30) throw binary::UnusableFile("has over 2 GiB to compare");
    std::string image = as_new(std::string(file.image()), roots_[0].size() == roots_[1].size() ? side : 1);
    const auto clear = [&image](std::size_t start, std::size_t size) {
      image.replace(start, size, size, '\0');
    };
    clear(offsetof(Elf64_Ehdr, e_shoff), sizeof(Elf64_Ehdr) - offsetof(Elf64_Ehdr, e_shoff));
    if (const binary::Section* id = file.find_section(".note.gnu.build-id"); id != nullptr && id->is_loaded())
      clear(file.offset_of(id->sh_addr, id->sh_size), id->sh_size);
    return image;
  }

  // A clause on the first file that was used and differs; empty if there is none. Of programs and libraries
  // that were only run, it asks only that both sides have them.
  std::string differing_input(const Traces& traces) {
    for (const std::size_t side : {1, 0}) {
      if (traces[side] == nullptr) continue;
      const Trace* others = traces[1 - side];
      for (const auto& [path, use] : traces[side]->files) {
        if (use.kind == Seen::made) continue;
        std::array<std::string, 2> paths, stamps;
        paths[side] = path;
        stamps[side] = use.stamp;
        const std::string& other = paths[1 - side] = counterpart(path, side);
        const bool has_twin = others != nullptr && others->files.contains(other);
        stamps[1 - side] = has_twin        ? others->files.at(other).stamp
                           : other == path ? use.stamp
                                           : stamp_of(other);
        if (!are_equal(paths, use.kind, stamps)) return "uses " + paths[1] + ", which differs";
        if (others != nullptr && !has_twin && use.stamp.starts_with('f'))
          return "uses " + path + " on one side only";
      }
    }
    return {};
  }

  // Whether a file differs that `program` could still come to use. The `suites` are used by nobody else.
  bool has_other_inputs(const binary::ElfFile& program, const std::set<std::string>& suites) {
    if (!differing_) differing_ = differing_files();
    return std::ranges::any_of(*differing_, [&](const std::string& path) {
      const std::string name = fs::path(path).filename();
      return !suites.contains(path) &&
             (!is_for_building_or_reading(name) || program.image().find(name + '\0') != std::string::npos);
    });
  }

 private:
  bool are_equal(std::array<std::string, 2> paths, Seen use, const std::array<std::string, 2>& stamps) {
    std::error_code ignored;
    if (use == Seen::link && as_new(fs::read_symlink(paths[0], ignored), 0) !=
                                 as_new(fs::read_symlink(paths[1], ignored), paths[0] == paths[1] ? 0 : 1))
      return false;
    if (!stamps[0].starts_with('f') || paths[0] == paths[1]) {
      const bool is_listed = stamps[0] == "d" && use == Seen::read && paths[0] != paths[1];
      // Who is at the other end of a pipe or a socket cannot be seen.
      return stamps[0] == stamps[1] && (stamps[0] != "p" || use != Seen::read) &&
             (!is_listed || entries_of(paths[0]) == entries_of(paths[1]));
    }
    if (stamp_of(paths[0]) != stamps[0] || stamp_of(paths[1]) != stamps[1] || !stamps[1].starts_with('f'))
      return false;
    if (use != Seen::read && binary::is_elf_file(paths[0]) && binary::is_elf_file(paths[1])) return true;
    const auto [known, is_new] = equal_.try_emplace(stamps);
    if (is_new) known->second = have_equal_contents(paths);
    return known->second;
  }

  bool have_equal_contents(const std::array<std::string, 2>& paths) const {
    // A small file may be a script that names its own tree.
    constexpr std::uintmax_t small_file = 1 << 20;
    std::array<std::ifstream, 2> files{std::ifstream(paths[0]), std::ifstream(paths[1])};
    std::error_code ignored;
    if (!files[0] || !files[1] ||
        fs::status(paths[0], ignored).permissions() != fs::status(paths[1], ignored).permissions())
      return false;
    using Bytes = std::istreambuf_iterator<char>;
    return std::equal(Bytes(files[0]), Bytes(), Bytes(files[1]), Bytes()) ||
           (std::max(fs::file_size(paths[0], ignored), fs::file_size(paths[1], ignored)) < small_file &&
            as_new(text_of_file(paths[0]), 0) == text_of_file(paths[1]));
  }

  // With an empty name among them if there are too many to tell.
  std::vector<std::string> differing_files() {
    constexpr std::size_t most_entries = 200'000;
    std::set<std::string> names;
    std::size_t entries = 0;
    for (const std::size_t side : {0, 1}) {
      if (roots_[0] == roots_[1] || stamp_of(roots_[side]) != "d") return {};
      std::error_code error;
      for (fs::recursive_directory_iterator entry(roots_[side], error), end; !error && entry != end;
           entry.increment(error)) {
        const std::string name = entry->path().filename();
        if (++entries > most_entries) return {""};
        if (name.starts_with(".git") || name.starts_with(".ninja") || name.starts_with(".benchrun") ||
            name == ".cmake" || name == "CMakeFiles") {
          entry.disable_recursion_pending();
        } else {
          names.insert(side == 0 ? counterpart(entry->path(), 0) : entry->path().string());
        }
      }
      if (error) return {""};
    }
    std::vector<std::string> differing;
    for (const std::string& name : names) {
      const std::array paths{counterpart(name, 1), name};
      const std::array stamps{stamp_of(paths[0]), stamp_of(name)};
      if (stamps[1] == "d" ? stamps[0] == "d" : are_equal(paths, Seen::read, stamps)) continue;
      try {
        if (image_of(binary::ElfFile(paths[0]), 0) == image_of(binary::ElfFile(name), 1)) continue;
      } catch (const binary::UnusableFile&) {
        // Then its bytes decide.
      }
      differing.push_back(name);
    }
    return differing;
  }

  std::array<std::string, 2> roots_;
  std::map<std::array<std::string, 2>, bool> equal_;   // by stamps
  std::optional<std::vector<std::string>> differing_;  // as the new side has them
};

}  // namespace benchrun::runner::reach
