#include "worker/thread_assignment.hpp"

#include <numeric>

namespace benchrun::runner {

std::vector<benchrun_thread_info> assign_threads(int threads, const std::vector<int>& distribution) {
  benchrun_thread_info assignment{.size = sizeof assignment};
  assignment.count = threads;
  assignment.count_in_group = std::accumulate(distribution.begin(), distribution.end(), 0);
  assignment.group_count = assignment.count / assignment.count_in_group;
  assignment.member_count = distribution.size();

  std::vector<benchrun_thread_info> assignments;
  for (assignment.group_index = 0; assignment.group_index < assignment.group_count;
       ++assignment.group_index) {
    assignment.index_in_group = 0;
    for (assignment.member_index = 0; assignment.member_index < assignment.member_count;
         ++assignment.member_index) {
      assignment.count_in_member = distribution[assignment.member_index];
      for (assignment.index_in_member = 0; assignment.index_in_member < assignment.count_in_member;
           ++assignment.index_in_member) {
        assignments.push_back(assignment);
        ++assignment.index;
        ++assignment.index_in_group;
      }
    }
  }
  return assignments;
}

}  // namespace benchrun::runner
