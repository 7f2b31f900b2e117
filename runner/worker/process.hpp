#pragma once

#include <cstdint>
#include <functional>

#include "worker/manifest.hpp"
#include "worker/socket_link.hpp"

// The life of a fork's process, which is the worker's own for a plugin, and the user's for a program.
namespace benchrun::runner {

// Reads the request, and lays out memory by its seeds. Throws ProtocolError.
SocketLink& begin_work(int socket, int shared_file);

bool on_seeded_stack(std::uint64_t seed, const std::function<bool()>& work);

// Lists the manifest, or runs the trials that the host asks for. False after a failure, which has been
// reported.
bool serve_requests(Manifest& manifest, SocketLink& link);

// Returns only after a success: exit handlers may wait for what a failure has left undone.
void end_work(SocketLink& link, bool succeeded);

}  // namespace benchrun::runner
