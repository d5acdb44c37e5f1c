# --keep-unique spares one twin, and --ignore-data-address-equality folds constants too.
object main.c 'int a(void) { return 7; } int b(void) { return 7; } int c(void) { return 7; }
const int x[] = {1, 2, 3}, y[] = {1, 2, 3}; int main(void) {}' -ffunction-sections -fdata-sections
works main.o -Wl,--icf=all,--keep-unique=b
holds "$(address a prog) == $(address c prog) && $(address a prog) != $(address b prog) && $(address x prog) != $(address y prog)"
works main.o -Wl,--icf=all,--ignore-data-address-equality
same "$(address x prog)" "$(address y prog)"
