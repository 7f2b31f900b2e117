// A fresh process can be too clean. Until a process starts its first thread, libstdc++ on glibc counts
// shared_ptr references without atomic instructions; your server never sees that speed.
//
//     benchrun 17_bulk_warmup.so BulkWarmup.copyPointer
//
// -wm BULK warms up all selected benchmarks in every fork, and -wmb names others to run first.
//
//     benchrun 17_bulk_warmup.so -wm BULK
//     => copyPointer > 1.5 * copyPointer@1
//
//     benchrun 17_bulk_warmup.so BulkWarmup.copyPointer -wmb startThread
//     => copyPointer ~ copyPointer@2

#include <benchrun/benchrun.hpp>

#include <memory>
#include <thread>

namespace {

struct Owner {
  std::shared_ptr<int> pointer = std::make_shared<int>();
};

}  // namespace

BENCHRUN_SUITE(BulkWarmup, suite) {
  suite.add("copyPointer", [](Owner& owner) { return owner.pointer; });
  suite.add("startThread", [] { std::thread([] {}).join(); });
}
