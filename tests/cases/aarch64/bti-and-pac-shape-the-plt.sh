# BTI is claimed only if every input claims it, and then the PLT has landing pads.
object safe.c 'void ext(void); void safe(void) { ext(); }' -fPIC -mbranch-protection=standard
object plain.c 'void plain(void) {}' -fPIC
"$LD" -shared safe.o -o lib.so
has 'feature: BTI, PAC' readelf -nd lib.so
said AARCH64_BTI_PLT
has 'bti\s+c' objdump -d -j .plt lib.so
"$LD" -shared safe.o plain.o -o lib.so
lacks BTI readelf -nd lib.so
has 'warning.*plain\.o|plain\.o.*warning' "$LD" -shared safe.o plain.o -z force-bti -o lib.so
has BTI readelf -n lib.so
refused 'plain\.o.*BTI' "$LD" -shared safe.o plain.o -z bti-report=error
"$LD" -shared safe.o -z pac-plt -o lib.so
has autia1716 objdump -d -j .plt lib.so
