//! Browsers unpack only gzip, in which the engine is a quarter larger than in xz. The page writes the packed engine at
//! [`room`], calls [`unpack`], and reads it back.

#![allow(unsafe_code)] // For the exported names; no pointer is followed here.

use std::cell::RefCell;
use std::io::Read;

thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::default());

/// Makes the shared buffer this long, keeping what it holds, and tells where it is.
#[unsafe(no_mangle)]
pub extern "C" fn room(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Unpacks the buffer's contents, and returns their length: 0 if they are damaged.
#[unsafe(no_mangle)]
pub extern "C" fn unpack() -> usize {
    let packed = BUFFER.take();
    BUFFER.with_borrow_mut(|buffer| lzma_rust2::XzReader::new(&packed[..], false).read_to_end(buffer).unwrap_or(0))
}
