#include "launch/listing.hpp"

#include <fmt/format.h>

#include "launch/build_watch.hpp"
#include "launch/plugin_files.hpp"
#include "launch/process_fork.hpp"

namespace benchrun::runner {
namespace {

std::string load_fault(const ForkMeasurement& listing) {
  std::string fault = listing.failure ? listing.failure->message : "it listed nothing";
  const auto says = [&fault](const char* words) { return fault.find(words) != std::string::npos; };
  const std::string remedy =
      "it was built with AddressSanitizer, whose runtime must load first; add --preload ";
  // GCC's runtime cannot throw unless the C++ library is there when it starts; Clang's links that itself.
  if (listing.output_tail.find("ASan runtime does not come first") != std::string::npos)
    return remedy + R"sh("$(g++ -print-file-name=libasan.so)" --preload libstdc++.so.6)sh";
  if (says("undefined symbol: __asan") || says("libclang_rt.asan"))
    return remedy + R"sh("$(clang -print-file-name=libclang_rt.asan-$(uname -m).so)")sh";
  return fault;
}

}  // namespace

bool lacks_static_tls(std::string_view message) {
  return message.ends_with("cannot allocate memory in static TLS block");
}

std::vector<std::shared_ptr<const Catalog>> list_plugins(ProcessLauncher& launcher,
                                                         const std::vector<std::string>& inputs,
                                                         const std::vector<std::string>& args,
                                                         const Environment& environment, TimeSpan timeout) {
  std::vector<std::shared_ptr<const Catalog>> catalogs;
  for (const std::string& path : find_plugins(inputs)) {
    const std::string before = file_stamp({path});
    const ForkRequest request{.plugin_path = path, .args = args, .load_timeout_ns = timeout.ns};
    ForkRecord listing = ProcessFork(launcher, request, environment).finish();
    while (listing.measurement.failure && lacks_static_tls(listing.measurement.failure->message) &&
           launcher.reserve_more_static_tls()) {
      listing = ProcessFork(launcher, request, environment).finish();
    }
    if (file_stamp({path}) != before)
      throw InputError(fmt::format("cannot load {}: it changed while it was being listed", path));
    if (!listing.catalog)
      throw InputError(fmt::format("cannot load {}: {}", path, load_fault(listing.measurement)));
    listing.catalog->has_fixed_address = launcher.how_to_start(path) == ProcessLauncher::Start::fixed_program;
    for (LoadedFile& file : listing.catalog->files) file.stamp = file_stamp(file.library);
    catalogs.push_back(std::make_shared<const Catalog>(std::move(*listing.catalog)));
  }
  return catalogs;
}

}  // namespace benchrun::runner
