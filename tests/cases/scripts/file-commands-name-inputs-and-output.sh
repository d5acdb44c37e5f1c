# SEARCH_DIR, INPUT, OUTPUT and the format commands stand in for options.
start_object
member main.c 'int main(void) { return 0; }'
mkdir lib
mv libmain.a lib
format=elf64-x86-64 architecture=i386:x86-64
[[ $ARCH == x86_64 ]] || format=elf64-littleaarch64 architecture=aarch64
echo "OUTPUT_FORMAT(\"$format\", \"$format\", \"$format\") OUTPUT_ARCH($architecture) SEARCH_DIR(\"lib\") INPUT(start.o -lmain)
OUTPUT(named) SECTIONS { . = 0x1000000; .text : { *(.text) } }" >s.ld
"$LD" -T s.ld
run ./named
"$LD" --script=s.ld -o prog
run ./prog
