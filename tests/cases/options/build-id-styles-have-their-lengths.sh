# Digests are repeatable, a UUID is not, and a hexadecimal ID is taken as given.
start_object
empty_main
id() { works_without_libc main.o --build-id="$1"; build_id prog; }
has '^[0-9a-f]{32}$' id md5
has '^[0-9a-f]{40}$' id sha1
has '^[0-9a-f]{32}$' id uuid
same "$(id sha1)" "$(id sha1)"
test "$(id uuid)" != "$(id uuid)"
same 0123abcd "$(id 0x0123abcd)"
same '' "$(id none)"
has '^[0-9a-f]{16,}$' id fast
has '^[0-9a-f]{40}$' id tree
refused 'build-id' "$LD" start.o main.o --build-id=nonsense
