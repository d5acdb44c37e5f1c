# A link that cannot get memory fails in the usual way, and leaves the old output.
start_object
empty_main
echo old >prog
truncate -s 1G hollow.o
within_memory() (ulimit -v 200000 && "$@")
refused 'error: .*memory' within_memory "$LD" start.o main.o hollow.o -o prog
same old "$(cat prog)"
