// Only compiled: the less known parts of the API, and names that a user's file may take.
#include <benchmark/registration.h>
#include <benchmark/reporter.h>
#include <benchmark/state.h>
#include <benchmark/utils.h>

namespace detail {
constexpr int y1 = 1;
}
namespace sync {}
struct regex_t {};
int pause = 0;

using namespace benchmark;

static_assert(detail::y1 == 1, "there is no other detail");
static_assert(std::is_empty<std::iterator_traits<State::StateIterator>::value_type>::value, "");

BENCHMARK_DONT_OPTIMIZE static void Unoptimized(State& state) {
  for (auto _ : state) DoNotOptimize(kDefaultMinTimeStr);
  if (GetBenchmarkVerbosity() < 0 || GetBenchmarkVersion().empty()) BENCHMARK_UNREACHABLE();
}
BENCHMARK_PRIVATE_DECLARE(Unoptimized) = RegisterBenchmark("Unoptimized", Unoptimized);

class Own : public Fixture {
 public:
  Own() = default;
  BENCHMARK_DISALLOW_COPY_AND_ASSIGN(Own);
};
BENCHMARK_PRIVATE_DECLARE_F(Own, Case)
void BENCHMARK_PRIVATE_CONCAT_NAME(Own, Case)::BenchmarkCase(State& state) { Unoptimized(state); }
BENCHMARK_PRIVATE_REGISTER_F(BENCHMARK_PRIVATE_CONCAT_NAME(Own, Case));

static void WithArguments(State&, char*, void (*)(), const int (&)[2], const std::string&) {}

static void WithNumber(State& state, int64_t) {
  for (auto left = state.max_iterations; left > 0; --left) ClobberMemory();
  auto count = state.max_iterations;
  count = 1;
  count += state.max_iterations;
  state.counters["calls"] = state.max_iterations;
}
BENCHMARK_CAPTURE(WithNumber, from_the_state, st.range(0))->Arg(1);

static void UseExactSignatures(bool shows) {
  std::map<std::string, std::string>*& context = internal::GetGlobalContext();
  std::size_t (*run_all)() = RunSpecifiedBenchmarks;
  std::size_t (*run_some)(std::string) = RunSpecifiedBenchmarks;
  auto reporter = shows ? CreateDefaultDisplayReporter() : nullptr;
  reporter = internal::make_unique<JSONReporter>();
  if (context != nullptr) DoNotOptimize(run_all() + run_some("Own"));
}

int main(int argc, char** argv) {
  char buffer[4] = "abc";
  const int pair[2] = {};
  RegisterBenchmark("WithArguments", WithArguments, buffer, PrintDefaultHelp, pair, "literal");
  internal::RegisterBenchmarkInternal(
      internal::make_unique<internal::FunctionBenchmark>("Made", Unoptimized));
  Initialize(&argc, argv, PrintDefaultHelp);
  UseExactSignatures(argc > 1);
  const std::unique_ptr<BenchmarkReporter> owned(CreateDefaultDisplayReporter());
  RunSpecifiedBenchmarks(owned.get(), "Own");
  RunSpecifiedBenchmarks(CreateDefaultDisplayReporter());
  return CPUInfo::Get().caches.empty() || SystemInfo::Get().name.empty() ? 1 : 0;
}
