# The standard library reads the program's own debug information, here across an rlib.
# only: x86_64
printf '#[inline(never)]\npub fn explode() {\n    panic!("boom")\n}\n' >inner.rs
echo 'fn main() { inner::explode() }' >main.rs
rust -g --crate-type=rlib inner.rs
rust -g main.rs --extern inner=libinner.rlib
exits 101 env RUST_BACKTRACE=1 ./main
said 'inner::explode' 'at .*inner\.rs:3' 'at .*main\.rs:1'
has gdb_load_rust readelf -p .debug_gdb_scripts main
