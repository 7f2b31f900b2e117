#include "worker/manifest.hpp"

#include <list>

namespace benchrun::runner {
namespace {

void* open_library(const std::string& path) {
  // Binding everything now turns an undefined symbol into a load error, instead of a crash in mid-run.
  if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  const std::string cause = dlerror();
  throw InputError(cause.starts_with(path + ": ") ? cause.substr(path.size() + 2) : cause);
}

// The benchrun_host that a plugin or a program sees. They call it, so no exception may leave it.
struct AbiHost : benchrun_host {
  UseManifest use;
  OnError on_error;
  void* library_handle = nullptr;
  const benchrun_plugin* manifest = nullptr;  // keeps it within a leak checker's reach
  std::exception_ptr error;
  bool served = false;
};

AbiHost& from(const benchrun_host* self) { return *static_cast<AbiHost*>(const_cast<benchrun_host*>(self)); }

void refuse(const benchrun_host* self, const char* message) {
  AbiHost& host = from(self);
  const InputError error(message != nullptr ? message : "the plugin refused to load");
  if (host.on_error) host.on_error(error);
  if (!host.error) host.error = std::make_exception_ptr(error);
}

// For a plugin, exceptions wait until its frames have returned.
void serve_once(const benchrun_host* self, const benchrun_plugin* plugin) noexcept {
  AbiHost& host = from(self);
  if (host.error || std::exchange(host.served, true)) return;
  host.manifest = plugin;
  try {
    Manifest manifest{read_plugin(plugin), self, host.library_handle};
    host.use(manifest);
  } catch (const std::exception& error) {
    if (host.on_error) host.on_error(error);
    host.error = std::current_exception();
  } catch (...) {
    host.error = std::current_exception();
  }
}

const char* const* lasting_list(const std::vector<std::string>& texts) {
  auto* const list = new const char*[texts.size() + 1]();
  std::ranges::transform(texts, list, [](const std::string& text) { return strdup(text.c_str()); });
  return list;
}

// Its texts are never freed, since a host lives for good.
benchrun_host describe_host(const std::string& path, const std::vector<std::string>& args,
                            const std::optional<std::vector<std::string>>& wanted) {
  return {.size = sizeof(benchrun_host),
          .abi_version = BENCHRUN_ABI_VERSION,
          .plugin_path = strdup(path.c_str()),
          .args = lasting_list(args),
          .wanted = wanted ? lasting_list(*wanted) : nullptr,
          .fail = refuse,
          .serve = serve_once,
          .extension = [](const benchrun_host*, const char*) -> const void* { return nullptr; }};
}

}  // namespace

void with_plugin(const std::string& path, const std::vector<std::string>& args,
                 const std::optional<std::vector<std::string>>& wanted, const UseManifest& use) {
  // Never unloaded: the plugin may have left threads running.
  void* const library = open_library(path);
  const auto entry = reinterpret_cast<decltype(&benchrun_manifest)>(dlsym(library, "benchrun_manifest"));
  if (entry == nullptr) throw InputError("not a benchrun plugin: it does not export benchrun_manifest");
  static auto* const hosts = new std::list<AbiHost>;
  const AbiHost& host =
      hosts->emplace_back(AbiHost{describe_host(path, args, wanted), use, nullptr, library});
  serve_once(&host, entry(&host));
  if (host.error) std::rethrow_exception(host.error);
}

const benchrun_host& host_for_program(const std::string& path, const std::vector<std::string>& args,
                                      const std::optional<std::vector<std::string>>& wanted, UseManifest use,
                                      OnError on_error) {
  return *new AbiHost{describe_host(path, args, wanted), std::move(use), std::move(on_error)};
}

}  // namespace benchrun::runner
