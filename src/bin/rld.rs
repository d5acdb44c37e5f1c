//! The linker.

#[global_allocator]
static ALLOCATOR: rld::sys::allocator::Allocator = rld::sys::allocator::Allocator;

fn main() {
    rld::driver::main()
}
