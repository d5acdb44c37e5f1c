# rustc reads a dylib's .rustc section back when it compiles against it.
# only: x86_64
echo 'pub static BASE: u32 = 40; pub fn add(n: u32) -> u32 { BASE + n }' >sum.rs
echo 'fn main() { assert_eq!(sum::add(2), sum::BASE + 2) }' >main.rs
rust -Cprefer-dynamic --crate-type=dylib sum.rs
rust -Cprefer-dynamic main.rs --extern sum=libsum.so
LD_LIBRARY_PATH=.:$(rustc --print target-libdir) ./main
