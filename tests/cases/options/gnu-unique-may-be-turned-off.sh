# --no-gnu-unique makes such symbols plain globals, so that a library can be unloaded.
library a.cc 'inline int &n() { static int v; return v; } int bump() { return ++n(); }' -Wl,--no-gnu-unique
has 'OBJECT +GLOBAL.*_ZZ1nvE1v' readelf --dyn-syms liba.so
