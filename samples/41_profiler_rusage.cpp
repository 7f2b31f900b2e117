// New memory is not there until it is touched, and the kernel does that work.
//
//     benchrun 41_profiler_rusage.so -prof rusage
//     => newPages:rusage.faults.minor.norm > 15
//     => oldPages:rusage.faults.minor.norm < 1
//     => newPages:rusage.system.norm > newPages:rusage.user.norm
//
// Both fill 1 MiB. `newPages` takes a minor fault for each page, 256 where pages are 4 KiB, and spends most
// of its time in rusage.system.norm. `oldPages` takes none, and stays in user code.

#include <benchrun/benchrun.hpp>

#include <sys/mman.h>

#include <cstring>
#include <stdexcept>
#include <vector>

namespace {

constexpr std::size_t size = 1 << 20;

void fill(void* memory) {
  std::memset(memory, 1, size);
  benchrun::Blackhole::consume(memory);
}

struct Buffer {
  std::vector<char> bytes = std::vector<char>(size);
};

}  // namespace

BENCHRUN_SUITE(Rusage, suite) {
  suite.add("newPages", [] {
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::runtime_error("out of memory");
    fill(memory);
    munmap(memory, size);
  });
  suite.add("oldPages", [](Buffer& buffer) { fill(buffer.bytes.data()); });
}
