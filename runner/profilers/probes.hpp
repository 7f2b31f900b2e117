#pragma once

#include "profilers/probe.hpp"

// Their options have been checked and completed by the host.
namespace benchrun::runner {

std::unique_ptr<Probe> make_alloc_probe(const ProfilerChoice& choice);
std::unique_ptr<Probe> make_icount_probe();
std::unique_ptr<Probe> make_pauses_probe(const ProfilerChoice& choice);
std::unique_ptr<Probe> make_perfnorm_probe(const ProfilerChoice& choice);
std::unique_ptr<Probe> make_rusage_probe();
std::unique_ptr<Probe> make_sampling_probe(const ProfilerChoice& choice);

const std::string& option_of(const ProfilerChoice& choice, std::string_view name);

}  // namespace benchrun::runner
