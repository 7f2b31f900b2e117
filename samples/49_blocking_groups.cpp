// When an iteration ends, one side of a bounded queue stops first, and the other would sleep for ever. Let
// each wait end on stopping(), and give on_stop a way to wake the sleepers so that they look. Every item that
// is pushed is popped, so both members score alike. Without that, benchrun ends the fork and names the
// remedy.
//
//     benchrun 49_blocking_groups.so
//     => bounded:push ~ bounded:pop
//
//     benchrun 49_blocking_groups.so -p wakes=false
//     => bounded fails

#include <benchrun/benchrun.hpp>

#include <condition_variable>
#include <deque>
#include <mutex>

namespace {

struct Queue {
  static constexpr auto scope = benchrun::Scope::group;
  static constexpr std::size_t capacity = 16;

  std::mutex mutex;
  std::condition_variable has_room, has_items;
  std::deque<int> items;
  bool wakes = true;

  void setup(const benchrun::Params& params, benchrun::Control control) {
    wakes = params.get<bool>("wakes");
    if (!wakes) return;
    control.on_stop([this] {
      const std::scoped_lock lock(mutex);
      has_room.notify_all();
      has_items.notify_all();
    });
  }

  bool gives_up(benchrun::Control control) const { return wakes && control.stopping(); }

  void push(benchrun::Control control) {
    std::unique_lock lock(mutex);
    while (items.size() == capacity) {
      if (gives_up(control)) return;
      has_room.wait(lock);
    }
    items.push_back(1);
    has_items.notify_one();
  }

  void pop(benchrun::Control control) {
    std::unique_lock lock(mutex);
    while (items.empty()) {
      if (gives_up(control)) return;
      has_items.wait(lock);
    }
    items.pop_front();
    has_room.notify_one();
  }
};

}  // namespace

BENCHRUN_SUITE(BlockingGroups, suite) {
  suite.param("wakes", {true});
  suite.group("bounded").add<&Queue::push>("push", 1).add<&Queue::pop>("pop", 1);
}
