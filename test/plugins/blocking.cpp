// Bodies that sleep: some can be woken, some never, and some only after a while.
#include <benchrun/benchrun.hpp>

#include <semaphore.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <future>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace {

using benchrun::Control;

// Knows nothing of benchrun, as a library's queue would not.
struct Queue {
  static constexpr auto scope = benchrun::Scope::benchmark;
  std::mutex mutex;
  std::condition_variable changed;
  int size = 0;
  bool closed = false;

  void add(int items) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return closed || (size + items >= 0 && size + items <= 4); });
    if (!closed) size += items;
    changed.notify_all();
  }

  void close(bool is_closed) {
    const std::scoped_lock lock(mutex);
    closed = is_closed;
    changed.notify_all();
  }
};

struct ClosedAtStop : Queue {
  void setup(Control control) {
    control.on_stop([this] { close(true); }, [this] { close(false); });
  }
  void teardown_iteration() const {
    if (closed) benchrun::fail("it was not resumed");
  }
  void checked_add(int items, Control control) {
    {
      const std::scoped_lock lock(mutex);
      if (closed && !control.stopping()) benchrun::fail("it is closed within an iteration");
    }
    add(items);
  }
};

struct MissesFirstWake : Queue {
  int wakes = 0;
  void setup(Control control) {
    control.on_stop([this] { close(++wakes > 2); },
                    [this] {
                      wakes = 0;
                      close(false);
                    });
  }
};

struct WokenInVain : Queue {
  void setup(Control control) {
    control.on_stop([this] { close(false); });
  }
};

struct Throws : Queue {
  void setup(Control control) {
    control.on_stop([this] {
      close(true);
      throw std::runtime_error("thrown by wake");
    });
  }
};

struct TooLate {
  void setup_iteration(Control control) {
    control.on_stop([] {});
  }
};

struct Pipe {
  int ends[2] = {};
  void setup() {
    if (pipe(ends) != 0) benchrun::fail("no pipe");
  }
  long receive() const {
    char byte = 0;
    return read(ends[0], &byte, 1);
  }
};

// Longer than it takes to find a fork stuck.
constexpr std::chrono::seconds long_while{4};

template <class Work>
pid_t later_in_child(Work work) {
  const pid_t child = fork();
  if (child != 0) return child;
  std::this_thread::sleep_for(long_while);
  _exit(static_cast<int>(work()));
}

sem_t alarmed;

}  // namespace

BENCHRUN_SUITE(Woken, suite) {
  const auto push = [](ClosedAtStop& queue, Control control) { queue.checked_add(1, control); };
  const auto pop = [](ClosedAtStop& queue, Control control) { queue.checked_add(-1, control); };
  suite.group("even").add("push", 1, push).add("pop", 1, pop);
  suite.group("uneven").add("push", 1, push).add("pop", 3, pop);
}

BENCHRUN_SUITE(Ends, suite) {
  suite.group("skips").add("pop", 1, [](ClosedAtStop& queue) { queue.add(-1); }).add("skip", 1, [] {
    benchrun::skip("not today");
  });
  suite.add("throws", [](Throws& queue) { queue.add(-1); });
  suite.add("missesFirstWake", [](MissesFirstWake& queue) { queue.add(-1); });
  suite.add("tooLate", [](TooLate&) {});
}

BENCHRUN_SUITE(Stuck, suite) {
  // Or the member that has finished would go on with untimed calls.
  suite.sync_iterations(false);
  suite.group("group").add("pop", 1, [](Queue& queue) { queue.add(-1); }).add("idle", 1, [] {});
  suite.add("wokenInVain", [](WokenInVain& queue) { queue.add(-1); });
  suite.add("ownPipe", [](Pipe& channel) { return channel.receive(); });
}

BENCHRUN_SUITE(Slow, suite) {
  suite.mode(benchrun::Mode::ss);
  suite.add("sleeps", [] { std::this_thread::sleep_for(long_while); });
  suite.add("timedWait", [] {
    std::promise<int> never;
    return never.get_future().wait_for(long_while);
  });
  suite.add("pool",
            [] { std::async(std::launch::async, [] { std::this_thread::sleep_for(long_while); }).get(); });
  suite.add("childByPipe", [](Pipe& channel) {
    const pid_t child = later_in_child([&] { return write(channel.ends[1], "x", 1); });
    channel.receive();
    waitpid(child, nullptr, 0);
  });
  suite.add("childBySemaphore", [] {
    auto* shared = static_cast<sem_t*>(
        mmap(nullptr, sizeof(sem_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    sem_init(shared, 1, 0);
    const pid_t child = later_in_child([&] { return sem_post(shared); });
    sem_wait(shared);
    waitpid(child, nullptr, 0);
  });
  suite.add("alarm", [] {
    sem_init(&alarmed, 0, 0);
    std::signal(SIGALRM, [](int) { sem_post(&alarmed); });
    alarm(long_while.count());
    sem_wait(&alarmed);
  });
}
