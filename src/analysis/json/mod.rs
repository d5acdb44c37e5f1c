//! Chrome's Trace Event JSON, as LLVM's tools write it. `docs/trace-format.md` describes it.

mod read;
mod write;

use std::borrow::Cow;

pub use read::read;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use write::write;

const TOTAL_PREFIX: &str = "Total ";

/// An object's members, without its braces.
pub fn to_members(object: &impl Serialize) -> String {
    let json = to_string(object);
    json[1..json.len() - 1].into()
}

pub fn from_members<T: DeserializeOwned>(members: &str) -> Option<T> {
    serde_json::from_str(&format!("{{{members}}}")).ok()
}

pub fn to_string(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every map in the model has string keys")
}

/// Escapes what JSON allows in a string but a terminal or an HTML parser would act on.
pub fn inert(json: &str) -> Cow<'_, str> {
    // All of them are, or start with, one of these bytes.
    if memchr::memchr3(b'<', 0x7f, 0xc2, json.as_bytes()).is_none() {
        return json.into();
    }
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '<' | '\x7f'..='\u{9f}' => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped.into()
}
