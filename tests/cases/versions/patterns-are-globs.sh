# ?, * and [...] match, unless the name is quoted. Both kinds of comment are passed over.
cat >lib.map <<'EOF'
# one kind
{ global: a?; b[12]; c[!1]; d[1-2]*x; /* another */ "e*"; extern "C" { f1 }; local: *; };
EOF
library lib.c 'int a1, a12, b1, b3, c1, c2, d2yyx, d3x, e1, f1;' -Wl,--version-script=lib.map,--undefined-version
same 'a1 b1 c2 d2yyx f1' "$(exports liblib.so)"
