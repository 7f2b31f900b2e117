// The worker as a shared library. A program loads it before its own constructors run, and later hands its
// manifest to the host that this library exports.
#include "worker/fork.hpp"

extern "C" {
[[gnu::visibility("default")]] const benchrun_host* benchrun_worker_host = nullptr;
}

namespace {

using namespace benchrun::runner;

void await_manifest(SocketLink& link) try {
  prepare_to_load(link);
  const ForkRequest& request = link.request();
  benchrun_worker_host = &host_for_program(
      request.plugin_path, request.args, wanted_benchmarks(request),
      [&link](Manifest& manifest) { finish_work(link, [&] { return serve_requests(manifest, link); }); },
      [&link](const std::exception& error) { fail_work(link, error); });
} catch (const std::exception& error) {
  fail_work(link, error);
}

[[gnu::constructor]] void join_host() try {
  const char* descriptors = std::getenv(descriptors_variable);
  if (descriptors == nullptr) return;
  char* rest = nullptr;
  const auto socket = static_cast<int>(std::strtol(descriptors, &rest, 10));
  const auto shared_file = static_cast<int>(std::strtol(rest, nullptr, 10));
  // A program that this one starts is no fork.
  for (const char* name : {worker_variable, descriptors_variable, padding_variable}) unsetenv(name);
  await_manifest(begin_work(socket, shared_file));
} catch (const std::exception& error) {
  std::fprintf(stderr, "benchrun-worker: %s\n", error.what());
  _exit(2);
}

}  // namespace
