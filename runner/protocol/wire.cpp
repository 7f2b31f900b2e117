#include "protocol/messages.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <boost/mp11/algorithm.hpp>

namespace benchrun::runner {
namespace {

// The members of everything that crosses the wire. A structured binding stops compiling when a struct gains
// a member, so none can be forgotten.

#define BENCHRUN_FIELDS(Type, ...)     \
  inline auto fields_of(Type& value) { \
    auto& [__VA_ARGS__] = value;       \
    return std::tie(__VA_ARGS__);      \
  }

BENCHRUN_FIELDS(TimeSpan, ns, unit)
BENCHRUN_FIELDS(RunId, name, params, mode, threads)
BENCHRUN_FIELDS(IterationSettings, count, time, batch_size)
BENCHRUN_FIELDS(Environment, variables, preload, folder)
BENCHRUN_FIELDS(Settings, forks, warmup_forks, setups, warmup, measurement, ops, sync, unit, timeout,
                environment, threshold, unsliced, cold)
BENCHRUN_FIELDS(TrialSpec, id, settings, distribution)
BENCHRUN_FIELDS(ProfilerChoice, name, options)
BENCHRUN_FIELDS(ForkRequest, path, args, preload, timeout, trial, warm_first, mixed_paths, scopes, cpus,
                profilers, seed, mapping_seed, directed, report_at_once, runs_many, is_in_layout, is_original,
                shares_pages, folder, emulator)
BENCHRUN_FIELDS(Window, warmup, opens, closes, iteration, duration, calls, calls_per_sample)

BENCHRUN_FIELDS(LibraryFacts, path, build_id)
BENCHRUN_FIELDS(PluginFacts, path, build_id, compiler, optimized, sanitizers, barrier_version)
BENCHRUN_FIELDS(StateInfo, name, scope, has_counters)
BENCHRUN_FIELDS(ParamInfo, name, values, type)
BENCHRUN_FIELDS(MemberInfo, name, threads)
BENCHRUN_FIELDS(BenchmarkInfo, name, suite, params, settings, members, states, warmup_only, manual_time,
                polls)
BENCHRUN_FIELDS(LoadedFile, library, stamp)
BENCHRUN_FIELDS(Catalog, plugin, files, inactive_allocator, benchmarks, tags, has_fixed_address, listing_ns,
                declared_names)

BENCHRUN_FIELDS(CounterReading, name, kind, count)
BENCHRUN_FIELDS(ThreadReading, member, calls, ns, spans, wall_ns, cpu_ns, blocked, param_lookups, counters)
BENCHRUN_FIELDS(ProbeValue, label, unit, kind, amount)
BENCHRUN_FIELDS(BackgroundCpu, threads_ns, children_ns)
BENCHRUN_FIELDS(WindowReading, warmup, threads, histograms, probes, baseline_ns, cpu_ns, wall_ns, background)
BENCHRUN_FIELDS(DeclaredMetric, thread, name, unit, kind, amount)
BENCHRUN_FIELDS(Detours, calls, lookups, call_ns, callee)
BENCHRUN_FIELDS(TrialSummary, metrics, label, clock_ns, profiles, libraries, detours, has_background_work,
                copied_pages)
BENCHRUN_FIELDS(EarlyEnd, skipped, message, phase)
BENCHRUN_FIELDS(CopyReport, obstacle, copy)

#undef BENCHRUN_FIELDS

template <class First, class Second>
auto fields_of(std::pair<First, Second>& value) {
  return std::tie(value.first, value.second);
}

constexpr auto last_of(TimeUnit) { return TimeUnit::day; }
constexpr auto last_of(Mode) { return Mode::ss; }
constexpr auto last_of(Scope) { return Scope::benchmark; }
constexpr auto last_of(ParamType) { return ParamType::boolean; }
constexpr auto last_of(CounterKind) { return CounterKind::events; }
constexpr auto last_of(ProbeKind) { return ProbeKind::max; }
constexpr auto last_of(MetricKind) { return MetricKind::thread_mean; }

// A frame is this mark, a 32-bit length, and the fields in the machine's own byte order.
constexpr std::string_view frame_mark = "BRf1";
constexpr std::size_t header_bytes = frame_mark.size() + sizeof(std::uint32_t);
constexpr std::size_t max_frame_bytes = std::size_t{256} << 20;

void require(bool condition) {
  if (!condition) throw ProtocolError("malformed message");
}

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
void put(std::string& out, const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    put(out, static_cast<std::uint32_t>(value.size()));
    out += value;
  } else if constexpr (is_a<T, std::vector>) {
    put(out, static_cast<std::uint32_t>(value.size()));
    for (const auto& item : value) put(out, item);
  } else if constexpr (is_a<T, std::optional>) {
    put(out, value.has_value());
    if (value) put(out, *value);
  } else if constexpr (is_a<T, std::variant>) {
    put(out, static_cast<std::uint8_t>(value.index()));
    std::visit([&out](const auto& held) { put(out, held); }, value);
  } else {
    std::apply([&out](const auto&... field) { (put(out, field), ...); }, fields_of(const_cast<T&>(value)));
  }
}

std::string_view take_bytes(std::string_view& rest, std::size_t count) {
  require(count <= rest.size());
  return std::exchange(rest, rest.substr(count)).substr(0, count);
}

template <class T>
T take(std::string_view& rest) {
  T value{};
  if constexpr (std::is_same_v<T, bool>) {
    const auto byte = take<std::uint8_t>(rest);
    require(byte <= 1);
    value = byte == 1;
  } else if constexpr (std::is_enum_v<T>) {
    const auto number = take<std::underlying_type_t<T>>(rest);
    require(number >= 0 && number <= static_cast<int>(last_of(value)));
    value = static_cast<T>(number);
  } else if constexpr (std::is_arithmetic_v<T>) {
    std::memcpy(&value, take_bytes(rest, sizeof value).data(), sizeof value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = take_bytes(rest, take<std::uint32_t>(rest));
  } else if constexpr (is_a<T, std::vector>) {
    // Nothing is reserved: a false count runs out of bytes before it runs out of memory.
    for (auto left = take<std::uint32_t>(rest); left > 0; --left)
      value.push_back(take<typename T::value_type>(rest));
  } else if constexpr (is_a<T, std::optional>) {
    if (take<bool>(rest)) value = take<typename T::value_type>(rest);
  } else if constexpr (is_a<T, std::variant>) {
    const auto chosen = take<std::uint8_t>(rest);
    require(chosen < std::variant_size_v<T>);
    boost::mp11::mp_with_index<std::variant_size_v<T>>(chosen, [&](auto index) {
      value = take<std::variant_alternative_t<decltype(index)::value, T>>(rest);
    });
  } else {
    std::apply([&rest]<class... Field>(Field&... field) { ((field = take<Field>(rest)), ...); },
               fields_of(value));
  }
  return value;
}

constexpr std::size_t descriptor_bytes = sizeof(CopyOrder::value_type);

struct Envelope {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(descriptor_bytes)] = {};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
};

}  // namespace

template <class Message>
void encode(const Message& message, std::string& frames) {
  const std::size_t start = frames.size();
  frames += frame_mark;
  put(frames, std::uint32_t{0});
  put(frames, message);
  const std::size_t length = frames.size() - start - header_bytes;
  if (length > max_frame_bytes) {
    frames.resize(start);
    throw ProtocolError("a message between the fork and the host is above 256 MiB");
  }
  const auto stored = static_cast<std::uint32_t>(length);
  std::memcpy(&frames[start + frame_mark.size()], &stored, sizeof stored);
}

void FrameReader::feed(std::string_view bytes) {
  buffer_.erase(0, consumed_);
  consumed_ = 0;
  buffer_ += bytes;
}

template <class Message>
bool FrameReader::next(Message& message) {
  std::string_view rest = std::string_view(buffer_).substr(consumed_);
  require(frame_mark.starts_with(rest.substr(0, frame_mark.size())));
  if (rest.size() < header_bytes) return false;
  rest.remove_prefix(frame_mark.size());
  const auto length = take<std::uint32_t>(rest);
  require(length <= max_frame_bytes);
  if (rest.size() < length) return false;

  rest = rest.substr(0, length);
  message = take<Message>(rest);
  require(rest.empty());
  consumed_ += header_bytes + length;
  return true;
}

template void encode(const ForkRequest&, std::string&);
template void encode(const ForkMessage&, std::string&);
template void encode(const Direction&, std::string&);
template bool FrameReader::next(ForkRequest&);
template bool FrameReader::next(ForkMessage&);
template bool FrameReader::next(Direction&);

void send_copy_order(int socket, const CopyOrder& order) {
  Envelope envelope;
  if (order) {
    envelope.byte = 1;
    const cmsghdr rights{
        .cmsg_len = CMSG_LEN(descriptor_bytes), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(envelope.control, &rights, sizeof rights);
    std::memcpy(envelope.control + CMSG_LEN(0), order->data(), descriptor_bytes);
  } else {
    envelope.header.msg_controllen = 0;
  }
  sendmsg(socket, &envelope.header, MSG_NOSIGNAL | MSG_DONTWAIT);
}

CopyOrder receive_copy_order(int socket) {
  // The plugin may have made every descriptor non-blocking.
  pollfd ready{socket, POLLIN, 0};
  TEMP_FAILURE_RETRY(poll(&ready, 1, -1));
  Envelope envelope;
  if (recvmsg(socket, &envelope.header, MSG_CMSG_CLOEXEC) != 1 ||
      (envelope.header.msg_flags & MSG_CTRUNC) != 0)
    throw ProtocolError("the order to make a copy did not arrive");
  if (envelope.byte == 0) return std::nullopt;
  CopyOrder::value_type descriptors{};
  std::memcpy(descriptors.data(), envelope.control + CMSG_LEN(0), descriptor_bytes);
  return descriptors;
}

}  // namespace benchrun::runner
