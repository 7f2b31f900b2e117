#include "build/revision.hpp"

#include "build/build_systems.hpp"
#include "build/finding.hpp"
#include "launch/process_launcher.hpp"

namespace benchrun::runner {
namespace {

// Such as CFLAGS=-I$PWD/include.
Variables variables_into(const fs::path& copy, const CheckoutPaths& paths) {
  const std::set<std::string> no_sources{"HOME", "OLDPWD", "PWD", "TMPDIR", "XDG_CACHE_HOME", "_"};
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::string name = text.substr(0, text.find('='));
    if (name == text || no_sources.contains(name)) continue;
    const std::string value = text.substr(name.size() + 1);
    if (std::string moved = paths.sources_moved(value, copy); moved != value)
      variables.emplace_back(name, std::move(moved));
  }
  return variables;
}

// What compile.sh needs to make equal sources give equal files, wherever they were built.
void add_tree_variables(BuildJob& job, const fs::path& tree, const Checkout& checkout) {
  // __FILE__ names the tree from the project's folder, where benchmarks run. It keeps its length, since some
  // code skips a prefix of known size.
  const std::string up = tree.lexically_relative(job.source);
  const std::size_t room = std::max(tree.native().size(), up.size() + 2) - up.size() - 1;
  // An empty folder that is as deep, from which `#include __FILE__` finds its file.
  fs::path anchor = tree;
  for (const fs::path& step : fs::path(up)) anchor /= step.string().replace(0, 2, ".anchor");
  fs::create_directories(anchor);
  job.variables.insert(job.variables.end(), {{"BENCHRUN_CHECKOUT", checkout.top()},
                                             {"BENCHRUN_TREE", tree},
                                             {"BENCHRUN_TREE_ALIAS", "." + std::string(room, '/') + up},
                                             {"BENCHRUN_TREE_ANCHOR", anchor},
                                             {"PWD", job.source}});
  if (const auto time = checkout.ask({"log", "-1", "--format=%ct"});
      time && variable("SOURCE_DATE_EPOCH").empty())
    job.variables.emplace_back("SOURCE_DATE_EPOCH", *time);
}

// What compile.sh links knows where its libraries are. This is for those that are opened by name, and for
// builds that go around compile.sh. A folder is left out if it could give a program another library of the
// same name.
std::string library_path(const Revision& revision) {
  std::map<fs::path, std::vector<std::string>> folders;
  std::map<std::string, std::set<fs::path>> files;
  std::set<std::string> needed;
  const bool knows_linked = fs::exists(fs::path(revision.build_dir) / notes_folder / "linked");
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(revision.entry.folder())) {
    const std::string name = entry.path().filename();
    if (std::error_code ignored; !entry.is_regular_file(ignored)) continue;
    if (name.starts_with("lib") && (name.ends_with(".so") || name.find(".so.") != std::string::npos)) {
      folders[entry.path().parent_path()].push_back(name);
      files[name].insert(fs::canonical(entry));
    }
    if (!knows_linked || name.ends_with(".o") || !is_compiled(entry)) continue;
    for (const std::string& library : inspect_target(entry.path()).needed) needed.insert(library);
  }
  std::string path;
  for (const auto& [folder, names] : folders) {
    const auto is_doubtful = [&](const std::string& name) {
      return files[name].size() > 1 || needed.contains(name);
    };
    if (std::ranges::none_of(names, is_doubtful)) path += (path.empty() ? "" : ":") + folder.string();
  }
  return path;
}

// Those of the checkout that the copy lacks.
std::vector<std::string> ignored_files(const Checkout& checkout, const Revision& revision) {
  std::vector<std::string> files = checkout.entries(
      {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}, true);
  for (std::string& file :
       checkout.entries({"ls-files", "-z", "--others", "--exclude-standard", "*.a", "*.so"}, true))
    files.push_back(std::move(file));
  for (std::size_t i = 0, listed = files.size(); i < listed; ++i) {
    if (!files[i].ends_with('/')) continue;
    files[i].pop_back();
    // An error names a header without the folder that it was expected in.
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(checkout.top() / files[i], ignored)) {
      if (entry.path().extension().string().starts_with(".h"))
        files.push_back(entry.path().lexically_relative(checkout.top()));
    }
  }
  std::erase_if(files, [&](const std::string& file) {
    const bool is_library = file.ends_with(".a") || file.ends_with(".so");
    return fs::exists(revision.sources() / file) || (!is_library && is_compiled(checkout.top() / file));
  });
  return files;
}

void copy_and_build(const Checkout& checkout, const CheckoutPaths& paths, const std::optional<Commit>& commit,
                    BuildJob job, const EditCopy& edit, const ObjectCache& objects, Revision& revision) {
  const fs::path project = job.source;
  const fs::path within = project.lexically_relative(checkout.top());
  const fs::path copy = revision.sources();
  job.source = job.working_folder = revision.folder = within == "." ? copy : copy / within;
  job.build_dir = revision.build_dir = revision.entry.folder() / "out";

  job.on_progress({.activity = "copying the sources"});
  const std::string missing = copy_sources(checkout, paths, commit, copy);
  if (edit) edit(copy);
  if (!fs::is_directory(job.source)) throw NoBenchmarks("it has no folder " + within.string());
  // Like the arguments, these are the user's settings, which git is usually told to ignore.
  if (const fs::path presets = "CMakeUserPresets.json";
      fs::exists(project / presets) && !fs::exists(job.source / presets))
    update_file(job.source / presets, paths.sources_moved(text_of_file(project / presets), copy));
  for (std::string& word : job.cmake_arguments) word = paths.moved(word, copy);
  job.command = paths.moved(job.command, copy);
  job.variables = revision.variables = variables_into(copy, paths);
  add_tree_variables(job, revision.entry.folder(), checkout);
  try {
    revision.products = build_from_nothing(job, objects);
  } catch (const BuildFailed& error) {
    std::string message = error.what();
    const std::string advice = missing + advice_on_ignored(ignored_files(checkout, revision), message);
    throw BuildFailed(advice.empty() ? message : message + "\n" + std::string(trimmed(advice)));
  }
  for (const std::string& word :
       split(text_of_file(fs::path(job.build_dir) / notes_folder / "checkout"), '\n')) {
    if (paths.sources_moved(word, copy) == word) continue;
    throw InputError(fmt::format(
        "the build gives the compiler {}, which leads into your checkout\nBoth revisions would be made from "
        "the same files. Let it use a relative path.",
        word));
  }
  if (const std::string own =
          (job.command + revision.products.recipe.command).empty() ? "" : library_path(revision);
      !own.empty()) {
    const std::string inherited = variable_of(job, "LD_LIBRARY_PATH");
    revision.variables.emplace_back("LD_LIBRARY_PATH", inherited.empty() ? own : own + ":" + inherited);
  }
}

// Tools report it in many ways, and it is no fault of the revision.
void refuse_full_disk(const fs::path& folder) {
  constexpr std::uintmax_t least_bytes = 4'000'000;
  std::error_code ignored;
  if (const std::uintmax_t bytes = fs::space(folder, ignored).available; bytes < least_bytes) {
    throw InputError(fmt::format(
        "the disk that holds {} is full: {} kB are free\nMake room, as with benchrun gate --clear-cache, or "
        "build elsewhere with --build-dir.",
        folder.string(), bytes / 1000));
  }
}

}  // namespace

Revision build_revision(const Checkout& checkout, const CheckoutPaths& paths,
                        const std::optional<Commit>& commit, BuildJob job, const EditCopy& edit) {
  const bool uses_cache = job.build_dir.empty();
  job.source = fs::canonical(job.source);
  const fs::path entries = uses_cache ? project_cache(job.source) : fs::path(job.build_dir);
  try {
    make_build_folder(entries);
    const ObjectCache objects = open_object_cache(uses_cache ? fs::path() : fs::canonical(entries));
    Revision revision{.entry = take_entry(fs::canonical(entries))};
    revision.period.from = change_time(revision.entry.folder());
    revision.entry.pass_lock_to_children(true);
    try {
      copy_and_build(checkout, paths, commit, std::move(job), edit, objects, revision);
    } catch (const NoBenchmarks& error) {
      revision.why_none = error.what();
    }
    revision.entry.pass_lock_to_children(false);
    revision.period.until = change_time(revision.entry.record_size());
    if (uses_cache) trim_cache();
    return revision;
  } catch (const fs::filesystem_error& error) {
    refuse_full_disk(entries);
    throw_file_error(error);
  } catch (const InputError&) {
    refuse_full_disk(entries);
    throw;
  }
}

}  // namespace benchrun::runner
