#pragma once

namespace benchrun::runner {

// Instructions for one operation.
inline constexpr const char* icount_label = "icount.norm";
inline constexpr const char* icount_unit = "#/op";

}  // namespace benchrun::runner
