/* Sequences that linkers mend for the Cortex-A53. Each function returns 7. */
#define FUNCTION(name) .globl name; .type name, %function; name:
#define READS(name, variable)                                                                   \
        .p2align 12; .rept 1022; nop; .endr;                                                    \
        FUNCTION(name); adrp x0, variable; ldr x1, [sp]; ldr w0, [x0, :lo12:variable]; ret;     \
        .size name, . - name

        .text
READS(reads_near, near)
READS(reads_far, far)

FUNCTION(multiplies)
        mov x0, 1
        mov x2, 6
        ldr x1, [sp]
        madd x0, x0, x2, x0
        ret
        .size multiplies, . - multiplies

/* Wherever it starts in a cache line, one of these is at the line's end. */
FUNCTION(reads_often)
        .rept 64
        adrp x0, far
        ldr x1, [sp]
        ldr w0, [x0, :lo12:far]
        .endr
        ret
        .size reads_often, . - reads_often

        .data
near:   .long 7
        .skip 2 << 20
far:    .long 7

        .section .note.GNU-stack, "", %progbits
