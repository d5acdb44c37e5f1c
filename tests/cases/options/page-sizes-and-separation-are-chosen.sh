# -z max-page-size aligns segments, and -z separate-code keeps other bytes out of executable pages.
empty_main
works main.o -Wl,-z,max-page-size=0x200000,-z,common-page-size=4096,-z,noseparate-code
same 0x200000 "$(readelf -l prog | awk '$1 == "LOAD" { print $NF }' | sort -u)"
holds "$(stat -c %s prog) < 0x100000"
works main.o -Wl,-z,max-page-size=0x10000,-z,separate-code
holds "$(readelf -l prog | awk '$1 == "LOAD" && / E / { print $2 }') % 0x10000 == 0"
works main.o -Wl,-z,max-page-size=0x10000,-z,separate-loadable-segments
for offset in $(readelf -l prog | awk '$1 == "LOAD" { print $2 }'); do holds "$offset % 0x10000 == 0"; done
refused 'page.size' $CC main.o -Wl,-z,max-page-size=5000
