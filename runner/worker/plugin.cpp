#include "worker/plugin.hpp"

#include <dlfcn.h>

#include <list>

namespace benchrun::runner {
namespace {

class TextList {
 public:
  explicit TextList(std::vector<std::string> texts) : texts_(std::move(texts)) {
    for (const std::string& text : texts_) pointers_.push_back(text.c_str());
    pointers_.push_back(nullptr);
  }

  const char* const* get() const { return pointers_.data(); }

 private:
  std::vector<std::string> texts_;
  std::vector<const char*> pointers_;
};

void* open_library(const std::string& path) {
  // Binding everything now turns an undefined symbol into a load error, instead of a crash in mid-run.
  if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  const std::string cause = dlerror();
  throw InputError(cause.starts_with(path + ": ") ? cause.substr(path.size() + 2) : cause);
}

// The benchrun_host that a plugin or a program sees. They call it, so no exception may leave it.
class AbiHost : public benchrun_host {
 public:
  AbiHost(std::string path, const std::vector<std::string>& arguments,
          const std::optional<std::vector<std::string>>& wanted_names, void* library_handle, UseManifest use,
          OnError on_error)
      : benchrun_host{},
        path_(std::move(path)),
        args_(arguments),
        wanted_(wanted_names.value_or(std::vector<std::string>{})),
        library_handle_(library_handle),
        use_(std::move(use)),
        on_error_(std::move(on_error)) {
    size = sizeof(benchrun_host);
    abi_version = BENCHRUN_ABI_VERSION;
    plugin_path = path_.c_str();
    args = args_.get();
    wanted = wanted_names ? wanted_.get() : nullptr;
    fail = [](const benchrun_host* self, const char* message) { from(self).refuse(message); };
    serve = [](const benchrun_host* self, const benchrun_plugin* plugin) { from(self).serve_once(plugin); };
    extension = [](const benchrun_host*, const char*) -> const void* { return nullptr; };
  }

  void load(decltype(benchrun_manifest)& entry) {
    serve_once(entry(this));
    if (error_) std::rethrow_exception(error_);
  }

 private:
  static AbiHost& from(const benchrun_host* self) {
    return *static_cast<AbiHost*>(const_cast<benchrun_host*>(self));
  }

  void refuse(const char* message) {
    const InputError error(message != nullptr ? message : "the plugin refused to load");
    if (on_error_) on_error_(error);
    if (!error_) error_ = std::make_exception_ptr(error);
  }

  // For a plugin, exceptions wait until its frames have returned.
  void serve_once(const benchrun_plugin* plugin) noexcept {
    if (error_ || std::exchange(served_, true)) return;
    manifest_ = plugin;
    try {
      Manifest manifest(plugin, this, library_handle_);
      use_(manifest);
    } catch (const std::exception& error) {
      if (on_error_) on_error_(error);
      error_ = std::current_exception();
    } catch (...) {
      error_ = std::current_exception();
    }
  }

  std::string path_;
  TextList args_;
  TextList wanted_;
  void* library_handle_;
  UseManifest use_;
  OnError on_error_;
  const benchrun_plugin* manifest_ = nullptr;  // keeps it within a leak checker's reach
  std::exception_ptr error_;
  bool served_ = false;
};

}  // namespace

void with_plugin(const std::string& path, const std::vector<std::string>& args,
                 const std::optional<std::vector<std::string>>& wanted, const UseManifest& use) {
  // Never unloaded: the plugin may have left threads running.
  void* const library = open_library(path);
  const auto entry = reinterpret_cast<decltype(&benchrun_manifest)>(dlsym(library, "benchrun_manifest"));
  if (entry == nullptr) throw InputError("not a benchrun plugin: it does not export benchrun_manifest");
  static auto* const hosts = new std::list<AbiHost>;
  hosts->emplace_back(path, args, wanted, library, use, nullptr).load(*entry);
}

const benchrun_host& host_for_program(const std::string& path, const std::vector<std::string>& args,
                                      const std::optional<std::vector<std::string>>& wanted, UseManifest use,
                                      OnError on_error) {
  return *new AbiHost(path, args, wanted, nullptr, std::move(use), std::move(on_error));
}

}  // namespace benchrun::runner
