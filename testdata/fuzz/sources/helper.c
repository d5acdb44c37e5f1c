long tentative;

int helper(const char *text) { return text == (const char *)"context"; }
int twin(void) { return 3; }
__attribute__((weak)) int other_twin(void) { return 3; }
