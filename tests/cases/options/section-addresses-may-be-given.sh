# --section-start and its short forms place sections, in hexadecimal, and the program still runs.
start_object
object main.c 'int data = 1, zero; __attribute__((section(".own"))) int own = 2; int main(void) { return data + zero++ + own != 3; }' -fno-pie
works_without_libc main.o -Ttext=0x1000000 -Tdata 2000000 -Tbss=0x3000000 --section-start=.own=0x4000000
same "$((0x1000000)) $((0x2000000)) $((0x3000000)) $((0x4000000))" \
  "$(for name in .text .data .bss .own; do section_address $name prog; done | xargs)"
refused 'overlaps' "$LD" start.o main.o -Ttext=0x1000000 -Tdata=0x1000000
"$LD" start.o main.o -Ttext=0x1000000 -Tdata=0x1000000 --no-check-sections
