#include "os/text_file.hpp"

#include <iconv.h>
#include <poll.h>

#include <iostream>
#include <random>

#include "base/text.hpp"
#include "os/descriptor.hpp"
#include "os/processes.hpp"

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

int or_throw(int result) {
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

// Keeps signals back while it exists, and then discards them.
struct DiscardedSignals : BlockedSignals {
  using BlockedSignals::BlockedSignals;
  ~DiscardedSignals() {
    const timespec no_wait{};
    while (sigtimedwait(&set(), nullptr, &no_wait) > 0) {
    }
  }
};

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

// Unlike a file stream, it takes a descriptor and keeps the cause of an error.
class DescriptorBuffer : public std::streambuf {
 public:
  explicit DescriptorBuffer(int descriptor) : descriptor_(descriptor) { empty(); }

 private:
  void empty() { setp(space_.data(), space_.data() + space_.size()); }

  int sync() override {
    for (const char* next = pbase(); next < pptr();) {
      const int written = retry_unless_stalled([&] { return write(descriptor_, next, pptr() - next); });
      if (written >= 0) {
        next += written;
      } else if (errno == EAGAIN) {
        pollfd room{descriptor_, POLLOUT, 0};
        retry_unless_stalled([&] { return poll(&room, 1, -1); });
      } else {
        fail(errno);
      }
    }
    empty();
    return 0;
  }

  int overflow(int character) override {
    sync();
    return character == traits_type::eof() ? 0 : sputc(static_cast<char>(character));
  }

  int descriptor_;
  std::vector<char> space_ = std::vector<char>(std::size_t{1} << 16);
};

void write_to(int descriptor, const Writer& write) {
  // A closed pipe or a file size limit must be an error that we can report, not a fatal signal.
  const DiscardedSignals held{SIGPIPE, SIGXFSZ};
  if (descriptor == STDOUT_FILENO) std::cout.flush();
  DescriptorBuffer buffer(descriptor);
  std::ostream out(&buffer);
  out.exceptions(std::ios::badbit);
  write(out);
  out.flush();
}

// The next version of a file. Where the file system allows, it has no name until it is complete.
class TemporaryFile {
 public:
  explicit TemporaryFile(const Destination& destination)
      : destination_(destination),
        name_(folder_of(destination.path) /
              fmt::format(".benchrun-{}-{:x}", getpid(), std::random_device()())),
        file_(create()) {}
  ~TemporaryFile() {
    if (named_) unlink(name_.c_str());
  }

  int descriptor() const { return file_.get(); }

  void move_into_place() {
    if (destination_.existing) {
      // Only root may give a file away, and some file systems keep no permissions.
      std::ignore = fchown(descriptor(), destination_.existing->st_uid, destination_.existing->st_gid);
      fchmod(descriptor(), destination_.existing->st_mode & ACCESSPERMS);
    }
    if (fsync(descriptor()) < 0 && errno != EINVAL) fail(errno);
    if (!named_) {
      if (!destination_.existing && link_as(destination_.path) == 0) return;
      or_throw(link_as(name_));
      named_ = true;
    }
    or_throw(rename(name_.c_str(), destination_.path.c_str()));
    named_ = false;
  }

 private:
  int create() {
    const mode_t mode = destination_.existing ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    if (access(own_descriptors, X_OK) == 0) {
      const int unnamed = open(name_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
      if (unnamed >= 0) return unnamed;
    }
    const int named = or_throw(open(name_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
    named_ = true;
    return named;
  }

  int link_as(const fs::path& path) const {
    const std::string unnamed = fmt::format("{}/{}", own_descriptors, descriptor());
    return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW);
  }

  const Destination& destination_;
  fs::path name_;
  bool named_ = false;
  Descriptor file_;
};

void check_permission(const Destination& destination) {
  if (destination.descriptor && (or_throw(fcntl(*destination.descriptor, F_GETFL)) & O_ACCMODE) == O_RDONLY)
    fail(EBADF);
  if (destination.existing) or_throw(faccessat(AT_FDCWD, destination.path.c_str(), W_OK, AT_EACCESS));
}

// A file can be writable and yet refuse to be renamed over.
void check_replaceable(const Destination& destination) {
  struct statx file {};
  if (statx(AT_FDCWD, destination.path.c_str(), 0, 0, &file) == 0 &&
      (file.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0) {
    throw InputError("the file is a mount point and cannot be replaced; mount its folder instead");
  }
  struct stat folder {};
  or_throw(stat(folder_of(destination.path).c_str(), &folder));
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
    write_to(probe.descriptor(), [](std::ostream& out) { out << '\n'; });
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
      const Descriptor stream(or_throw(retry_unless_stalled(
          [&] { return open(destination.path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC); })));
      write_to(stream.get(), write);
    } else {
      // A file is worth the wait, on network file systems too.
      const DiscardedSignals held{SIGALRM};
      TemporaryFile temporary(destination);
      write_to(temporary.descriptor(), write);
      temporary.move_into_place();
    }
  });
}

}  // namespace benchrun::runner
