#include "commands/like_for_like.hpp"

#include "build/finding.hpp"

namespace benchrun::runner {
namespace {

using Kind = ChangedFile::Kind;

bool is_build_file(const ChangedFile& file) {
  static const Regex name(R"((^|/)(CMakeLists\.txt|meson[._][\w.]+|(GNU)?[Mm]akefile[\w.]*)$|\.(cmake|mk)$)");
  return name.is_in(file.path);
}

bool is_never_built(const ChangedFile& file) {
  static const Regex name(R"((^|/)(benchrun\.ini|\.git\w+(/.*|-ci\.yml)?)$|\.(md|rst|adoc)$)");
  return name.is_in(file.path);
}

// The worse of two comparisons of one row decides.
std::pair<int, double> badness_of(const Comparison& row) {
  if (new_side_failed(row)) return {3, 0};
  if (row.verdict == Verdict::slower) return {2, row.change};
  return {is_unchecked(row) ? 1 : 0, 0};
}

// Less time may only mean less work.
void note_own_change(Comparison& row, const std::string& note) {
  if (row.pairs.empty()) return;
  if (row.verdict == Verdict::faster) row.explanation.reset();
  if (row.verdict == Verdict::faster) row.verdict = Verdict::unresolved;
  add_note(row, note);
}

void merge(Comparison& row, Comparison alike) {
  if (badness_of(row) > badness_of(alike) || new_side_failed(alike) || alike.pairs.empty()) {
    const char* own = row.verdict == Verdict::slower
                          ? "slower than the base with its own benchmark, which the change edits"
                          : "its own code changed";
    if (row.verdict != Verdict::same)
      note_own_change(row, fmt::format("{}; like for like: {}", own, name_of(alike.verdict)));
    return;
  }
  add_note(alike, "like for like, against the base with the new benchmark");
  if (is_change(row.verdict)) add_note(alike, change_text(row.change) + " against the base with its own");
  if (row.memory && (!alike.memory || row.memory->change > alike.memory->change)) {
    alike.memory = row.memory;
    if (row.memory->change > 0) add_note(alike, row.memory->finding);
  }
  for (const Warning& warning : row.warnings) {
    if (std::ranges::count(alike.warnings, warning) == 0) alike.warnings.push_back(warning);
  }
  alike.limits = row.limits;
  row = std::move(alike);
}

}  // namespace

LikeForLike::LikeForLike(Revisions& revisions, const std::vector<ChangedFile>& files, const Side& base,
                         const Side& candidate)
    : revisions_(revisions), base_(base), candidate_(candidate) {
  const fs::path project =
      fs::path(candidate.revision.folder).lexically_relative(candidate.revision.sources());
  const auto is_of_benchmark = [&](const ChangedFile& file) {
    const fs::path copy = (file.kind == Kind::removed ? base : candidate).revision.sources() / file.path;
    const fs::path within = fs::path(file.path).lexically_relative(project);
    return !is_never_built(file) && !fs::is_directory(copy) && !is_vendored(within) && !is_compiled(copy) &&
           (sounds_like_benchmark(within.native()) || evidence_in_source(copy) != Evidence::none);
  };
  std::vector<ChangedFile> others;
  for (const ChangedFile& file : files) (is_of_benchmark(file) ? taken_ : others).push_back(file);
  edits_benchmarks_ = std::ranges::any_of(
      taken_, [](const auto& file) { return file.kind != Kind::added && !is_build_file(file); });
  takes_build_files_ =
      std::ranges::any_of(taken_, [](const auto& file) { return file.kind != Kind::edited; });
  if (std::ranges::all_of(taken_, is_build_file)) taken_.clear();
  // The new build files list the new benchmarks, but also every other new source.
  for (const ChangedFile& file : taken_.empty() ? std::vector<ChangedFile>() : others) {
    const bool is_taken =
        takes_build_files_ && file.kind != Kind::removed && (file.kind == Kind::added || is_build_file(file));
    if (is_taken) taken_.push_back(file);
    changes_other_files_ |= !is_taken && !is_never_built(file);
  }
}

void LikeForLike::overlay(const fs::path& copy) const {
  for (const ChangedFile& file : taken_) {
    const fs::path from = candidate_.revision.sources() / file.path;
    fs::remove_all(copy / file.path);
    if (file.kind == Kind::removed || !fs::exists(fs::symlink_status(from))) continue;
    fs::create_directories((copy / file.path).parent_path());
    fs::copy(from, copy / file.path, fs::copy_options::copy_symlinks | fs::copy_options::recursive);
  }
}

void LikeForLike::build() try {
  if (!changes_other_files_) return;
  revisions_.log().line("# The benchmarks differ, so the base is also built with the new ones");
  mixed_.emplace(revisions_.build(base_.commit, (takes_build_files_ ? candidate_ : base_).choices,
                                  std::bind_front(&LikeForLike::overlay, this)));
  if (!mixed_->revision.why_none.empty()) throw BuildFailed(mixed_->revision.why_none);
} catch (const BuildFailed& error) {
  mixed_.reset();
  revisions_.log().line("# It cannot be built that way: " + first_line_of(error.what()));
}

void LikeForLike::compare(const std::function<void(CompareRequest&)>& adjust) try {
  if (!mixed_) return;
  revisions_.compare(*mixed_, candidate_, found_, {}, [&adjust](CompareRequest& request) {
    adjust(request);
    request.checks.limits_file.reset();
  });
} catch (const InputError& error) {
  found_ = {};
  revisions_.log().line("# The base cannot be measured with the new benchmarks: " +
                        first_line_of(error.what()));
}

void LikeForLike::merge_into(ComparisonDocument& document) const {
  std::map<std::string, const Comparison*> alike;
  for (const Comparison& row : found_.comparisons) {
    if (row.failed_side != "base") alike.emplace(row_key_of(row), &row);
  }
  for (Comparison& row : document.comparisons) {
    if (auto other = alike.extract(row_key_of(row))) {
      merge(row, *other.mapped());
    } else if (edits_benchmarks_ && !row.is_set_aside &&
               !(row.verdict == Verdict::same && !changes_other_files_)) {
      note_own_change(row, changes_other_files_ ? "its own code changed, and the base cannot be built with it"
                                                : "its own code changed, and no other");
    }
  }
  for (const auto& [key, other] : alike) {
    if (std::ranges::count(document.added, other->id) == 0 || other->pairs.empty()) continue;
    add_note(document.comparisons.emplace_back(*other),
             "new, so held against the base with the new benchmark");
  }
  sort_worst_first(document.comparisons);
}

}  // namespace benchrun::runner
