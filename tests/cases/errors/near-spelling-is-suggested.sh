# One wrong, missing or swapped letter, or the wrong case, gets the right name and its file.
object def.c 'void compute_total(void) {}'
for typo in compute_totel compute_tota compute_totla Compute_Total; do
  object main.c "void $typo(void); int main(void) { $typo(); }"
  refused 'did you mean: compute_total' $CC main.o def.o
  said 'defined in: def\.o'
done
