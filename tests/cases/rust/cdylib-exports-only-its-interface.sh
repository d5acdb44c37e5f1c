# rustc hides everything else with a version script, and C calls the result.
# only: x86_64
echo '#[no_mangle] pub extern "C" fn digits(n: u32) -> usize { n.to_string().len() }' >digits.rs
rust --crate-type=cdylib digits.rs
same digits "$(exports libdigits.so)"
object main.c 'size_t digits(unsigned); int main(void) { return digits(1234) != 4; }'
works main.o libdigits.so
