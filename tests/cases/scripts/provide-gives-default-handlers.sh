# Firmware aliases unset handlers to a default, which collection must then keep.
start_object
object main.c 'int timer(void), uart(void); int fallback(void) { return 1; } int main(void) { return timer() * 10 + uart(); }' -ffunction-sections
object uart.c 'int uart(void) { return 2; }'
echo 'PROVIDE(timer = fallback); PROVIDE(uart = fallback); stack = DEFINED(stack) ? stack : 0x400;' >handlers.ld
exits 12 works_without_libc main.o uart.o handlers.ld --gc-sections
same 1024 "$(address stack prog)"
exits 12 works_without_libc --defsym=stack=64 main.o uart.o handlers.ld
same 64 "$(address stack prog)"
