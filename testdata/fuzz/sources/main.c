// One of each kind of symbol, section and reference, in as few bytes as possible.
extern int helper(const char *), imported(void), imported_data, absent(void) __attribute__((weak));
extern __thread int imported_tls;
extern char __start_table[];

__thread int own_tls = 1;
static __thread int local_tls;
int tentative;
void *pointers[] = {&tentative, imported};
__attribute__((section("table"))) int entry = 2;

static int chosen(void) { return 3; }
static void *choose(void) { return chosen; }
int indirect(void) __attribute__((ifunc("choose")));

__attribute__((constructor(101))) static void early(void) { local_tls++; }

int main(void) {
  return helper("text") + imported() + imported_data + imported_tls + own_tls + local_tls + indirect() +
         __start_table[0] + (absent ? absent() : 0);
}

void _start(void) { main(); }
