// Work that happens away from the benchmark's thread. It is measured out in CPU time, which no load changes.
#include <benchrun/benchrun.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <thread>

namespace process {

[[gnu::always_inline]] inline void burn(long microseconds) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1'000'000 + time.tv_nsec / 1000;
  };
  for (const long end = now() + microseconds; now() < end;) {
    for (int i = 0; i < 20'000; ++i) asm volatile("");
  }
}

// The kernel takes these faults, as it fills the pages.
void read_into_pages(std::size_t pages) {
  static const int zeros = open("/dev/zero", O_RDONLY);
  const std::size_t size = pages * static_cast<std::size_t>(getpagesize());
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, size, MADV_NOHUGEPAGE);
  if (read(zeros, memory, size) < 0) std::abort();
  munmap(memory, size);
}

[[gnu::noinline]] void in_caller() { burn(2000); }

[[gnu::noinline]] void elsewhere() {
  burn(6000);
  read_into_pages(100);
}

// Runs elsewhere() on request, in a thread or in a child.
class Server {
 public:
  explicit Server(bool is_child = false) {
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends_);
    if (!is_child) {
      thread_ = std::thread([this] { serve(); });
    } else if (child_ = fork(); child_ == 0) {
      serve();
      _exit(0);
    }
  }
  ~Server() {
    shutdown(ends_[0], SHUT_RDWR);
    child_ != 0 ? static_cast<void>(waitpid(child_, nullptr, 0)) : thread_.join();
  }

  void request() const {
    char byte = 0;
    if (write(ends_[0], &byte, 1) != 1 || read(ends_[0], &byte, 1) != 1) std::abort();
  }

 private:
  void serve() const {
    for (char byte = 0; read(ends_[1], &byte, 1) == 1;) {
      elsewhere();
      if (write(ends_[1], &byte, 1) != 1) return;
    }
  }

  int ends_[2]{};
  std::thread thread_;
  pid_t child_ = 0;
};

const Server* const early = std::getenv("EARLY_SERVER") != nullptr ? new Server : nullptr;

struct Pool {
  Server server;
};

struct ChildServer {
  Server server{true};
};

struct Lazy {
  std::unique_ptr<Server> server;
};

struct Fixtures {
  Server server;
  void setup_iteration() const { server.request(); }
  void setup_invocation() const { server.request(); }
};

}  // namespace process

BENCHRUN_SUITE(Process, suite) {
  using namespace process;
  suite.add("pool", [](Pool& pool) { in_caller(), pool.server.request(); });
  suite.add("early", [] { in_caller(), early != nullptr ? early->request() : elsewhere(); });
  suite.add("lazy", [](Lazy& lazy) {
    if (!lazy.server) lazy.server = std::make_unique<Server>();
    in_caller(), lazy.server->request();
  });
  suite.add("brief", [] { in_caller(), std::thread(elsewhere).join(); });
  suite.add("deaf", [] {
    in_caller();
    std::thread([] {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, nullptr);
      elsewhere();
    }).join();
  });
  suite.add("child", [] {
    in_caller();
    const pid_t child = fork();
    if (child == 0) elsewhere(), _exit(0);
    waitpid(child, nullptr, 0);
  });
  suite.add("server", [](ChildServer& child) { in_caller(), child.server.request(); });
  suite.add("fixtures", [](Fixtures&) { in_caller(); });
  suite.add("alone", [](benchrun::Control&) { in_caller(); });
  suite.add("kernelFaults", [] { read_into_pages(64); });
}
