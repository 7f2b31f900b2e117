#pragma once

#include "binary/elf_file.hpp"
#include "reach/watcher/contract.hpp"

namespace benchrun::runner::reach {

// What the watcher has seen of one process and its descendants.
struct Trace {
  struct Use {
    watcher::Seen kind;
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
  void add(std::string_view log, const std::string& scratch);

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
  static std::array<std::string, 2> roots_of(const std::array<std::string, 2>& paths);

  std::string counterpart(const std::string& path, std::size_t side) const;
  // As the new side would have it.
  std::string as_new(std::string text, std::size_t side) const;
  // What is loaded of a file, without what only tells two builds apart.
  std::string image_of(const binary::ElfFile& file, std::size_t side) const;

  // A clause on the first file that was used and differs; empty if there is none. Of programs and libraries
  // that were only run, it asks only that both sides have them.
  std::string differing_input(const Traces& traces);
  // Whether a file differs that `program` could still come to use. The `suites` are used by nobody else.
  bool has_other_inputs(const binary::ElfFile& program, const std::set<std::string>& suites);

 private:
  bool are_equal(std::array<std::string, 2> paths, watcher::Seen use,
                 const std::array<std::string, 2>& stamps);
  bool have_equal_contents(const std::array<std::string, 2>& paths) const;
  std::vector<std::string> differing_files();

  std::array<std::string, 2> roots_;
  std::map<std::array<std::string, 2>, bool> equal_;   // by stamps
  std::optional<std::vector<std::string>> differing_;  // as the new side has them
};

}  // namespace benchrun::runner::reach
