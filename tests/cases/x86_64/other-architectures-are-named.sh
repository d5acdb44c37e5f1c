# A 32-bit or foreign object is an error that names it, and -l passes over a foreign library.
start_object
member main.c 'int main(void) { return 0; }'
for triple in i386 aarch64 riscv64; do
  echo 'int other;' | clang-19 --target=$triple-linux-gnu -xc -c - -o $triple.o
  refused "$triple\.o" "$LD" start.o main.o $triple.o
done
refused 'start\.o' "$LD" -m aarch64linux start.o main.o
refused 'unknown emulation|unrecognised emulation' "$LD" -m elf_pdp11 start.o main.o
