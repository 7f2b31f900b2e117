#include <new>

#include "analysis/checks.hpp"
#include "by_hand/repetition.hpp"
#include "commands/commands.hpp"
#include "options/option_table.hpp"

int main(int argc, char** argv) {
  using namespace benchrun::runner;
  bool has_long_errors = false;  // those of a build have several lines
  try {
    prepare_host_process();
    if (argc < 2) {
      std::fputs((overview_text(false) + "\n").c_str(), stderr);
      throw InputError("no command and no plugin given");
    }
    if (argv[1] == gbench_repetition_option) return measure_gbench_repetition({argv + 2, argv + argc});
    const auto request = parse_request({argv + 1, argv + argc}, is_further_input);
    has_long_errors =
        std::holds_alternative<BuildRequest>(request) || std::holds_alternative<GateRequest>(request) ||
        std::holds_alternative<BisectRequest>(request) || std::holds_alternative<HistoryRequest>(request);
    return std::visit([](const auto& each) { return execute(each); }, request);
  } catch (const InputError& error) {
    const char* start = "benchrun: ";
    for (const std::string& line :
         has_long_errors ? split(error.what(), '\n') : std::vector<std::string>{error.what()})
      std::fprintf(stderr, "%s%s\n", std::exchange(start, ""), printable(line).c_str());
  } catch (const Interrupted& interruption) {
    return exit_status::signalled + interruption.signal;
  } catch (const std::bad_alloc&) {
    std::fputs("benchrun: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "benchrun: %s\n", printable(error.what()).c_str());
  }
  return exit_status::bad_input;
}
