# A read-only section without contents holds zeros, though the kernel cannot clear the page on which it starts.
# only: x86_64
start_object
object zeros.s '.section .nothing, "a", %nobits; .globl zeros; zeros: .zero 100000'
object main.c 'extern const volatile char zeros[100000];
int main(void) { for (int i = 0; i < 100000; i++) if (zeros[i]) return 1; return 0; }' -fno-pie -fno-asynchronous-unwind-tables
$LD start.o main.o zeros.o -o prog
read -r offset bytes < <(readelf -l prog | awk '$1 == "LOAD" && $5 != $6 { print $2, $5 }')
same 0 "$(od -An -v -tx1 -j $((offset + bytes)) -N $((-(offset + bytes) & 4095)) prog | tr -d " 0\n" | wc -c)"
run ./prog
