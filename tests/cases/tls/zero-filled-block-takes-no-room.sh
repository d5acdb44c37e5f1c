# A program may have only .tbss, which costs neither file nor address space.
echo '__thread char big[1 << 20]; int main(void) { big[sizeof big - 1]++; return big[0]; }' >main.c
works main.c
has 'TLS .* 0x0+ 0x0*100000 ' readelf -l prog
holds "$(stat -c %s prog) < 500000 && $(section_address .data prog) < 1 << 20"
