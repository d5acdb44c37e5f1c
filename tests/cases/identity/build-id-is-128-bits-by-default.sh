# A bare --build-id gives 16 bytes.
empty_main
works main.o -Wl,--build-id
has '^[0-9a-f]{32}$' build_id prog
