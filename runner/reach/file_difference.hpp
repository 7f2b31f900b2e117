#pragma once

#include "reach/parts.hpp"
#include "reach/trees.hpp"

namespace benchrun::runner::reach {

// Where a function may behave otherwise than on the other side.
struct Change {
  // The later wins.
  enum class Cause { possibly_data, named, bytes };
  std::uint32_t other = no_part;
  bool is_whole = false;
  std::map<std::uint64_t, Cause> instructions;  // by offset, which is the same on both sides
};

// What differs between two builds of a program or library. What is in doubt differs.
class FileDifference {
 public:
  FileDifference(const std::array<std::string, 2>& both, const Trees& trees);

  struct Side {
    std::optional<binary::ElfFile> file;
    std::optional<CodeFile> debug;
    std::optional<Parts> parts;  // none where the files are equal, or cannot be taken apart
    std::map<std::uint32_t, Change> functions;
    std::map<std::string, std::uint32_t> exports;
    std::vector<std::uint32_t> counterparts;  // of each part, on the other side
  };
  const std::array<std::string, 2> paths;
  std::array<Side, 2> sides;
  std::string for_all;     // a clause that says why all who load the file meet a difference
  std::string for_others;  // the same, where other code can look into it by name
  std::set<std::string> lone_exports;
  bool looks_up_names = false;

  // The parts from which a changed function can be reached. Only the harness calls `entries` by address.
  std::vector<bool> leading(std::size_t side, const std::set<std::uint32_t>& entries) const;
  // Whether one of those may be entered without a function of this file naming it.
  bool leads_unseen(std::size_t side, const std::vector<bool>& leads) const;

 private:
  void read_exports(Side& side);
  std::vector<bool> compare_parts(std::size_t side);
  void follow_data(std::size_t side, std::vector<bool> differs);
  void mark(std::size_t side, std::uint32_t function, Address place, Change::Cause cause);
};

}  // namespace benchrun::runner::reach
