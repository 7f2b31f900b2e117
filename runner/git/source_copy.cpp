#include "git/git.hpp"

#include <iomanip>

#include "os/processes.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {
namespace {

constexpr std::string_view path_separators = " \t\r\n=:;,<>|&([@!`";

bool is_in_name(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || byte >= 0x80 ||
         std::string_view("._-+~@").find(letter) != std::string::npos;
}

// As it does after "-I" or "file://", and does not after "$HOME" or "{build}".
bool starts_path(std::string_view before) {
  const auto drop = [&before](std::string_view letters) {
    before = before.substr(0, before.find_last_not_of(letters) + 1);
  };
  const auto is_apart = [&before] {
    return before.empty() || path_separators.find(before.back()) != std::string::npos;
  };
  if (before.ends_with("file://")) return true;
  drop("'\"\\");
  if (is_apart()) return true;
  drop("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (!before.ends_with('-')) return false;
  drop("-");
  drop("'\"\\");
  return is_apart();
}

bool leads_out(const fs::path& relative) { return *relative.lexically_normal().begin() == ".."; }

bool is_checked_out(const fs::path& folder) { return !fs::is_symlink(folder) && fs::exists(folder / ".git"); }

std::string first_bytes(const fs::path& path, std::streamsize count) {
  std::string start(count, '\0');
  if (fs::is_regular_file(fs::symlink_status(path)))
    std::ifstream(path, std::ios::binary).read(start.data(), count);
  return start;
}

struct Submodule {
  std::string name, path, url, commit;
};

// Those of the index, with what .gitmodules says of them.
std::vector<Submodule> submodules_of(const Checkout& checkout) {
  std::vector<Submodule> all;
  for (const std::string& entry : checkout.entries({"ls-files", "-z", "--stage"}, true)) {
    if (entry.starts_with("160000 "))
      all.push_back({.path = entry.substr(entry.find('\t') + 1), .commit = split(entry, ' ').at(1)});
  }
  if (all.empty()) return all;
  std::map<std::string, std::string> settings;
  for (const std::string& entry : checkout.entries({"config", "-z", "--file=.gitmodules", "--list"}, true))
    settings[entry.substr(0, entry.find('\n'))] = entry.substr(entry.find('\n') + 1);
  for (const auto& [key, value] : settings) {
    const auto found = std::ranges::find(all, value, &Submodule::path);
    if (found == all.end() || !key.starts_with("submodule.") || !key.ends_with(".path")) continue;
    found->name = key.substr(10, key.size() - 15);
    if (const auto url = settings.find("submodule." + found->name + ".url"); url != settings.end())
      found->url = url->second;
  }
  return all;
}

// A repository that borrows the original's objects and settings, and has a copy of its refs. It has no index.
Checkout make_repository(const Checkout& original, const std::string& head, const fs::path& copy) {
  const fs::path git = copy / ".git";
  const fs::path common = original.top() / original.git({"rev-parse", "--git-common-dir"});
  fs::create_directories(git / "refs");
  update_file(git / "HEAD", head + "\n");
  update_file(git / "objects/info/alternates", (common / "objects").string() + "\n");
  const std::string refs = original.git(
      {"for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"});
  update_file(git / "packed-refs", refs.empty() ? "" : refs + "\n");
  std::ostringstream settings;
  settings << "[include]\npath = " << std::quoted((common / "config").string())
           << "\n[core]\nbare = false\nworktree = ..\nfsmonitor =\nrepositoryformatversion = "
           << (head.size() == 40 ? "0\n" : "1\n[extensions]\nobjectformat = sha256\n");
  update_file(git / "config", settings.str());
  for (const char* name : {"shallow", "info/exclude", "info/attributes"}) {
    if (fs::exists(common / name)) update_file(git / name, text_of_file(common / name));
  }
  return {git, copy};
}

// A build that updates its submodules must not move one from the commit that is to be measured.
void pin_submodules(const Checkout& copy) {
  for (const Submodule& submodule : submodules_of(copy)) {
    if (!submodule.name.empty() && is_checked_out(copy.top() / submodule.path))
      copy.git({"config", "submodule." + submodule.name + ".update", "none"});
  }
}

// Writes files as the original would, with its filters and its sparse patterns. LFS files are always the real
// ones, since a checkout may hold those and pointers in any mix.
void check_out(const Checkout& original, const Checkout& copy, std::vector<std::string> command) {
  if (original.ask({"config", "--get-regexp", "^filter\\.lfs\\."})) {
    command.insert(command.begin(),
                   {"-c", "filter.lfs.process=git-lfs filter-process", "-c", "filter.lfs.required=true"});
  }
  Checkout(original.git_folder(), copy.top()).git(command, copy.git_folder() / "index");
}

// Without the builds that nobody told git to ignore. They would be taken for up to date.
std::vector<std::string> untracked_sources(const Checkout& checkout) {
  std::vector<std::string> files = checkout.entries({"ls-files", "-z", "--others", "--exclude-standard"});
  std::set<fs::path> builds;
  for (const fs::path file : files) {
    if (file.filename() == "CMakeCache.txt" || file.filename() == "build.ninja")
      builds.insert(file.parent_path());
  }
  // A build among the sources does not make a new source its product.
  std::erase_if(builds, [&checkout](const fs::path& folder) {
    return std::ranges::any_of(
        checkout.entries({"ls-files", "-z", "--", ":(literal)./" + folder.string()}),
        [](const fs::path& file) { return !file.filename().string().starts_with('.'); });
  });
  std::erase_if(files, [&](const std::string& file) {
    for (fs::path folder = file; !folder.empty(); folder = folder.parent_path()) {
      if (builds.contains(folder) || folder.filename() == "CMakeFiles" ||
          folder.filename() == "CMakeCache.txt")
        return true;
    }
    return is_compiled(checkout.top() / file);
  });
  return files;
}

// A build makes a committed file again if its input is newer. So files are as old as their last change: by
// the commits, then by the `edited` ones' own times. All stay newer than what another build has left.
void set_ages(const Checkout& original, const Checkout& copy, std::vector<std::string> edited) {
  const auto time_of = [&original](const std::string& name) {
    std::error_code ignored;
    return fs::last_write_time(original.top() / name, ignored);
  };
  std::ranges::sort(edited, std::greater(), time_of);
  std::map<std::string, int> ages;
  int age = 0;
  for (const std::string& name : edited) ages.emplace(name, ++age);
  // A slash, which no name starts with, stands before the names of each commit.
  for (const std::string& entry : copy.entries({"log", "-z", "-200", "--first-parent", "-m", "--no-renames",
                                                "--name-only", "--format=tformat:/", "--"},
                                               true)) {
    age += entry == "/" ? 1 : 0;
    ages.emplace(entry.substr(entry.starts_with('\n') ? 1 : 0), age);
  }
  const fs::file_time_type start = fs::last_write_time(copy.git_folder() / "HEAD");
  for (const std::string& name : copy.entries({"ls-files", "-z", "--cached", "--others"})) {
    std::error_code ignored;
    if (!fs::is_regular_file(fs::symlink_status(copy.top() / name, ignored))) continue;
    const auto found = ages.find(name);
    fs::last_write_time(copy.top() / name,
                        start - std::chrono::microseconds(found == ages.end() ? age + 1 : found->second));
  }
  copy.ask({"update-index", "-q", "--refresh"});
}

void copy_working_tree(const Checkout& original, const fs::path& to) {
  std::set<std::string> names;
  for (std::string& name : original.entries({"ls-files", "-z", "--cached"})) names.insert(std::move(name));
  for (std::string& name : untracked_sources(original))
    names.insert(name.ends_with('/') ? name.substr(0, name.size() - 1) : std::move(name));
  fs::create_directories(to);
  std::vector<std::string> pointers;
  for (const std::string& name : names) {
    InterruptWatch::throw_if_interrupted();
    const fs::path path = original.top() / name;
    // Its folder is gone, or a link has taken the folder's place.
    if (std::error_code error; fs::canonical(path.parent_path(), error) != path.parent_path()) continue;
    const fs::file_status status = fs::symlink_status(path);
    if (fs::is_directory(status)) fs::create_directories(to / name);
    if (fs::is_directory(status) && is_checked_out(path)) {
      if (const Checkout inner(path); inner.top() == path) copy_working_tree(inner, to / name);
    } else if (fs::is_regular_file(status) || fs::is_symlink(status)) {
      fs::create_directories((to / name).parent_path());
      fs::copy(path, to / name, fs::copy_options::copy_symlinks);
      if (first_bytes(path, 23) == "version https://git-lfs") pointers.push_back(name);
    }
  }

  const std::optional<Commit> head = original.find("HEAD");
  if (!head) return;
  const Checkout copy = make_repository(original, head->hash, to);
  for (const fs::directory_entry& entry : fs::directory_iterator(original.git_folder())) {
    const std::string name = entry.path().filename();
    if (name == "index" || name.starts_with("sharedindex.")) fs::copy(entry, copy.git_folder() / name);
  }
  copy.ask({"update-index", "-q", "--refresh", "--no-split-index"});
  const std::vector<std::string> edited =
      pointers.empty() ? pointers : copy.entries({"ls-files", "-z", "--modified", "--others"});
  std::erase_if(pointers,
                [&edited](const std::string& name) { return std::ranges::count(edited, name) != 0; });
  while (!pointers.empty()) {
    std::vector<std::string> command{"checkout-index", "--index", "--"};
    for (; !pointers.empty() && command.size() < 500; pointers.pop_back()) {
      fs::remove(to / pointers.back());
      command.push_back(pointers.back());
    }
    check_out(original, copy, command);
  }
  std::vector<std::string> changed = copy.entries({"diff-index", "-z", "--name-only", "HEAD", "--"}, true);
  for (std::string& name : copy.entries({"ls-files", "-z", "--others"})) changed.push_back(std::move(name));
  set_ages(original, copy, std::move(changed));
  pin_submodules(copy);
}

// A repository that has the submodule's commit. Since then it may have moved, been renamed, or been removed.
// Nothing if the checkout leaves it empty, or no longer has it; the second adds a line to `missing`.
std::optional<Checkout> repository_for(const Submodule& wanted, const Checkout& original,
                                       const std::vector<Submodule>& present, std::string& missing) {
  const auto is_same = [&wanted](const Submodule& other) {
    return other.path == wanted.path ||
           (!wanted.name.empty() && (other.name == wanted.name || other.url == wanted.url));
  };
  auto own = std::ranges::find(present, wanted.path, &Submodule::path);
  if (own == present.end()) own = std::ranges::find_if(present, is_same);
  const bool is_present = own != present.end();
  if (is_present && !is_checked_out(original.top() / own->path)) return std::nullopt;

  const fs::path kept = original.git_folder() / "modules" / wanted.name;
  const Checkout holder = is_present                  ? Checkout(original.top() / own->path)
                          : fs::exists(kept / "HEAD") ? Checkout(kept, kept)
                                                      : original;
  std::string url = wanted.url;
  if (url.starts_with("./") || url.starts_with("../"))
    url = original.ask({"remote", "get-url", original.remote()}).value_or(original.top()) + "/" + url;
  const std::string from = is_present && own->url == wanted.url ? holder.remote() : url;
  if (holder.find_or_fetch(wanted.commit, from)) return holder;

  const std::string lack =
      fmt::format("the submodule {} lacks the commit {:.8}\nTo fetch it: git -C {} fetch {} {}", wanted.path,
                  wanted.commit, shell_quoted(holder.top().string()), shell_quoted(from), wanted.commit);
  if (is_present) throw InputError(lack);
  missing += "It is empty, since " + lack + "\n";
  return std::nullopt;
}

void copy_commit(const Checkout& original, const std::string& hash, const fs::path& to,
                 std::string& missing) {
  const Checkout copy = make_repository(original, hash, to);
  try {
    check_out(original, copy, {"read-tree", "--reset", "-u", "--no-recurse-submodules", hash});
  } catch (const InputError&) {
    const auto objects = original.ask({"rev-list", "--objects", "--missing=print", "--no-walk", hash});
    if (objects.value_or("").find("\n?") == std::string::npos) throw;
    throw InputError(fmt::format(
        "this partial clone lacks files of {0}\nTo fetch them: git -C {1} diff --shortstat {2} {0}", hash,
        shell_quoted(original.top().string()), original.git({"hash-object", "-t", "tree", "/dev/null"})));
  }
  set_ages(original, copy, {});
  const std::vector<Submodule> wanted = submodules_of(copy);
  if (wanted.empty()) return;
  const std::vector<Submodule> present = submodules_of(original);
  for (const Submodule& submodule : wanted) {
    if (!fs::exists(to / submodule.path)) continue;  // outside a sparse checkout
    if (const auto holder = repository_for(submodule, original, present, missing))
      copy_commit(*holder, submodule.commit, to / submodule.path, missing);
  }
  pin_submodules(copy);
}

void redirect_links(const fs::path& top, const CheckoutPaths& paths, const fs::path& copy) {
  std::vector<fs::path> links;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(copy)) {
    if (entry.is_symlink()) links.push_back(entry);
  }
  for (const fs::path& link : links) {
    const fs::path folder = link.parent_path().lexically_relative(copy);
    const fs::path target = (folder / fs::read_symlink(link)).lexically_normal();
    if (target.is_relative() && *target.begin() != "..") continue;
    fs::remove(link);
    fs::create_symlink(paths.moved((top / target).lexically_normal(), copy), link);
  }
}

void redirect_texts(const fs::path& top, const CheckoutPaths& paths, const fs::path& copy) {
  // A path as short as /src is more likely to mean something else.
  if (top.parent_path() == "/") return;
  for (const std::string& name :
       Checkout(copy / ".git", copy).entries({"grep", "--no-index", "-zlIF", "-e", top}, true)) {
    const std::string text = text_of_file(copy / name);
    std::string moved;
    for (const std::string& line : split(text, '\n'))
      moved += (line.find(top) == std::string::npos ? line : paths.sources_moved(line, copy)) + "\n";
    moved.pop_back();
    if (moved == text) continue;
    const fs::file_time_type time = fs::last_write_time(copy / name);
    fs::permissions(copy / name, fs::perms::owner_write, fs::perm_options::add);
    if (!(std::ofstream(copy / name, std::ios::binary) << moved << std::flush))
      throw InputError("cannot write " + (copy / name).string());
    fs::last_write_time(copy / name, time);
  }
}

}  // namespace

CheckoutPaths::CheckoutPaths(const Checkout& checkout) : top_(checkout.top()), tracked_{"."} {
  for (fs::path file : checkout.entries({"ls-files", "-z", "--recurse-submodules"})) {
    while (!file.empty() && tracked_.insert(file).second) file = file.parent_path();
  }
}

std::string CheckoutPaths::move(const std::string& text, const fs::path& copy, bool only_sources) const {
  const auto is_source = [&](const fs::path& within) {
    std::string name = within.lexically_normal();
    if (name.ends_with('/')) name.pop_back();
    std::error_code ignored;
    return tracked_.contains(name) || (copy.is_absolute() && fs::exists(copy / name, ignored));
  };
  std::string result;
  std::size_t done = 0;
  for (std::size_t start = 0; (start = text.find('/', std::max(start, done))) != std::string::npos; ++start) {
    if (!starts_path(std::string_view(text).substr(0, start))) continue;
    // A name may hold a space or a comma, so each place where it could end is tried. Links are followed only
    // as far as the checkout, since those within it belong to a revision.
    for (std::size_t end = start + 2; end <= std::min(text.size(), start + PATH_MAX); ++end) {
      if (is_in_name(text[end])) continue;
      std::error_code error;
      const fs::path within = fs::canonical(text.substr(start, end - start), error).lexically_relative(top_);
      if (error && (text[end] == '/' || text[end] == '\n')) break;
      if (error) continue;
      std::size_t last = end;
      while (is_in_name(text[last]) || text[last] == '/') ++last;
      const fs::path whole = within.string() + text.substr(end, last - end);
      if (leads_out(within) || leads_out(whole)) continue;
      if (!only_sources || is_source(whole)) {
        result += text.substr(done, start - done) + (within == "." ? copy : copy / within).string();
        done = end;
      }
      break;
    }
  }
  return result + text.substr(done);
}

bool is_compiled(const fs::path& path) {
  const std::string start = first_bytes(path, 7);
  return start.starts_with("\177ELF") || start.starts_with("BC\xC0\xDE") || start == "!<arch>" ||
         start == "!<thin>";
}

std::string copy_sources(const Checkout& checkout, const CheckoutPaths& paths,
                         const std::optional<Commit>& commit, const fs::path& copy) {
  std::string missing;
  commit ? copy_commit(checkout, commit->hash, copy, missing) : copy_working_tree(checkout, copy);
  redirect_links(checkout.top(), paths, copy);
  redirect_texts(checkout.top(), paths, copy);
  return missing;
}

}  // namespace benchrun::runner
