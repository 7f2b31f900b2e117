#include "os/text_file.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <sys/stat.h>

#include <iostream>
#include <random>
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_values.hpp"
#include "os/descriptor.hpp"
#include "os/signals.hpp"

namespace benchrun::runner {
namespace {

void check_size(std::size_t bytes, std::size_t most) {
  if (bytes <= most) return;
  throw BadDocument(most >= 1 << 30 ? fmt::format("it is larger than {} GiB", most >> 30)
                                    : fmt::format("it is larger than {} MiB", most >> 20));
}

std::string joined(const NextPiece& next, std::string text = {}) {
  for (std::string_view piece; !(piece = next()).empty();) text += piece;
  return text;
}

std::string from_utf16(std::string bytes) {
  const iconv_t opened = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(opened) == -1) throw BadDocument("this system cannot convert UTF-16");
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter.get(), &in, &unread, &out, &room);
  if (unread != 0) throw BadDocument(fmt::format("byte {} is not valid UTF-16", bytes.size() - unread + 1));
  text.resize(text.size() - room);
  return text;
}

void read_pieces(const std::string& path, std::size_t max_bytes,
                 const std::function<void(const NextPiece&)>& parse) {
  std::filebuf file;
  if (file.open(path, std::ios::in) == nullptr) throw BadDocument(std::strerror(errno));
  if (fs::is_regular_file(path)) check_size(fs::file_size(path), max_bytes);
  std::string buffer(std::size_t{1} << 16, '\0');
  std::size_t total = 0;
  const NextPiece read = [&] {
    const std::string_view piece(buffer.data(), file.sgetn(buffer.data(), std::ssize(buffer)));
    check_size(total += piece.size(), max_bytes);
    return piece;
  };
  std::string first(read());
  if (first.starts_with("\xFF\xFE") || first.starts_with("\xFE\xFF")) first = from_utf16(joined(read, first));
  std::string_view pending = first;
  if (pending.starts_with("\xEF\xBB\xBF")) pending.remove_prefix(3);
  parse([&] {
    const std::string_view piece = pending.empty() ? read() : std::exchange(pending, {});
    // The JSON parser would take it for the end of the file.
    if (piece.find('\0') == std::string_view::npos) return piece;
    throw BadDocument("it holds a zero byte, so it is not a text file in UTF-8");
  });
}

using Writer = std::function<void(std::ostream&)>;

constexpr const char* own_descriptors = "/proc/self/fd";

[[noreturn]] void fail(int error) { throw std::system_error(error, std::generic_category()); }

int checked(int result) {
  if (result < 0) fail(errno);
  return result;
}

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

struct Destination {
  fs::path path;                        // after following links
  std::optional<int> descriptor;        // where the path names one of ours, as /dev/stdout does
  std::optional<struct stat> existing;  // absent for a new file

  bool is_stream() const { return descriptor || (existing && !S_ISREG(existing->st_mode)); }
};

Destination destination_of(const std::string& given) {
  if (given == "-") return {.descriptor = STDOUT_FILENO};
  if (given.empty()) fail(ENOENT);
  constexpr int most_links = 40;
  fs::path path = given;
  for (int links = 0; links < most_links; ++links) {
    if (std::error_code absent; fs::equivalent(folder_of(path), own_descriptors, absent))
      return {.descriptor = as_number<int>(path.filename().string()).value_or(-1)};
    struct stat facts {};
    if (lstat(path.c_str(), &facts) < 0) {
      if (errno != ENOENT || !path.has_filename()) fail(errno);
      return {.path = path};
    }
    if (S_ISDIR(facts.st_mode)) fail(EISDIR);
    if (!S_ISLNK(facts.st_mode)) return {.path = path, .existing = facts};
    path = folder_of(path) / fs::read_symlink(path);
  }
  fail(ELOOP);
}

// Waits are interrupted only once the program has been told to stop. A reader that is merely slow still
// gets everything; one that has stalled is given up.
template <typename Call>
int retry_unless_stalled(const Call& call) {
  const auto enough = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  for (;;) {
    const auto result = static_cast<int>(call());
    if (result >= 0 || errno != EINTR) return result;
    if (std::chrono::steady_clock::now() > enough)
      throw InputError("told to stop while nothing was reading it");
  }
}

void write_to(int descriptor, const Writer& make_text) {
  std::ostringstream text;
  // Otherwise a stream that runs out of memory just ends early.
  text.exceptions(std::ios::badbit);
  make_text(text);
  if (descriptor == STDOUT_FILENO) std::cout.flush();
  for (std::string_view rest = text.view(); !rest.empty();) {
    const int written = retry_unless_stalled([&] { return write(descriptor, rest.data(), rest.size()); });
    if (written < 0 && errno == EAGAIN) {
      pollfd room{descriptor, POLLOUT, 0};
      retry_unless_stalled([&] { return poll(&room, 1, -1); });
    } else {
      rest.remove_prefix(checked(written));
    }
  }
}

// The next version of a file. Where the file system allows, it has no name until it is complete.
struct TemporaryFile {
  explicit TemporaryFile(const Destination& destination) {
    const fs::path folder = folder_of(destination.path);
    const mode_t mode = destination.existing ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    name = folder / fmt::format(".benchrun-{}-{:x}", getpid(), std::random_device()());
    if (access(own_descriptors, X_OK) == 0)
      file = Descriptor(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    is_unnamed = static_cast<bool>(file);
    if (!file) file = Descriptor(checked(open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode)));
  }
  ~TemporaryFile() { unlink(name.c_str()); }

  fs::path name;
  Descriptor file;
  bool is_unnamed;
};

void replace_file(const Destination& destination, const Writer& write) {
  // A file is worth the wait, on network file systems too.
  const BlockedSignals held{SIGALRM};
  const TemporaryFile temporary(destination);
  const int file = temporary.file.get();
  write_to(file, write);
  if (destination.existing) {
    // Only root may give a file away, and some file systems keep no permissions.
    std::ignore = fchown(file, destination.existing->st_uid, destination.existing->st_gid);
    fchmod(file, destination.existing->st_mode & ACCESSPERMS);
  }
  if (fsync(file) < 0 && errno != EINVAL) fail(errno);
  if (temporary.is_unnamed) {
    const std::string source = fmt::format("{}/{}", own_descriptors, file);
    const auto link_as = [&source](const fs::path& path) {
      return linkat(AT_FDCWD, source.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW);
    };
    if (!destination.existing && link_as(destination.path) == 0) return;
    checked(link_as(temporary.name));
  }
  checked(rename(temporary.name.c_str(), destination.path.c_str()));
}

void check_permission(const Destination& destination) {
  if (destination.descriptor && (checked(fcntl(*destination.descriptor, F_GETFL)) & O_ACCMODE) == O_RDONLY)
    fail(EBADF);
  if (destination.existing) checked(faccessat(AT_FDCWD, destination.path.c_str(), W_OK, AT_EACCESS));
}

// A file can be writable and yet refuse to be renamed over.
void check_replaceable(const Destination& destination) {
  struct statx file {};
  if (statx(AT_FDCWD, destination.path.c_str(), 0, 0, &file) == 0 &&
      (file.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0) {
    throw InputError("the file is a mount point and cannot be replaced; mount its folder instead");
  }
  struct stat folder {};
  checked(stat(folder_of(destination.path).c_str(), &folder));
  const uid_t user = geteuid();
  const bool owner = user == 0 || user == folder.st_uid || user == destination.existing->st_uid;
  if ((folder.st_mode & S_ISVTX) != 0 && !owner) fail(EPERM);
}

template <typename Action>
auto with_destination(const std::string& path, const Action& action) {
  std::string cause;
  try {
    return action(destination_of(path));
  } catch (const std::system_error& error) {
    cause = error.code().message();
  } catch (const InputError& error) {
    cause = error.what();
  } catch (const std::bad_alloc&) {
    cause = "out of memory";
  }
  const std::string name = path == "-" ? "to standard output" : "'" + printable(path) + "'";
  throw InputError("cannot write " + name + ": " + cause);
}

}  // namespace

void read_text(const std::string& path, std::size_t max_bytes,
               const std::function<void(const NextPiece&)>& parse) {
  std::string cause;
  try {
    return read_pieces(path, max_bytes, parse);
  } catch (const BadDocument& error) {
    cause = error.what();
  } catch (const std::system_error& error) {
    cause = error.code().message();
  } catch (const std::bad_alloc&) {
    cause = "there is not enough memory for it";
  }
  throw InputError("cannot read '" + path + "': " + cause);
}

std::string read_text_file(const std::string& path, std::size_t max_bytes) {
  std::string text;
  read_text(path, max_bytes, [&text](const NextPiece& next) { text = joined(next); });
  return text;
}

std::string text_of_file(const fs::path& path) {
  if (!fs::is_regular_file(path)) return {};
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void update_file(const fs::path& path, const std::string& text) {
  if (fs::exists(path) && text_of_file(path) == text) return;
  fs::create_directories(path.parent_path());
  write_file(path, [&text](std::ostream& file) { file << text; });
}

void check_writable(const std::string& path) {
  with_destination(path, [](const Destination& destination) {
    check_permission(destination);
    if (destination.is_stream()) return;
    if (destination.existing) check_replaceable(destination);
    // An empty file fits on a full disk.
    const TemporaryFile probe(destination);
    write_to(probe.file.get(), [](std::ostream& out) { out << '\n'; });
  });
}

bool is_stream(const std::string& path) {
  return with_destination(path, [](const Destination& destination) { return destination.is_stream(); });
}

void write_file(const std::string& path, const Writer& write) {
  with_destination(path, [&write](const Destination& destination) {
    check_permission(destination);
    if (destination.descriptor) {
      write_to(*destination.descriptor, write);
    } else if (destination.is_stream()) {
      const Descriptor stream(checked(retry_unless_stalled(
          [&] { return open(destination.path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC); })));
      write_to(stream.get(), write);
    } else {
      replace_file(destination, write);
    }
  });
}

}  // namespace benchrun::runner
