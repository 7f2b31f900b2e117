#pragma once

#include "measure/jobs.hpp"
#include "verdict/judge.hpp"

namespace benchrun::runner {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

// Brief pairs are for rows that need many.
enum class PairLife { brief, usual, long_lived };

struct PairOrder {
  std::size_t layout = 0;
  PairLife life = PairLife::usual;
  double patience_ns = unlimited;  // a pilot may be given up if one of its steps takes longer
  bool has_spare_time = false;     // for a pair that only serves a warning
};

struct PairEnd {
  enum class Kind {
    counted,
    not_counted,    // it only showed how the pairs have to be run
    given_up,       // for lack of patience
    started_again,  // the earlier pairs were run in a wrong way, and are dropped
    broken          // a side has failed or skipped itself
  };

  Kind kind = Kind::not_counted;
  double uncharged_ns = 0;  // of its time, what --budget does not cover; negative for a share of others' work
};

// What its pairs have shown of how a match has to be scheduled.
struct PairNeeds {
  bool machine = false;            // other jobs would disturb it, or it them
  bool one_stretch = false;        // no other match may run between its pairs
  std::size_t setups = 0;          // with --setups, the least number; each order then runs all pairs of one
  std::size_t shared_setup = 0;    // not 0, and equal, for matches that had best do each layout together
  std::size_t further_rows = 0;    // beyond those that were planned: the figures that a command prints
  std::size_t pairs_for_same = 0;  // to stop early as `same`, where that takes more than usual
};

// Runs the pairs of one match, of forks or of commands, and keeps what they measured.
class PairSource {
 public:
  virtual ~PairSource() = default;

  virtual const RunId& id() const = 0;
  virtual PairNeeds needs() const = 0;
  // What an order will probably take. Nothing until a pilot has shown it.
  virtual std::optional<double> expected_ns(PairLife life) const = 0;

  // Throws Interrupted, or InputError if nothing can be started.
  virtual PairEnd run_pair(const PairOrder& order, SharedCpu& cpu) = 0;
  virtual void drop_pairs() = 0;
  // No order follows.
  virtual void end() {}

  // The score's row first. Those that have pairs are not judged yet, unless a side failed or skipped.
  virtual std::vector<Comparison> rows() const = 0;
  virtual Doubt doubt() const = 0;
  // Adds warnings and notes to one of those rows, once it is judged.
  virtual void add_remarks(Comparison& row) const = 0;
  // Adds what only one side has turned out to have.
  virtual void add_unpaired_to(ComparisonDocument&) const {}
  // For limits.
  virtual Result new_result(bool from_long_slices) const = 0;
};

}  // namespace benchrun::runner
