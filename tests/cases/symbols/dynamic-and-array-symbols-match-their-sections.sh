# _DYNAMIC and the constructor bounds point at their sections, and an absent array is empty.
object main.c 'extern char _DYNAMIC, __init_array_start, __init_array_end, __preinit_array_start, __preinit_array_end;
int main(void) { assert(AT(_DYNAMIC) && AT(__init_array_start) < AT(__init_array_end));
  assert(AT(__preinit_array_start) == AT(__preinit_array_end)); }'
works main.o
same "$(section_address .dynamic prog)" "$(address _DYNAMIC prog)"
same "$(section_address .init_array prog)" "$(address __init_array_start prog)"
