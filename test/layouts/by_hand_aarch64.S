/* As by_hand.S, for AArch64. */
#define FUNCTION(name) .globl name; .type name, %function; name: hint 34 /* bti c */

        .text
        .p2align 4
FUNCTION(falls_through)
        add w0, w0, 10
        .size falls_through, . - falls_through
        .type fallen_into, %function
fallen_into:
        add w0, w0, 100
        ret
        .size fallen_into, . - fallen_into

        .p2align 4
FUNCTION(jumps_short)
        add w0, w0, 20
        tbz w0, 31, fallen_into
        brk 1
        .size jumps_short, . - jumps_short

/* Its table counts from its own start, as those of older versions of Clang do. */
        .p2align 4
        .globl without_size
without_size:
        hint 34
        adrp x1, .Lcases
        add x1, x1, :lo12:.Lcases
        ldrsw x2, [x1, w0, uxtw 2]
        add x1, x1, x2
        br x1
.Lzero: brk 1
.Lone:  hint 36 /* bti j */
        add w0, w0, 30
        b exported

/* The data look like ADRP and BL. */
        .p2align 4
FUNCTION(reads_table)
        ldr x1, .Ltable
        lsr x1, x1, 32
        and w1, w1, 0xFFFF
        add w0, w1, 0
        b exported
.Ltable:
        .long 0x90000000, 0x94000000 + 5000
        .size reads_table, . - reads_table

        .section .rodata
        .p2align 2
.Lcases:
        .long .Lzero - .Lcases, .Lone - .Lcases

        .section .note.GNU-stack, "", %progbits
