# An undefined symbol pulls in an archive member that defines it as common; commons merge to the largest size and alignment.
echo 'char pool[8]; char tally[4096] __attribute__((aligned(512)));' > member.c
cat > main.c <<'EOF'
extern char pool[];
char before, tally[1], after;
int main(void) {
  char *volatile p = tally;
  assert((unsigned long)p % 512 == 0);
  memset(p, 0xff, 4096);
  assert(!before && !after && !pool[0] && !pool[7]);
}
EOF
$CC -fcommon -c member.c main.c
ar rcs libmember.a member.o
$CC main.o libmember.a -o prog
run ./prog
