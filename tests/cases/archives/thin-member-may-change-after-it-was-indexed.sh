# A thin archive's index goes stale when a member is compiled again, and the member's own symbols count.
object part.c 'int old_name(void) { return 1; }'
ar rcsT libpart.a part.o
object part.c 'int new_name(void) { return 6; }'
object main.c 'int new_name(void); int main(void) { return new_name(); }'
exits 6 works main.o libpart.a
