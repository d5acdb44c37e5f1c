# Old bitcode is traced by a later plugin, and still links with its own. Bitcode from the future names what it needs.
echo | $CLANG -xc -S -emit-llvm - -o - | grep '^target ' | sed 's/-i128:128-f80/-f80/; s/-Fn32//' >old.ll
echo 'define void @f() { ret void }' >>old.ll
opt-14 -module-summary old.ll -o old.o
trace=(--time-trace-file=trace.json --time-trace-granularity=0)
"$LD" -shared old.o -o f.so "${trace[@]}"
has '^OptModule$' jq -r '.traceEvents[].name' trace.json
"$LD" -shared old.o -o f.so "${trace[@]}" -plugin /usr/lib/llvm-14/lib/LLVMgold.so
same f "$(exports f.so)"
# The magic, then an identification block that says LLVM99.
python3 - <<'END'
fields = [(1, 2), (13, 8), (5, 4), (0, 18), (4, 32), (2, 5), (2, 5), (3, 9), (6, 4), (8, 4), (4, 5), (6, 6)]
fields += [(code, 6) for code in (37, 37, 47, 38, 61, 61)]
bits = "".join(format(value, f"0{width}b")[::-1] for value, width in fields)
open("future.o", "wb").write(b"BC\xc0\xde" + int(bits[::-1], 2).to_bytes(24, "little"))
END
refused 'future\.o: .*LLVM 99' "$LD" -shared future.o
said -plugin
