extern int main(void) __attribute__((weak));
int imported_data = 1;
__thread int imported_tls;

int imported(void) { return main(); }
int old(void) { return 0; }
__asm__(".symver old, imported@OLD");

// What the compiled C and C++ expect of their runtimes.
void __tls_get_addr(void) {}
void __gxx_personality_v0(void) {}
void _Unwind_Resume(void) {}
