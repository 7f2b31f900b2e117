#include "worker/fork.hpp"

using namespace benchrun::runner;

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::fputs("benchrun starts this program to run a fork; it has no use on its own.\n", stderr);
    return 2;
  }
  SocketLink& link = begin_work(std::atoi(argv[1]), std::atoi(argv[2]));
  finish_work(link, [&link] {
    prepare_to_load(link);
    const ForkRequest& request = link.request();
    bool succeeded = true;
    with_plugin(request.plugin_path, request.args, wanted_benchmarks(request),
                [&](Manifest& manifest) { succeeded = serve_requests(manifest, link); });
    return succeeded;
  });
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "benchrun-worker: %s\n", error.what());
  return 2;
}
