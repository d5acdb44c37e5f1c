# A program exports the chosen symbols alone.
object main.c 'int api_a, api_b, listed, other; int main(void) {}' -fdata-sections
echo '{ listed; };' >list
works main.o '-Wl,--export-dynamic-symbol=api_*,--export-dynamic-symbol-list=list,--gc-sections'
same 'api_a api_b listed' "$(exports prog)"
