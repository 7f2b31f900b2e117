#pragma once

#include <list>
#include <shared_mutex>

#include "measure/host.hpp"
#include "measure/layouts.hpp"
#include "measure/pair_source.hpp"

namespace benchrun::runner {

// Does once, for each side and layout, the slow work that rows share: loading, and the statics that a brief
// trial of one row, their primer, fills. The rows' forks are then copies of those processes.
class SharedOriginals {
 public:
  // The rows of one benchmark's code, which differ in their arguments.
  struct Family {
    std::size_t rows = 0;
    bool has_own_setup = false;
    bool was_misled = false;  // a primer changed what one of them measures
  };

  // The rows of one pair of files and environments.
  struct Group {
    std::size_t number = 0;
    double load_ns = 0;
    bool can_be_copied = true;
    bool was_loaded = false;
    std::deque<const Match*> primers;  // the last to be of use comes first
    std::map<std::string, Family> families;
  };

  // How the files are placed, if not as linked, and in which layout.
  using Place = std::pair<std::optional<Placing>, std::size_t>;

  struct Row {
    const Match& match;
    Group& group;
    Family& family;
    std::size_t place_in_family;
    bool is_open = true;  // it may yet need copies
    Place place;          // of its next pair
    const Match* primer = nullptr;
    std::set<const Match*> tried;
    double plain_ns = unlimited;  // from its start to the end of its first call, without a primer

    bool shares() const;
    // Whether it has to show that its primer is harmless even under a total budget, where some rows do for
    // all.
    bool has_to_check_primer() const;
  };

  struct Originals {
    std::array<std::unique_ptr<Fork>, 2> sides;  // both or none
    double setup_ns = 0;
  };

  struct Generation {
    const Group* group;
    Place place;
    Originals loaded;
    std::map<const Match*, Originals> primed;  // copies of those
    std::set<const Row*> served;               // a row's pairs are independent only if each has new originals
    bool is_spoiled = false;
  };

  // No original starts or ends while one is held.
  struct Lease {
    std::shared_lock<std::shared_mutex> lock;
    Generation* generation;
    Originals* originals;
  };

  SharedOriginals(Host& host, Events& events, Layouts& layouts)
      : host_(host), events_(events), layouts_(layouts) {}

  Row& add(const Match& match);
  // Its forks, if any follow, are fresh processes.
  void close(Row& row);
  // Kills what is left, as must happen before the launcher ends.
  void clear() { generations_.clear(); }

  // Its part of what setting up one generation takes.
  double share_ns(const Row& row, const Generation& generation) const;

  // Nothing stands for fresh processes. Neither this nor `close` and `learn_from_pilot` may follow before it
  // ends.
  std::optional<Lease> lease(Row& row, double patience_ns);
  // True if its setup was slow, and from now on is not.
  bool learn_from_pilot(Row& row, const std::array<ForkMeasurement, 2>& forks);

 private:
  bool find_primer(Row& row, double patience_ns);
  bool try_primer(Row& row, const Match* primer, double patience_ns);
  double time_start(const Row& row, const Lease& lease, double patience_ns);
  std::optional<Lease> hold(Row& row, const Match* primer);
  Generation* load(Row& row);
  void prime(const Row& row, const Match& primer, Generation& generation);
  Originals set_up(const Row& row, const std::function<Fork::Copy(std::size_t side)>& start);
  ForkRequest brief_request(const Match& match, std::size_t side) const;
  void retire(std::list<Generation>::iterator generation);

  Host& host_;
  Events& events_;
  Layouts& layouts_;
  std::map<std::string, Group> groups_;
  std::deque<Row> rows_;
  std::list<Generation> generations_;  // the last to be used comes last
  std::int64_t loads_ = 0;
  double loaded_kib_ = 0;  // by the latest
  std::shared_mutex in_use_;
  std::mutex holding_;
  std::mutex priming_;
};

}  // namespace benchrun::runner
