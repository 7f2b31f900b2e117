#include "worker/fork.hpp"
#include "worker/plugin.hpp"

namespace {

using namespace benchrun::runner;

bool load_and_serve(SocketLink& link) try {
  const ForkRequest& request = link.request();
  prepare_to_load(request, link);
  bool succeeded = true;
  with_plugin(request.plugin_path, request.args, wanted_benchmarks(request),
              [&](Manifest& manifest) { succeeded = serve_requests(manifest, link); });
  return succeeded;
} catch (const std::exception& error) {
  report_failure(link, error);
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("benchrun starts this program to run a fork; it has no use on its own.\n", stderr);
    return 2;
  }
  try {
    SocketLink& link = begin_work(std::atoi(argv[1]), std::atoi(argv[2]));
    end_work(link, on_seeded_stack(link.request().seed, [&link] { return load_and_serve(link); }));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "benchrun-worker: %s\n", error.what());
    return 2;
  }
}
