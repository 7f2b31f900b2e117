// A manifest with the fault that the plugin's first argument names.
#include <benchrun/abi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void run(benchrun_context* context, void* data) {
  (void)data;
  for (uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
  }
}

static double get(const benchrun_counter* self, const void* instance) { return self == instance; }

static void set(const benchrun_counter* self, void* instance, double value) {
  (void)self, (void)instance, (void)value;
}

// Never freed, and within a leak checker's reach.
static void* allocate(size_t bytes) {
  static char space[64 << 20] __attribute__((aligned(16)));
  static size_t used;
  char* block = space + used;
  used += (bytes + 15) / 16 * 16;
  if (used > sizeof space) abort();
  return block;
}

static void* repeated(const void* item, size_t count) {
  const void** list = allocate((count + 1) * sizeof *list);
  for (size_t i = 0; i < count; ++i) list[i] = item;
  return (void*)list;
}

// Copies with names of their own. Every struct that has a name keeps it just after its size.
static void* numbered(const void* item, size_t count) {
  enum { name_bytes = 16 };
  const size_t size = *(const size_t*)item;
  void** list = repeated(NULL, count);
  for (size_t i = 0; i < count; ++i) {
    char* name = allocate(name_bytes);
    snprintf(name, name_bytes, "n%u", (unsigned)i);
    list[i] = memcpy(allocate(size), item, size);
    memcpy((char*)list[i] + sizeof(size_t), (const void*)&name, sizeof name);
  }
  return (void*)list;
}

static benchrun_counter counter = {.size = sizeof counter, .name = "twin", .get = get, .set = set};
static benchrun_state state = {.size = sizeof state, .name = "S"};
static benchrun_param param = {.size = sizeof param, .name = "p", .values = BENCHRUN_LIST(char, "1", "1")};
static benchrun_setting setting = {.size = sizeof setting, .name = "forks", .value = "1"};
static benchrun_benchmark member = {.size = sizeof member, .name = "member", .run = run};
static benchrun_benchmark one = {.size = sizeof one, .name = "C.one", .run = run};
static benchrun_benchmark healthy = {.size = sizeof healthy, .name = "C.healthy", .run = run};
static benchrun_plugin plugin = {.size = sizeof plugin,
                                 .abi_version = BENCHRUN_ABI_VERSION,
                                 .benchmarks = BENCHRUN_LIST(benchrun_benchmark, &one, &healthy)};

static void make_group(void* members) {
  one.run = NULL;
  one.members = members;
}

const benchrun_plugin* benchrun_manifest(const benchrun_host* host) {
  static const char* const two_values[] = {"1", "2", NULL};
  static char long_text[4096];
  memset(long_text, 'x', sizeof long_text - 1);
  one.params = repeated(&param, 1);
  one.settings = repeated(&setting, 1);
  one.states = repeated(&state, 1);
  state.counters = repeated(&counter, 1);

#define FAULT(name) if (strcmp(host->args[0], name) == 0)
  FAULT("no-list") plugin.benchmarks = NULL;
  FAULT("no-param-name") param.name = NULL;
  FAULT("no-values") param.values = NULL;
  FAULT("no-setting-name") setting.name = NULL;
  FAULT("no-setting-value") setting.value = NULL;
  FAULT("no-state-name") state.name = NULL;
  FAULT("no-counter-name") counter.name = NULL;
  FAULT("no-getter") counter.get = NULL;
  FAULT("no-member-name") member.name = NULL, make_group(repeated(&member, 1));
  FAULT("no-member-run") member.run = NULL, make_group(repeated(&member, 1));
  FAULT("no-baseline-run") member.run = NULL, plugin.baseline = &member;
  FAULT("wild-name") param.name = (const char*)8;

  FAULT("huge-size") one.size = SIZE_MAX;
  FAULT("huge-state") state.instance_size = SIZE_MAX;
  FAULT("huge-alignment") state.instance_alignment = SIZE_MAX;
  FAULT("huge-member") member.member_threads = UINT32_MAX, make_group(repeated(&member, 1));
  FAULT("huge-forks") setting.value = "99999999999999999999";
  FAULT("many-benchmarks") plugin.benchmarks = repeated(&healthy, 1000001);
  FAULT("many-members") make_group(numbered(&member, 5000));
  FAULT("many-states") one.states = numbered(&state, 5000);
  FAULT("many-counters") state.counters = numbered(&counter, 5000);
  FAULT("many-params") one.params = numbered(&param, 5000);
  FAULT("many-settings") one.settings = repeated(&setting, 5000);
  FAULT("many-values") param.values = repeated("1", 1000001);
  FAULT("many-runs") param.values = two_values, one.params = numbered(&param, 100);
  FAULT("terabytes") param.values = repeated(long_text, 1000000), one.params = numbered(&param, 1000);
  FAULT("dense") member.states = repeated(&state, 4096), make_group(numbered(&member, 4096));

  FAULT("twin-params") one.params = repeated(&param, 2);
  FAULT("twin-members") make_group(repeated(&member, 2));
  FAULT("twin-counters") one.states = numbered(&state, 2);
  FAULT("twin-labels") member.name = "twin", member.states = one.states, make_group(repeated(&member, 1));

  // These show only in a fork that measures.
  FAULT("vanishes") if (host->wanted != NULL) one.name = "C.other";
  FAULT("unaffordable") state.instance_size = (size_t)1 << 46;
  return &plugin;
}
