//! Browsers unpack only gzip, in which the engine is a quarter larger than in xz. The page writes the packed engine at
//! [`buffer::room`], calls [`unpack`], and reads it back.

#![allow(unsafe_code)] // For the exported names; no pointer is followed here.

// The engine is too large to depend on.
#[path = "../../web/src/buffer.rs"]
mod buffer;

use std::io::Read;

use buffer::BUFFER;

/// Unpacks the buffer's contents, and returns their length: 0 if they are damaged.
#[unsafe(no_mangle)]
pub extern "C" fn unpack() -> usize {
    let packed = BUFFER.take();
    BUFFER.with_borrow_mut(|buffer| lzma_rust2::XzReader::new(&packed[..], false).read_to_end(buffer).unwrap_or(0))
}
