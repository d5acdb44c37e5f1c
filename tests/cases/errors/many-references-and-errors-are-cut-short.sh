# A symbol's references are summarised, errors stop at --error-limit, and their order is that of the inputs.
object main.c "$(seq 30 | sed 's/.*/void u&(void); void f&(void) { u&(); }/') int main(void) { $(seq 9 | sed 's/.*/u1();/') }"
refused 'referenced [0-9]+ more times' $CC main.o
said 'too many errors'
same 20 "$(grep -c 'undefined symbol' said)"
refused u30 $CC main.o -Wl,--error-limit=0,--threads=4
same "$(seq -f u%g 30 | xargs)" "$(sed -n 's/.*undefined symbol: //p' said | xargs)"
