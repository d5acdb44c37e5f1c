# Section bounds are not interposable, and may be hidden.
source='__attribute__((section("items"))) int item = 1; extern int __start_items[]; int *first(void) { return __start_items; }'
library a.c "$source"
has 'PROTECTED.*__start_items' readelf -s liba.so
library a.c "$source" -Wl,-z,start-stop-visibility=hidden
lacks __start_items nm -D liba.so
