# .text.x, .rodata.x, .data.x and the like join the plain section; other names stay as they are.
object main.c 'int d = 1, b; const int r = 2; int *const p = &d; __thread int td = 1, tb;
__attribute__((section(".textual"))) int own = 1; __attribute__((cold)) void rare(void) {} int main(void) {}' \
  -O2 -fPIC -ffunction-sections -fdata-sections
works main.o
same '.data .bss .rodata .data.rel.ro .textual .text .text' \
  "$(for name in d b r p own rare main; do section_of $name prog; done | xargs)"
lacks '\.(tdata|tbss)\.|GNU-stack' readelf -S prog
