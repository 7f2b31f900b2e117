// Latency and bandwidth for working sets from the first cache out to main memory.

#include <benchrun/benchrun.hpp>

#include <sys/mman.h>

#include <cstring>
#include <random>
#include <utility>

namespace {

class Region {
 public:
  void setup(const benchrun::Params& params) {
    const auto kib = params.get<std::uint32_t>("KiB");
    if (kib == 0) benchrun::fail("KiB must be at least 1");
    size_ = std::size_t{kib} * 1024;
    mapping_ = mmap(nullptr, mapped_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping_ == MAP_FAILED) benchrun::skip("not enough memory");
    // Where the system grants huge pages, they keep address translation out of the figures.
    madvise(mapping_, mapped_size(), MADV_HUGEPAGE);
    const auto address = reinterpret_cast<std::uintptr_t>(mapping_);
    bytes_ = static_cast<char*>(mapping_) + (huge_page - address % huge_page);
    // Pages that were never written all share one page of zeros.
    std::memset(bytes_, 1, size_);
  }

  void teardown() { munmap(mapping_, mapped_size()); }

  char* bytes() const { return bytes_; }
  std::size_t size() const { return size_; }

 private:
  static constexpr std::size_t huge_page = std::size_t{2} << 20;

  std::size_t mapped_size() const { return size_ + 2 * huge_page; }

  void* mapping_ = nullptr;
  char* bytes_ = nullptr;
  std::size_t size_ = 0;
};

// One random cycle through every cache line, so that no load can start before the last has finished.
struct Chase {
  struct alignas(64) Line {
    const Line* next;
  };
  const Line* at = nullptr;

  void setup(Region& region, benchrun::RunInfo run) {
    auto* lines = reinterpret_cast<Line*>(region.bytes());
    std::mt19937_64 random(run.seed());
    lines[0].next = at = lines;
    for (std::size_t added = 1; added < region.size() / sizeof(Line); ++added) {
      lines[added].next = std::exchange(lines[random() % added].next, &lines[added]);
    }
  }

  // Several hops a call, since the position goes through memory between calls.
  static constexpr int hops = 256;

  void hop() {
    const Line* line = at;
    for (int hop = 0; hop < hops; ++hop) line = line->next;
    at = line;
  }
};

}  // namespace

BENCHRUN_SUITE(Latency, suite) {
  suite.add<&Chase::hop>("load")
      .ops_per_invocation(Chase::hops)
      .param("KiB", {16, 64, 256, 1024, 4096, 16'384, 65'536, 262'144});
}

// The C library's routines use the widest instructions that this processor has.
BENCHRUN_SUITE(Bandwidth, suite) {
  suite.param("KiB", {16, 256, 4096, 262'144}).bytes([](Region& region) { return region.size(); });

  suite.add("read", [](Region& region) { return std::memchr(region.bytes(), 0, region.size()); });
  suite.add("write", [](Region& region) { return std::memset(region.bytes(), 1, region.size()); });
  // Counts the half that is read and the half that is written.
  suite.add("copy", [](Region& region) {
    const std::size_t half = region.size() / 2;
    return std::memcpy(region.bytes() + half, region.bytes(), half);
  });
}
