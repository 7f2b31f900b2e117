// setup_invocation and teardown_invocation run, untimed, around every call. Here a pause lets a worker
// thread fall asleep, as it does between real requests; calls made back to back never pay for waking it.
// Each call is then timed by itself, so keep these fixtures for calls of a microsecond or more.
//
//     benchrun 06_invocation_fixtures.so
//     => afterPause > 2 * backToBack
//     => tooShort warns timer-bound
//     => backToBack may warn forks-disagree

#include <benchrun/benchrun.hpp>

#include <semaphore.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace {

// Like most thread pools, it looks for work a little longer before it sleeps.
class Worker {
 public:
  Worker() {
    sem_init(&requests_, 0, 0);
    thread_ = std::thread([this] { serve(); });
  }

  ~Worker() {
    closing_ = true;
    sem_post(&requests_);
    thread_.join();
    sem_destroy(&requests_);
  }

  void call() {
    answered_ = false;
    sem_post(&requests_);
    while (!answered_) std::this_thread::yield();
  }

 private:
  void serve() {
    while (!closing_) {
      int tries = 50;
      while (tries > 0 && sem_trywait(&requests_) != 0) {
        --tries;
        std::this_thread::yield();
      }
      if (tries > 0 || sem_wait(&requests_) == 0) answered_ = true;
    }
  }

  sem_t requests_;
  std::atomic<bool> answered_{false};
  std::atomic<bool> closing_{false};
  std::thread thread_;
};

struct Pause {
  void setup_invocation() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }
};

struct Reset {
  int value = 0;
  void setup_invocation() { value = 0; }
};

}  // namespace

BENCHRUN_SUITE(InvocationFixtures, suite) {
  suite.add("backToBack", [](Worker& worker) { worker.call(); });
  suite.add("afterPause", [](Worker& worker, Pause&) { worker.call(); });
  suite.add("tooShort", [](Reset& reset) { return ++reset.value; });
}
