# RELRO that is padded for large pages is still mapped to its end after strip, so it can be protected on small ones.
empty_main -fPIE
for kind in "${EXECUTABLE_KINDS[@]}"; do
  works $kind main.o -Wl,-z,max-page-size=65536,-z,common-page-size=65536
  strip prog
  run ./prog
done
