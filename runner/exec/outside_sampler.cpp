#include "exec/outside_sampler.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "binary/elf_file.hpp"
#include "os/descriptor.hpp"

namespace benchrun::runner {
namespace {

constexpr std::size_t stack_words = 48;
constexpr std::size_t ring_pages = 64;

// The records, as the attributes below shape them. Each of the others ends in its process and its time.
struct SampleRecord {
  std::uint64_t address;
  std::uint32_t process, thread;
  std::uint64_t time, stack_bytes;
  std::array<std::uint64_t, stack_words> stack;
  std::uint64_t valid_bytes;
};

struct MapRecord {
  std::uint32_t process, thread;
  std::uint64_t start, size, offset;
};

template <class Record>
Record record_in(std::string_view bytes) {
  Record record{};
  std::memcpy(&record, bytes.data(), std::min(sizeof record, bytes.size()));
  return record;
}

// An event that children inherit can only be mapped for one CPU.
class Ring {
 public:
  Ring(pid_t parent, int cpu, int frequency) {
    perf_event_attr event{
        .type = PERF_TYPE_SOFTWARE, .size = sizeof event, .config = PERF_COUNT_SW_TASK_CLOCK};
    event.sample_period = 1'000'000'000 / frequency;
    event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_STACK_USER;
    event.sample_stack_user = sizeof SampleRecord::stack;
    event.disabled = event.enable_on_exec = event.inherit = event.exclude_kernel = event.exclude_hv = 1;
    event.mmap = event.task = event.sample_id_all = 1;
    event_ = Descriptor(
        static_cast<int>(syscall(SYS_perf_event_open, &event, parent, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
    const std::size_t bytes = (1 + ring_pages) * getpagesize();
    void* memory = event_.get() < 0
                       ? MAP_FAILED
                       : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, event_.get(), 0);
    if (memory == MAP_FAILED)
      throw InputError(fmt::format("perf events are not available: {}", std::strerror(errno)));
    page_.reset(static_cast<perf_event_mmap_page*>(memory), [bytes](void* start) { munmap(start, bytes); });
  }

  void drain() {
    const std::string_view data(reinterpret_cast<const char*>(page_.get()) + page_->data_offset,
                                page_->data_size);
    const std::uint64_t head = __atomic_load_n(&page_->data_head, __ATOMIC_ACQUIRE);
    const std::string_view first = data.substr(page_->data_tail % data.size(), head - page_->data_tail);
    records.append(first).append(data.substr(0, head - page_->data_tail - first.size()));
    __atomic_store_n(&page_->data_tail, head, __ATOMIC_RELEASE);
  }

  std::string records;

 private:
  Descriptor event_;
  std::shared_ptr<perf_event_mmap_page> page_;
};

// Follows where each process has its code.
class SampleReader {
 public:
  void add(std::uint32_t type, std::string_view bytes) {
    if (type == PERF_RECORD_FORK) {
      const auto [child, parent] = record_in<std::array<std::uint32_t, 2>>(bytes);
      if (child != parent) maps_[child] = maps_[parent];
    } else if (type == PERF_RECORD_MMAP) {
      const auto map = record_in<MapRecord>(bytes);
      const std::string_view name = bytes.substr(sizeof map);
      maps_[map.process].push_back(mapping_of(map, std::string(name.substr(0, name.find('\0')))));
    } else if (type == PERF_RECORD_SAMPLE) {
      add_sample(record_in<SampleRecord>(bytes));
    }
  }

  Samples samples;

 private:
  struct Mapping {
    std::uint64_t start, end, bias;
    std::string file;
  };

  static Mapping mapping_of(const MapRecord& map, const std::string& file) try {
    const binary::ElfFile elf(file, binary::ElfFile::Access::mapped);
    const binary::Section* text = elf.find_section(".text");
    const std::uint64_t shift = text != nullptr ? text->sh_addr - text->sh_offset : 0;
    return {map.start, map.start + map.size, map.start - map.offset - shift, file};
  } catch (const binary::UnusableFile&) {
    return {map.start, map.start + map.size, map.start, "[" + file + "]"};
  }

  void add_sample(const SampleRecord& sample) {
    const std::vector<Mapping>& maps = maps_[sample.process];
    const auto frame_at = [&maps](std::uint64_t address) {
      const auto map = std::find_if(maps.rbegin(), maps.rend(), [address](const Mapping& one) {
        return address >= one.start && address < one.end;
      });
      return map == maps.rend() ? Frame{"[unknown]"} : Frame{map->file, address - map->bias};
    };
    const auto is_own = [](const Frame& frame) {
      return frame.file.starts_with('/') && !belongs_to_system(frame.file);
    };
    std::vector<Frame> stack{frame_at(sample.address)};
    for (std::size_t i = 0;
         i < std::min<std::size_t>(stack_words, sample.valid_bytes / 8) && !is_own(stack.front()); ++i) {
      if (Frame caller = frame_at(sample.stack[i] - 1); is_own(caller))
        stack.insert(stack.begin(), std::move(caller));
    }
    ++samples.stacks[stack];
    samples.weight = ++samples.count;
  }

  std::map<std::uint32_t, std::vector<Mapping>> maps_;
};

}  // namespace

Samples sample_from_outside(pid_t parent, const std::vector<int>& cpus, int frequency,
                            const std::function<void()>& work) {
  std::deque<Ring> rings;
  for (const int cpu : cpus) rings.emplace_back(parent, cpu, frequency);
  {
    const std::jthread reader([&rings](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(10)))
        std::ranges::for_each(rings, &Ring::drain);
    });
    work();
  }
  std::multimap<std::uint64_t, std::pair<std::uint32_t, std::string_view>> by_time;
  for (Ring& ring : rings) {
    ring.drain();
    for (std::string_view rest = ring.records; !rest.empty();) {
      const auto header = record_in<perf_event_header>(rest);
      const std::string_view bytes = rest.substr(sizeof header, header.size - sizeof header);
      const std::size_t time_at =
          header.type == PERF_RECORD_SAMPLE ? offsetof(SampleRecord, time) : bytes.size() - 8;
      by_time.emplace(record_in<std::uint64_t>(bytes.substr(time_at)), std::pair(header.type, bytes));
      rest.remove_prefix(header.size);
    }
  }
  SampleReader reader;
  for (const auto& [time, record] : by_time) reader.add(record.first, record.second);
  return std::move(reader.samples);
}

}  // namespace benchrun::runner
