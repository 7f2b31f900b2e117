/* The ELF notes by which the runner knows a program without running it. C11, and valid C++11. */
#ifndef BENCHRUN_MARKS_H
#define BENCHRUN_MARKS_H

#include <benchrun/abi.h>

/* Each note holds the ABI version, in 32 bits. */
#define BENCHRUN_NOTE_OWNER "benchrun"
#define BENCHRUN_NOTE_PROGRAM 1 /* its main() hands over a manifest */
#define BENCHRUN_NOTE_HEADERS 2 /* it includes program.h; for better advice when the first is missing */

/* clang-format off */
#define BENCHRUN_DETAIL_QUOTED(text) #text
#define BENCHRUN_DETAIL_NOTE(type, version)                      \
  __asm__(".pushsection .note.benchrun,\"a\",%note\n.balign 4\n" \
          ".long 9, 4, " BENCHRUN_DETAIL_QUOTED(type) "\n"       \
          ".asciz \"" BENCHRUN_NOTE_OWNER "\"\n.balign 4\n"      \
          ".long " BENCHRUN_DETAIL_QUOTED(version) "\n.popsection")
/* clang-format on */

/* A statement or a declaration. Code that calls benchrun_program_host() has the mark already. */
#define BENCHRUN_MARK_PROGRAM() BENCHRUN_DETAIL_NOTE(BENCHRUN_NOTE_PROGRAM, BENCHRUN_ABI_VERSION)

#endif
