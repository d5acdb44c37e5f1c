# The traditional symbols bracket code, data and zeroed data.
cat >main.c <<'EOF'
extern char __executable_start, etext, _etext, edata, _edata, __bss_start, end, _end;
int data = 1, zero[100];
int main(void) {
  assert(AT(__executable_start) < AT(main) && AT(main) < AT(etext) && AT(etext) <= AT(data));
  assert(AT(data) < AT(edata) && AT(edata) <= AT(__bss_start) && AT(__bss_start) <= AT(zero));
  assert(AT(zero[100]) <= AT(end));
  assert(AT(etext) == AT(_etext) && AT(edata) == AT(_edata) && AT(end) == AT(_end));
}
EOF
works_in_every_kind main.c
