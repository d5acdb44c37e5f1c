# 16-, 32- and 64-bit fields, absolute and relative to their own place, leave their neighbours alone.
object fields.s '.section .rodata; .balign 8; .globl fields
fields: .quad target - .; .long target - .; .long magic + 1; .short magic - 4; .short 0x5555'
object magic.s '.globl magic; .set magic, 0x1234'
object main.c 'extern const struct { long far; int near, word; short half, guard; } fields; int target;
int main(void) { assert(AT(fields.far) + fields.far == AT(target) && AT(fields.near) + fields.near == AT(target));
  assert(fields.word == 0x1235 && fields.half == 0x1230 && fields.guard == 0x5555); }'
works -no-pie main.o fields.o magic.o
