# Without `local: *`, what no pattern matches is exported with no version. Several scripts add up.
echo 'V1 { global: a; local: b; };' >one.map
echo 'V2 { global: d; };' >two.map
library lib.c 'int a, b, c, d;' -Wl,--version-script=one.map,--version-script=two.map
same 'a@@V1 c d@@V2' "$(exports liblib.so | sed 's/@@Base//')"
