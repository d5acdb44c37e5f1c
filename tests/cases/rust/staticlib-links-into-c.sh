# A staticlib carries the standard library, with bitcode embedded beside the code, and compiler builtins.
# only: x86_64
echo '#[no_mangle] pub extern "C" fn caught() -> bool { std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(1))).is_err() }' >lib.rs
rust --crate-type=staticlib lib.rs
object main.c '_Bool caught(void); int main(void) { return !caught(); }'
works main.o liblib.a
lacks 'llvmbc|llvmcmd' readelf -S prog
