#include "os/host_lock.hpp"

#include <mutex>

namespace benchrun::runner {
namespace {

using State = HostLock::State;

std::mutex host;
thread_local State state = State::no_job;

void change_to(State wanted) {
  if (wanted == State::held && state != State::held) host.lock();
  if (wanted != State::held && state == State::held) host.unlock();
  state = wanted;
}

}  // namespace

HostLock::HostLock(State wanted) : before_(state) { change_to(wanted); }
HostLock::~HostLock() { change_to(before_); }

HostLock HostLock::for_job() { return HostLock(State::held); }
HostLock HostLock::held() { return HostLock(state == State::no_job ? state : State::held); }
HostLock HostLock::released() { return HostLock(state == State::no_job ? state : State::released); }

}  // namespace benchrun::runner
