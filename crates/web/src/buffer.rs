//! The bytes that a WebAssembly module shares with the page.

use std::cell::RefCell;

thread_local!(pub static BUFFER: RefCell<Vec<u8>> = RefCell::default());

/// Makes the shared buffer this long, keeping what it holds, and tells where it is.
#[unsafe(no_mangle)]
pub extern "C" fn room(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}
