// What several test plugins do to their own process.
#pragma once

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

[[noreturn]] inline void hang() {
  for (;;) pause();
}

// Leaves a child, and a grandchild that has left the process group, and prints their ids.
inline void start_descendants() {
  int started[2];
  if (pipe(started) != 0) std::abort();
  if (fork() == 0) {
    std::fprintf(stderr, "@pid %d\n", getpid());
    if (fork() == 0) {
      setsid();
      std::fprintf(stderr, "@pid %d\n", getpid());
    }
    close(started[1]);
    hang();
  }
  close(started[1]);
  char byte = 0;
  if (read(started[0], &byte, 1) != 0) std::abort();
  std::fprintf(stderr, "@pid %d\n", getpid());
  std::fclose(std::fopen((std::getenv("TMPDIR") + std::string("/litter")).c_str(), "w"));
}

template <class Action>
void with_each_socket(Action action) {
  for (int descriptor = 3; descriptor < 256; ++descriptor) {
    // Only the fork's own link, whose other end the host made.
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == getppid())
      action(descriptor);
  }
}

// True in the first fork that asks.
inline bool claim(const char* file) { return open(file, O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0; }
