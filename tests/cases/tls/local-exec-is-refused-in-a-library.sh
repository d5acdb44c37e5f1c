# A library cannot know its offset from the thread pointer.
object use.c '__thread int mine; int get(void) { return mine; }' -fPIC -ftls-model=local-exec
refused 'mine.*-shared|-shared.*mine|mine.*shared object' $CC -shared use.o
said 'use\.o'
