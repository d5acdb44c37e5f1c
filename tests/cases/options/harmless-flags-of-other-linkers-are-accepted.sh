# Distributions and build systems pass these as a matter of course.
empty_main
silent works main.o -Wl,-O1,--sort-common,--as-needed,-z,relro,-z,now,-z,combreloc,--no-copy-dt-needed-entries,--no-keep-memory \
  -Wl,--enable-new-dtags,--warn-once,--no-warn-mismatch,--relax,-z,text,--nostdlib,-g,--no-warn-execstack,--no-warn-rwx-segments
