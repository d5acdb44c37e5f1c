# A Rust program unwinds, keeps its registered constructor and reads thread-locals, linked dynamically or as a static PIE.
# only: x86_64
printf '#!/bin/sh\nexec %s "$@"\n' "$CC" > driver
chmod +x driver
cat > main.rs <<'EOF'
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
static STARTED: AtomicU8 = AtomicU8::new(0);
extern "C" fn start() { STARTED.store(1, SeqCst) }
#[used]
#[link_section = ".init_array"]
static START: extern "C" fn() = start;
thread_local!(static SEED: std::cell::Cell<u32> = const { std::cell::Cell::new(9) });
fn main() {
    assert_eq!(STARTED.load(SeqCst), 1);
    SEED.set(1);
    let outcome = std::thread::spawn(|| std::panic::resume_unwind(Box::new(SEED.get()))).join();
    assert_eq!(outcome.map(|()| ()).unwrap_err().downcast_ref(), Some(&9u32));
}
EOF
for crt in -crt-static +crt-static; do
  rm -f prog
  rustc -C linker=./driver -C linker-flavor=gcc -C linker-features=-lld -C target-feature=$crt -C strip=debuginfo main.rs -o prog
  run ./prog
done
