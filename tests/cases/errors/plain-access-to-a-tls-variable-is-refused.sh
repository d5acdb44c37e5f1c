# The access would reach the variable's initial image, and not any thread's copy.
object def.c '__thread int value = 1;'
for kind in '-fno-pie -no-pie' '-fPIC -pie' '-fPIC -shared'; do
  object main.c 'extern int value; int main(void) { return value; }' ${kind% *}
  refused 'TLS attribute mismatch: value' $CC $kind main.o def.o
  said 'defined in def\.o' 'main\.o:\(main\)'
done
