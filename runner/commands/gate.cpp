// The commands gate and build.
#include "analysis/checks.hpp"
#include "build/finding.hpp"
#include "commands/like_for_like.hpp"
#include "commands/weaker_check.hpp"

namespace benchrun::runner {
namespace {

// The change may have renamed what builds the benchmarks. So a base that has none with the new side's choices
// is tried with its own, and then with none.
Side build_base(Revisions& revisions, const Commit& commit, const RevisionChoices& choices) {
  std::optional<Side> base(revisions.build(commit));
  if (base->revision.why_none.empty() || !fs::exists(base->revision.folder)) return std::move(*base);
  const fs::path folder = base->revision.folder;
  const auto is_of_benchmark = [&folder](const fs::path& file) {
    return sounds_like_benchmark(file.native()) || evidence_in_source(folder / file) != Evidence::none;
  };
  if (std::ranges::none_of(own_files(folder), is_of_benchmark)) return std::move(*base);
  std::vector<BuildChoices> others(1);
  try {
    others.insert(others.begin(), build_choices_in(base->revision.folder));
  } catch (const InputError& error) {
    revisions.log().line(fmt::format("# The base's own settings cannot be read: {}", error.what()));
  }
  const auto way_of = [](const BuildChoices& one) {
    return std::tuple(one.cmake_arguments, one.targets, one.command);
  };
  std::set tried{way_of(choices.build)};
  for (const BuildChoices& other : others) {
    BuildChoices own = choices.build;
    std::tie(own.cmake_arguments, own.targets, own.command) = way_of(other);
    // The user's arguments may be what it takes to configure, and options were looked for beside them.
    if (&other == &others.back()) own.cmake_arguments = choices.build.cmake_arguments;
    if (base->revision.why_none.empty() || !tried.insert(way_of(own)).second) continue;
    base.reset();
    base.emplace(revisions.build(commit, own));
  }
  return std::move(*base);
}

}  // namespace

int execute(const GateRequest& request) try {
  Revisions revisions(request.revisions);
  const Checkout& checkout = revisions.checkout();
  const Commit head = checkout.commit(request.revision.value_or("HEAD"));
  const BaseCommit base_commit = request.against ? BaseCommit{checkout.commit(*request.against), "--against"}
                                                 : find_base(checkout, head);

  Log& log = revisions.log();
  log.line(fmt::format("# Base: {} ({})", to_text(base_commit.commit), base_commit.reason), Log::Tone::faint);
  if (!request.against && base_commit.commit.hash == head.hash)
    log.line("# That is HEAD, so only uncommitted changes count; --against HEAD~ tests the last commit");

  std::vector<Acceptance> acceptances = request.revisions.compare.checks.acceptances;
  for (const auto& [hash, text] : accept_trailers(checkout, base_commit.commit.hash, head.hash)) {
    try {
      acceptances.push_back(parse_acceptance(text));
    } catch (const InputError& error) {
      throw InputError(fmt::format("Benchrun-Accept:{:.200} in commit {}: {}", text, hash, error.what()));
    }
  }
  const std::optional<Commit> revision = request.revision ? std::optional(head) : std::nullopt;

  // The working tree goes first: it is the likelier to fail, and may be edited while the base builds.
  const Side candidate = revisions.build(revision);
  if (!candidate.revision.why_none.empty()) throw InputError(candidate.revision.why_none);
  const Side base = build_base(revisions, base_commit.commit, request.revisions);
  // Refuses what only the change breaks before anything is measured.
  unbuilt_rows(base.revision, candidate.revision);
  if (!base.revision.why_none.empty() && !request.revisions.compare.commands.has_commands())
    log.line("# The base has no benchmarks yet, so all are new");
  // Not before, since a partial clone has only now got the base's files.
  const std::vector<ChangedFile> files = changed_files(checkout, base_commit.commit, revision);
  const WeakerCheck weaker(checkout, request.revisions, base_commit.commit, revision, files);
  LikeForLike alike(revisions, files, base, candidate);
  alike.build();

  const auto share_between_two = [&alike](CompareRequest& compare) {
    if (!alike.is_built()) return;
    compare.comparison.tables = 2;
    if (compare.comparison.total_budget) compare.comparison.total_budget->ns /= 2;
  };
  const auto review = [&](ComparisonDocument& document) {
    document.is_gate = true;
    alike.merge_into(document);
    weaker.add_to(document);
    apply_acceptances(acceptances, document);
  };
  ComparisonDocument document;
  const auto measure = [&] {
    alike.compare(share_between_two);
    revisions.compare(base, candidate, document, {.outputs = &revisions.outputs(), .complete = review},
                      share_between_two);
  };
  const int stopped = until_stopped(measure, log);
  return revisions.finish(document, stopped);
} catch (const InputError& error) {
  report_error_to_ci(error.what());
  throw;
}

int execute(const BuildRequest& request) {
  const InterruptWatch interrupts;
  Log log(request.output);
  std::error_code ignored;
  const std::string name = fs::canonical(request.build.project, ignored).filename();
  std::string lines;
  const Products products = build_benchmarks(job_for(request.build, name, log));
  for (const std::string& path : products.suites) lines += path + "\n";
  log.hide_progress();
  say_recipe(products.recipe, log);
  print(lines);
  return exit_status::ok;
}

int execute(const ClearCacheRequest& request) {
  const double megabytes = static_cast<double>(clear_cache(request.build_dir)) / 1e6;
  print(fmt::format("Removed {:.1f} MB of builds\n", megabytes));
  return exit_status::ok;
}

}  // namespace benchrun::runner
