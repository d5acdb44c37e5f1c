//! A C library that exists only if three procedural macros load and run.

use std::ffi::{c_char, CString};

#[derive(Debug, thiserror::Error)]
#[error("cannot order {0} items")]
struct EmptyOrder(u32);

paste::paste! {
    #[no_mangle]
    pub extern "C" fn [<describe _order>](count: u32) -> *mut c_char {
        let text = match count {
            0 => EmptyOrder(count).to_string(),
            _ => indoc::formatdoc!("{count} items"),
        };
        CString::new(text).unwrap().into_raw()
    }
}
