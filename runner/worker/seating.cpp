#include "worker/seating.hpp"

#include <numeric>

namespace benchrun::runner {

std::vector<benchrun_thread_info> seat_threads(int threads, const std::vector<int>& distribution) {
  benchrun_thread_info seat{.size = sizeof seat};
  seat.count = threads;
  seat.count_in_group = std::accumulate(distribution.begin(), distribution.end(), 0);
  seat.group_count = seat.count / seat.count_in_group;
  seat.member_count = distribution.size();

  std::vector<benchrun_thread_info> seats;
  for (seat.group_index = 0; seat.group_index < seat.group_count; ++seat.group_index) {
    seat.index_in_group = 0;
    for (seat.member_index = 0; seat.member_index < seat.member_count; ++seat.member_index) {
      seat.count_in_member = distribution[seat.member_index];
      for (seat.index_in_member = 0; seat.index_in_member < seat.count_in_member; ++seat.index_in_member) {
        seats.push_back(seat);
        ++seat.index;
        ++seat.index_in_group;
      }
    }
  }
  return seats;
}

}  // namespace benchrun::runner
