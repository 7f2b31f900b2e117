#pragma once

#include <optional>

#include "protocol/messages.hpp"

namespace benchrun::runner {

// What one worker has reported so far.
class ForkRecord {
 public:
  explicit ForkRecord(const ForkRequest& request);

  // Throws ProtocolError for a report that does not fit the request.
  void add(ForkMessage report);

  bool complete() const {
    return catalog || measurement.summary || measurement.skip_reason || measurement.failure;
  }

  ForkMeasurement measurement;
  std::optional<Catalog> catalog;
  std::optional<CopyReport> copy_report;  // the latest

 private:
  std::size_t threads_ = 0;
  std::size_t members_ = 0;
};

}  // namespace benchrun::runner
