# Each --pop-state restores the state of its own --push-state.
for name in a b d; do library $name.c "int $name;"; done
empty_main
works main.o -L. -Wl,--no-as-needed,--push-state,--as-needed,--push-state,--no-as-needed,-la,--pop-state,-lb,--pop-state,-ld
same 'liba.so libd.so' "$(needed prog)"
