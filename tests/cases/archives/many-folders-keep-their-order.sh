# With enough folders and libraries to be listed instead of tried, the first folder with a library still wins.
flags=()
for n in $(seq 80); do
  mkdir "f$n"
  printf '!<arch>\n' >"f$n/libempty$n.a"
  flags+=("-Lf$n" "-lempty$n")
done
for n in 7 50; do
  object pick.c "int pick(void) { return $n; }"
  ar rcs "f$n/libpick.a" pick.o
done
object main.c 'int pick(void); int main(void) { return pick(); }'
exits 7 works main.o -Lnowhere "${flags[@]}" -lpick
exits 50 works main.o -Lf50 "${flags[@]}" -l:libpick.a
