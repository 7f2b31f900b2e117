#pragma once

#include <list>
#include <shared_mutex>

#include "formats/table/parts.hpp"
#include "measure/layouts.hpp"
#include "measure/pair_source.hpp"
#include "measure/shared_setup.hpp"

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

    bool shares() const {
      return is_open && group.can_be_copied && (primer != nullptr || group.load_ns >= slow_setup_ns);
    }

    // Whether it has to show that its primer is harmless even under a total budget, where some rows do for
    // all.
    bool has_to_check_primer() const {
      return family.was_misled || family.rows <= rows_for_each_check ||
             place_in_family % rows_for_each_check == 1 || place_in_family + 1 == family.rows;
    }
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

  Row& add(const Match& match) {
    std::string key;
    for (const Run* run : {&match.base, &match.candidate}) {
      const Environment& its = run->trial.settings.environment;
      key +=
          fmt::format("{} {} {} {}\n", fmt::ptr(run->catalog.get()), its.variables, its.preload, its.folder);
    }
    const Group first{groups_.size() + 1,
                      std::max(match.base.catalog->listing_ns, match.candidate.catalog->listing_ns)};
    Group& group = groups_.try_emplace(key, first).first->second;
    const std::string& name = match.candidate.trial.id.name;
    Family& family = group.families[name.substr(0, name.find('/'))];
    // `--setups each` asks for fresh processes.
    return rows_.emplace_back(Row{match, group, family, family.rows++, host_.trials.settings.setups != 0});
  }

  // Its forks, if any follow, are fresh processes.
  void close(Row& row) {
    row.is_open = false;
    const auto is_its = [&row](const Generation& generation) { return generation.group == &row.group; };
    if (std::ranges::none_of(generations_, is_its) || std::ranges::any_of(rows_, [&row](const Row& other) {
          return other.is_open && &other.group == &row.group;
        }))
      return;
    const auto alone = HostLock::wait_for<std::unique_lock>(in_use_);
    while (std::ranges::any_of(generations_, is_its)) retire(std::ranges::find_if(generations_, is_its));
  }

  // Kills what is left, as must happen before the launcher ends.
  void clear() { generations_.clear(); }

  // Its part of what setting up one generation takes.
  double share_ns(const Row& row, const Generation& generation) const {
    double in_group = 0;
    double with_primer = 0;
    for (const Row& other : rows_) {
      in_group += other.shares() && &other.group == &row.group ? 1 : 0;
      with_primer += other.shares() && other.primer == row.primer ? 1 : 0;
    }
    return generation.loaded.setup_ns / std::max(1.0, in_group) +
           (row.primer != nullptr ? generation.primed.at(row.primer).setup_ns / std::max(1.0, with_primer)
                                  : 0);
  }

  // Nothing stands for fresh processes. Neither this nor `close` and `learn_from_pilot` may follow before it
  // ends.
  std::optional<Lease> lease(Row& row, double patience_ns) {
    if (row.primer == nullptr) find_primer(row, patience_ns);
    if (!row.shares()) return std::nullopt;
    std::optional<Lease> held = hold(row, row.primer);
    if (!held) row.primer = nullptr;
    // Only the listing may have been slow.
    return row.shares() ? std::move(held) : std::nullopt;
  }

  // True if its setup was slow, and from now on is not.
  bool learn_from_pilot(Row& row, const std::array<ForkMeasurement, 2>& forks) {
    row.plain_ns = 0;
    for (const ForkMeasurement& fork : forks) {
      // A static may be filled by the first call.
      const auto usual_ns =
          std::max(fork.windows.back().process_wall_ns, row.match.candidate.trial.settings.warmup.time.ns);
      const auto excess_ns = std::max<std::int64_t>(0, fork.windows.front().process_wall_ns - usual_ns);
      row.plain_ns = std::max(row.plain_ns, fork.setup_ns + static_cast<double>(excess_ns));
    }
    if (row.primer != nullptr || row.plain_ns < slow_setup_ns) return false;
    // Or two jobs would each make a primer for the same static.
    const auto turn = HostLock::wait_for<std::unique_lock>(priming_);
    if (find_primer(row, unlimited)) return true;
    const RunId& id = row.match.candidate.trial.id;
    if (row.family.has_own_setup) return false;
    if (!try_primer(row, &row.match, unlimited)) {
      row.family.has_own_setup = true;
      return false;
    }
    events_.adapted(
        id, Adaptation::shared_setup,
        fmt::format("it takes {} to make what a process keeps", duration_text(row.plain_ns / 1e9)));
    return true;
  }

 private:
  static constexpr double slow_setup_ns = 90e6;
  static constexpr double least_saving_ns = 50e6;
  static constexpr std::size_t most_generations = 3;
  // Each that does not help a row costs it one more setup to find out.
  static constexpr std::size_t most_primers = 4;
  static constexpr std::size_t rows_for_each_check = 8;

  static const Run& side_of(const Match& match, std::size_t side) {
    return side == 0 ? match.base : match.candidate;
  }

  static double free_kib() { return std::atof(labelled_value("/proc/meminfo", "MemAvailable:").c_str()); }

  // What follows the benchmarks in main(), and the destructors of statics, may have files to remove.
  static void let_end(SharedOriginals::Originals& originals) {
    for (const auto& side : originals.sides) {
      if (side) side->go_on();
    }
    for (const auto& side : originals.sides) {
      if (side) side->finish();
    }
  }

  bool find_primer(Row& row, double patience_ns) {
    // Other jobs change the list.
    const std::deque<const Match*> primers = row.group.primers;
    return std::ranges::any_of(primers,
                               [&](const Match* primer) { return try_primer(row, primer, patience_ns); });
  }

  // A row gets a primer only if that halves its setup, so that no other sees what a primer leaves behind.
  bool try_primer(Row& row, const Match* primer, double patience_ns) {
    // Without a warmup, the first call is one of those that are measured.
    const bool warms_up =
        row.match.base.trial.settings.warmup.count > 0 && row.match.candidate.trial.settings.warmup.count > 0;
    if (!row.is_open || !warms_up || !(row.plain_ns > least_saving_ns) || !row.tried.insert(primer).second)
      return false;
    double primed_ns = unlimited;
    if (const std::optional<Lease> primed = hold(row, primer)) {
      if (primer == &row.match) row.plain_ns = std::min(row.plain_ns, primed->originals->setup_ns);
      primed_ns = time_start(row, *primed, std::min(patience_ns, row.plain_ns / 2));
    }
    if (primed_ns == unlimited && patience_ns != unlimited) row.tried.erase(primer);
    if (!std::isfinite(primed_ns)) return false;
    const double enough_ns = 2 * primed_ns + least_saving_ns;
    if (const auto plain = row.plain_ns == unlimited ? hold(row, nullptr) : std::nullopt)
      row.plain_ns = time_start(row, *plain, enough_ns);
    if (!(row.plain_ns > enough_ns)) return false;

    std::deque<const Match*>& primers = row.group.primers;
    std::erase(primers, primer);
    primers.push_front(row.primer = primer);
    primers.resize(std::min(primers.size(), most_primers));
    return true;
  }

  // Until both sides have made a call. Infinite if that takes too long, and NaN if one fails or skips itself.
  double time_start(const Row& row, const Lease& lease, double patience_ns) {
    const double start_ns = host_.now_ns();
    std::array<std::unique_ptr<Fork>, 2> forks;
    for (const std::size_t side : {0, 1})
      forks[side] = lease.originals->sides[side]->copy(brief_request(row.match, side)).fork;
    for (const auto& fork : forks) {
      if (!fork) return not_a_number;
      if (!fork->has_news_within(start_ns + patience_ns - host_.now_ns())) return unlimited;
    }
    double ns = host_.now_ns() - start_ns;
    for (const auto& fork : forks) {
      const ForkMeasurement outcome = fork->finish().measurement;
      if (outcome.failure) lease.generation->is_spoiled = true;
      if (outcome.failure || outcome.skip_reason) ns = not_a_number;
    }
    return ns;
  }

  std::optional<Lease> hold(Row& row, const Match* primer) {
    const auto turn = HostLock::wait_for<std::unique_lock>(holding_);
    if (!row.group.can_be_copied) return std::nullopt;
    const auto found = std::ranges::find_if(generations_, [&](const Generation& its) {
      return its.group == &row.group && its.place == row.place && !its.is_spoiled &&
             !its.served.contains(&row);
    });
    if (found != generations_.end()) generations_.splice(generations_.end(), generations_, found);
    Generation* generation = found != generations_.end() ? &*found : load(row);
    if (generation == nullptr) return std::nullopt;
    if (primer != nullptr && !generation->primed.contains(primer)) prime(row, *primer, *generation);
    Originals& originals = primer != nullptr ? generation->primed.at(primer) : generation->loaded;
    if (!originals.sides[0]) return std::nullopt;
    return Lease{HostLock::wait_for<std::shared_lock>(in_use_), generation, &originals};
  }

  Generation* load(Row& row) {
    const auto alone = HostLock::wait_for<std::unique_lock>(in_use_);
    // The old end first, since they may remove a file that the new make again. Copies need memory too.
    while (!generations_.empty() && (generations_.size() >= most_generations || free_kib() < 4 * loaded_kib_))
      retire(generations_.begin());
    ++loads_;
    const double free_before_kib = free_kib();
    Originals loaded = set_up(row, [&](std::size_t side) -> Fork::Copy {
      if (std::string obstacle = obstacle_to_sharing(host_); !obstacle.empty()) return {.obstacle = obstacle};
      ForkRequest request = brief_request(row.match, side);
      request.trial.reset();
      try {
        if (const auto [placing, layout] = row.place; placing) {
          const LayoutPaths files = layouts_.files(row.match, *placing, layout);
          request.plugin_path = files.sides[side];
          request.is_in_layout = files.has_moved_code;
        }
      } catch (const InputError& error) {
        return {.obstacle = error.what()};
      }
      request.mapping_seed = stats::derive_seed(request.seed, side_names[side], 0);
      request.is_original = request.directed = true;
      return {host_.launcher().start(request, host_.environment_for(side_of(row.match, side)))};
    });
    loaded_kib_ = free_before_kib - free_kib();
    Group& group = row.group;
    group.can_be_copied = loaded.sides[0] != nullptr;
    if (!group.can_be_copied) return nullptr;
    group.load_ns = std::min(group.load_ns, loaded.setup_ns);
    if (!std::exchange(group.was_loaded, true) && group.load_ns >= slow_setup_ns) {
      events_.adapted(row.match.candidate.trial.id, Adaptation::shared_setup,
                      "loading its file takes " + duration_text(group.load_ns / 1e9));
    }
    return &generations_.emplace_back(Generation{&group, row.place, std::move(loaded)});
  }

  void prime(const Row& row, const Match& primer, Generation& generation) {
    const auto alone = HostLock::wait_for<std::unique_lock>(in_use_);
    for (auto kept = generation.primed.begin(); kept != generation.primed.end();) {
      const bool stays = std::ranges::count(row.group.primers, kept->first) != 0;
      if (!stays) let_end(kept->second);
      kept = stays ? std::next(kept) : generation.primed.erase(kept);
    }
    generation.primed[&primer] = set_up(row, [&](std::size_t side) {
      ForkRequest request = brief_request(primer, side);
      request.warm_first = {*std::exchange(request.trial, std::nullopt)};
      request.is_original = true;
      return generation.loaded.sides[side]->copy(request);
    });
  }

  // Both sides at once.
  Originals set_up(const Row& row, const std::function<Fork::Copy(std::size_t)>& start) {
    const double start_ns = host_.now_ns();
    std::array started{start(0), start(1)};
    for (auto& [fork, obstacle] : started) {
      if (fork) obstacle = fork->await_setup().value_or("a process that was to be copied has ended early");
    }
    Originals originals{{std::move(started[0].fork), std::move(started[1].fork)}, host_.now_ns() - start_ns};
    const std::string& obstacle = started[started[0].obstacle.empty() ? 1 : 0].obstacle;
    if (obstacle.empty()) return originals;
    events_.adapted(row.match.candidate.trial.id, Adaptation::own_setups, obstacle);
    let_end(originals);
    return {};
  }

  ForkRequest brief_request(const Match& match, std::size_t side) const {
    ForkRequest request = host_.request_for(side_of(match, side),
                                            stats::derive_seed(host_.invocation()->seed, "original", loads_));
    request.warm_first.clear();
    request.mixed_paths.clear();
    request.cpus = host_.cpus;
    request.report_at_once = request.shares_pages = true;
    Settings& settings = request.trial->settings;
    settings.warmup.count = settings.measurement.count = 1;
    settings.warmup.time = settings.measurement.time = {};
    return request;
  }

  void retire(std::list<Generation>::iterator generation) {
    for (auto& [primer, originals] : generation->primed) let_end(originals);
    let_end(generation->loaded);
    generations_.erase(generation);
  }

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
