# A procedural macro is a library that the compiler opens.
# only: x86_64
echo 'extern crate proc_macro; use proc_macro::TokenStream;
#[proc_macro] pub fn answer(_: TokenStream) -> TokenStream { "42".parse().unwrap() }' >mac.rs
echo 'const _: () = assert!(mac::answer!() == 42);' >user.rs
rust --crate-type=proc-macro mac.rs
rust --crate-type=lib user.rs --extern mac=libmac.so
