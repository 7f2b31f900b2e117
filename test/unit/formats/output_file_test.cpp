#include "os/text_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <csignal>

#include "in_folder.hpp"
#include "os/descriptor.hpp"

namespace benchrun::runner {
namespace {

namespace fs = std::filesystem;
using OutputFile = InFolder;

void write_new(std::ostream& out) { out << "new"; }

void write_a_lot(std::ostream& out) { out << std::string(1 << 20, 'x') << std::flush; }

TEST_F(OutputFile, CheckingLeavesNoTrace) {
  check_writable(path("absent"));
  check_writable(save("present", "old"));
  EXPECT_EQ(files(), 1);
  EXPECT_EQ(load("present"), "old");
}

TEST_F(OutputFile, CheckingNamesTheCause) {
  fs::create_symlink("loop", path("loop"));
  EXPECT_TRUE(refuses([&] { check_writable(path("no/such")); }, "no/such': No such file or directory"));
  EXPECT_TRUE(refuses([&] { check_writable(path("")); }, "Is a directory"));
  EXPECT_TRUE(refuses([&] { check_writable(path("absent/")); }, "No such file or directory"));
  EXPECT_TRUE(refuses([&] { check_writable(path("loop")); }, "symbolic links"));
  EXPECT_TRUE(refuses([&] { check_writable(path(std::string(300, 'n'))); }, "too long"));
  EXPECT_TRUE(refuses([&] { check_writable("/dev/fd/999"); }, "Bad file descriptor"));
  EXPECT_TRUE(refuses([&] { check_writable(""); }, "cannot write ''"));
}

TEST_F(OutputFile, ReplacesThroughLinksAndKeepsPermissions) {
  fs::permissions(save("real", "old"), fs::perms(0640));
  fs::create_symlink("real", path("link"));
  fs::create_symlink("future", path("dangling"));
  std::ifstream earlier_reader(path("real"));
  write_file(path("link"), write_new);
  write_file(path("dangling"), write_new);
  EXPECT_EQ(load("real") + load("future"), "newnew");
  EXPECT_EQ(earlier_reader.get(), 'o');
  EXPECT_EQ(fs::status(path("real")).permissions(), fs::perms(0640));
  EXPECT_TRUE(fs::is_symlink(path("link")));
  EXPECT_EQ(files(), 4);
}

TEST_F(OutputFile, AFailedWriteKeepsTheOldFile) {
  save("results", "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{100, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const auto refused = refuses([&] { write_file(path("results"), write_a_lot); }, "File too large");
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_TRUE(refused);
  EXPECT_EQ(load("results"), "old");
  EXPECT_EQ(files(), 1);
}

TEST_F(OutputFile, BeingKilledKeepsTheOldFileAndLeavesNoOther) {
  save("results", "old");
  const auto die_halfway = [](std::ostream& out) {
    write_a_lot(out);
    raise(SIGKILL);
  };
  EXPECT_EXIT(write_file(path("results"), die_halfway), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(load("results"), "old");
  const Descriptor unnamed(open(path("").c_str(), O_TMPFILE | O_WRONLY, 0600));
  EXPECT_EQ(files(), unnamed.get() >= 0 ? 1 : 2);
}

TEST_F(OutputFile, ANamedPipeIsWrittenInPlace) {
  ASSERT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
  check_writable(path("pipe"));  // must not wait for a reader
  const Descriptor reader(open(path("pipe").c_str(), O_RDONLY | O_NONBLOCK));
  write_file(path("pipe"), write_new);
  std::array<char, 8> received{};
  EXPECT_EQ(read(reader.get(), received.data(), received.size()), 3);
  EXPECT_TRUE(fs::is_fifo(path("pipe")));
  EXPECT_TRUE(is_stream(path("pipe")));
  EXPECT_FALSE(is_stream(path("absent")));
}

TEST_F(OutputFile, ADescriptorThatLeadsToAFileIsAppendedTo) {
  const Descriptor log(open(save("log", "old").c_str(), O_WRONLY | O_APPEND));
  write_file("/dev/fd/" + std::to_string(log.get()), write_new);
  EXPECT_EQ(load("log"), "oldnew");
}

TEST_F(OutputFile, AClosedPipeIsAnErrorAndNotASignal) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  close(ends[0]);
  const Descriptor writer(ends[1]);
  EXPECT_TRUE(refuses([&] { write_file("/dev/fd/" + std::to_string(ends[1]), write_new); }, "Broken pipe"));
}

}  // namespace
}  // namespace benchrun::runner
