#pragma once

#include "model/catalog.hpp"
#include "model/comparison.hpp"

namespace benchrun::runner {

using Catalogs = std::vector<std::shared_ptr<const Catalog>>;

struct Listed {
  std::shared_ptr<const Catalog> catalog;
  const BenchmarkInfo* benchmark;
};

// The benchmarks that can be measured, by name. A name that several files declare gets its file in front:
// "bench:Sort.small", or "x/bench:Sort.small" where the files are named alike.
std::vector<Listed> all_benchmarks(const Catalogs& catalogs);

// Those that any pattern selects (all, without patterns) and no exclusion does.
std::vector<Listed> select_benchmarks(const std::vector<Listed>& all,
                                      const std::vector<std::string>& patterns,
                                      const std::vector<std::string>& exclusion_lists);

// The same choice among bare names.
std::vector<bool> select_names(const std::vector<std::string_view>& names,
                               const std::vector<std::string>& patterns,
                               const std::vector<std::string>& exclusion_lists);

// The patterns that select none of the names.
std::vector<std::string> unmatched_patterns(const std::vector<std::string_view>& names,
                                            std::vector<std::string> patterns);

// Splits comma-separated lists of patterns. A full name stays whole, and so does a comma within brackets.
std::vector<std::string> split_pattern_lists(const std::vector<std::string>& lists,
                                             const std::vector<std::string_view>& names);

std::vector<std::string_view> names_of(const std::vector<Listed>& benchmarks);

// Throws the InputError for an empty selection.
[[noreturn]] void refuse_empty_selection(const std::vector<std::string>& patterns, bool any_declared);

// Where one side of a comparison qualifies a name, the same benchmark of the same file on the other side
// takes that name too. Stored commands that are the same once their values are put in get one name as well.
void qualify_alike(std::vector<Listed>& base, std::vector<Listed>& candidate);
void qualify_alike(RunDocument& base, RunDocument& candidate);

}  // namespace benchrun::runner
