# Undefined and duplicate symbols and damaged bitcode each fail cleanly.
mkdir scratch
export TMPDIR=$PWD/scratch
echo 'void absent(void); int main(void) { absent(); }' >main.c
for compiler in "$CC" "$CLANG"; do
  $compiler -flto -c main.c
  cp main.o again.o
  refused 'undefined.*absent' $compiler -flto main.o
  refused '(duplicate symbol|multiple definition).*main' $compiler -flto main.o again.o
done
head -c 600 main.o >cut.o
refused 'error: .*cut\.o' $CLANG -flto cut.o
silent ls scratch
