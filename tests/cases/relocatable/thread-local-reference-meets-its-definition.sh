# One object may use a thread-local variable that another in the same partial link defines, in every access model.
object definition.c '__thread int counter = 4;'
for model in global-dynamic local-dynamic initial-exec local-exec; do
  object main.c 'extern __thread int counter; int main(void) { return counter != 4; }' -fPIC -ftls-model=$model
  silent "$LD" -r main.o definition.o -o part.o
  works part.o
done
