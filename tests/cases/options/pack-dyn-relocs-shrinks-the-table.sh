# lld's spelling of RELR, in a static PIE, which has no version check to pass.
object main.c 'int target, *many[500] = {[0 ... 499] = &target}; int main(void) { return many[499] != &target; }'
works -static-pie main.o -Wl,--pack-dyn-relocs=relr
holds "$(section_size .relr.dyn prog) < 2000 && $(readelf -r prog | grep -c R_) < 100"
works main.o -Wl,-z,pack-relative-relocs,-z,nopack-relative-relocs,-z,nocombreloc
lacks RELR readelf -d prog
