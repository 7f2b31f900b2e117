// Times for different sizes cannot be compared; rates can. Say how many bytes or items one operation
// handles. The larger sum takes 16 times as long, at much the same rate.
//
//     benchrun 24_bytes_and_items.so
//     => sum[size=16000] ~ 16 * sum[size=1000]
//     => sum[size=16000]:bytes ~ sum[size=1000]:bytes
//     => sum[size=1000]:bytes = 4 * sum[size=1000]:items

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

struct Column {
  std::vector<std::uint32_t> values;
  void setup(const benchrun::Params& params) { values = random_numbers(params.get<std::size_t>("size")); }
};

}  // namespace

BENCHRUN_SUITE(BytesAndItems, suite) {
  suite.add("sum", [](Column& column) { return sum(column.values); })
      .param("size", {1000, 16'000})
      .items([](Column& column) { return column.values.size(); })
      .bytes([](Column& column) { return column.values.size() * sizeof(std::uint32_t); });
}
