# Each -z keyword sets its flag for the loader.
object one.c 'int one;' -fPIC
for pair in now:NOW nodelete:NODELETE nodlopen:NOOPEN origin:ORIGIN initfirst:INITFIRST interpose:INTERPOSE \
  nodefaultlib:NODEFLIB global:GLOBAL; do
  silent "$LD" -shared one.o -z "${pair%:*}" -o lib.so
  has "FLAGS_1.* ${pair#*:}" readelf -d lib.so
done
