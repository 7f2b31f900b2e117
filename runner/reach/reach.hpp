#pragma once

#include "model/comparison.hpp"
#include "reach/source_files.hpp"
#include "reach/trees.hpp"

namespace benchrun::runner::reach {

// Holds what the watcher sees of rows against what differs between the sides. See docs/reach.md.
class Reach {
  struct FilePair;

 public:
  // What is known of one row.
  struct Finding {
    RunId id;
    std::array<std::string, 2> programs;  // their real paths, or those of plugins
    std::string cause;                    // why it has to be measured; empty while nothing has shown one
    bool is_done = false;                 // it is not watched again
    bool is_blind = false;                // it may run anything
    double share = 0;                     // of its time, in changed functions
    bool has_other_code = false;
    std::set<std::pair<std::size_t, std::uint32_t>> leads;  // the side and part of each that it has run

    void give_up(const std::string& why, bool may_run_more = true);
  };

  // Makes a folder for each side in `scratch`, under which processes also have their temporary files.
  Reach(std::string scratch, const std::array<SourceFolders, 2>& sources);
  ~Reach();

  // Only benchrun starts this file, so no other row can come to use it.
  void add_suite(const Finding& row);
  Trees& trees_of(const Finding& row);
  // Goes before the command of a process. One side has one of those at a time.
  std::vector<std::string> watcher(const std::string& helper_folder, std::size_t side,
                                   const std::string& name = {}) const;
  // Adds what was seen since the last call.
  void read_log(std::size_t side, Trace& trace) const;

  // False if it has to be watched again, since it ran a file whose breakpoints were not known yet.
  bool add(Finding& row, const Traces& traces);
  // Once all rows have been watched briefly: whether a longer life or another process could show more.
  bool could_show_more(const Finding& row);
  // Those that rows run come first.
  std::vector<ChangedFunction> changed_functions() const;

 private:
  FilePair& pair_of(const std::array<std::string, 2>& paths, const Trees& trees);
  void write_plan(FilePair& pair, std::size_t side);
  std::string lone_export_in(std::size_t side, const Trace& trace) const;
  void add_hits(Finding& row, std::size_t side, const Trace& trace);

  std::string scratch_;
  std::array<std::string, 2> trees_;  // of two revisions
  SourceFiles sources_;
  std::map<std::array<std::string, 2>, Trees> trees_by_roots_;
  std::set<std::string> suites_;
  std::array<std::map<std::string, std::shared_ptr<FilePair>>, 2> pairs_;  // by path
  std::array<std::map<std::string, ChangedFunction>, 2> functions_;
};

}  // namespace benchrun::runner::reach
