#pragma once

#include <compare>

#include "model/comparison.hpp"

// Copies of two builds in which every function stands at another address. See docs/layouts.md.
namespace benchrun::runner {

struct LinkedBuild {
  std::string path;                       // a plugin or a program, or the script that a command starts with
  std::vector<std::string> libraries;     // all that were loaded with it; `path` may be among them
  std::vector<std::string> programs;      // that it started in turn
  std::vector<std::string> out_of_reach;  // those of either for which nothing can stand in
  std::map<std::string, std::string> links;  // by which programs were started, and where those led
  bool is_command = false;
  std::string stamp;  // changes when one of them does

  auto operator<=>(const LinkedBuild&) const = default;  // NOLINT(modernize-use-nullptr): the 0 of `< 0`
};

// A copy has the code where it was linked, but on physical pages of its own.
enum class Placing { moved, copied };

// A file that has code which no layout moves: a whole program or library, or a few functions.
struct FixedLibrary {
  std::string path;
  std::string reason;    // a clause, such as "it was linked without -Wl,--emit-relocs"
  bool differs = false;  // that code stands at other addresses on the other side, or on one set of pages
};

// What may set two builds apart by chance.
struct UnsampledLuck {
  bool code_has_moved = false;    // in the files as linked
  bool data_has_shifted = false;  // within its page
  std::string fixed_code;         // names code that differs, and that layouts leave where it is
};

// A function has the same address modulo 4096 on both sides of one layout, whatever else has changed. The
// user's files whose code cannot move are copied. Side 0 is the base.
class PairedLayouts {
 public:
  // Reads both builds, and writes nothing yet. They may be one file. `folder` need not exist, and is for this
  // object alone; the caller removes it. A file that cannot be used is an obstacle, not an exception.
  PairedLayouts(const LinkedBuild& base, const LinkedBuild& candidate, std::uint64_t seed,
                const std::string& folder, Placing placing = Placing::moved);
  ~PairedLayouts();

  // Empty if code moves. Otherwise the layouts are mere copies, and this says why: "x.so is stripped".
  const std::string& obstacle() const { return obstacle_; }
  const std::vector<FixedLibrary>& fixed_libraries() const { return fixed_; }
  // Roughly what a layout takes for both sides.
  std::uintmax_t bytes() const;
  bool replaces_any() const { return bytes() > 0; }
  bool moves_first_file() const;
  const UnsampledLuck& luck() const;

  // The file to start in place of LinkedBuild::path; it needs no environment. Written at the first call,
  // with its libraries. Throws InputError if it cannot be written, or fails its check.
  std::string file(std::size_t side, std::size_t layout);
  // The same for a command, whose program and environment it changes. Both sides get the same means, so that
  // they pay the same. Also throws if one of its files has changed.
  friend void redirect(std::string& program, std::vector<std::string>& environment,
                       const std::string& redirector, PairedLayouts& layouts, std::size_t side,
                       std::size_t layout);
  // Removes the files of a layout, which a later call writes again. Running processes are not affected.
  void discard(std::size_t layout);

  // The file that a file of a layout was made from. Any other path is returned as it is.
  std::string original_of(const std::string& path) const;

 private:
  struct Side;

  std::string provide(Side& side, std::size_t layout);

  std::vector<Side> sides_;
  std::string obstacle_;
  bool can_run_ = true;
  bool redirects_programs_ = false;   // a command must be led to a stand-in that it starts,
  bool redirects_libraries_ = false;  // or to one that no other stand-in names
  std::vector<FixedLibrary> fixed_;
  mutable std::optional<UnsampledLuck> luck_;  // worked out when first asked for
};

// Whether a static buffer or table starts at another place in its page, which layouts do not vary.
bool data_has_shifted(const std::string& base, const std::string& candidate);

// Whether any function starts or ends at another address in one file than in the other. Needs no symbols.
// True if either cannot be read.
bool code_has_moved(const std::string& base, const std::string& candidate);

// Finds out which files a command really runs, without having to understand the command.
// An environment is a list of NAME=VALUE. `redirector` names libbenchrun-redirect.so, as LD_PRELOAD can.

// Empties `log`, in which a run with that environment then notes its files.
void watch_files(std::vector<std::string>& environment, const std::string& redirector,
                 const std::string& log);

// After such a run, which began with `program`.
LinkedBuild watched_build(const std::string& program, const std::string& log);

}  // namespace benchrun::runner
