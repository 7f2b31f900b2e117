#pragma once

#include <string>
#include <string_view>

#include "exec/starter_link.hpp"

namespace benchrun::runner {

inline std::string_view output_of(const starter::Reply& reply) { return {reply.tail, reply.tail_bytes}; }

// A shell's statuses for a program that it cannot find or start.
bool shell_lacks_program(const starter::Reply& reply);

// Why a run counts as failed; empty if it does not. `any_status` accepts all exit statuses.
std::string fault_of(const starter::Reply& reply, const Launch& launch, bool any_status);

// The last few lines as one, for a table; empty for no output.
std::string end_of_output(std::string_view output);

}  // namespace benchrun::runner
