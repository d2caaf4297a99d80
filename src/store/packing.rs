//! Compression, with one context per thread: making one costs more than packing a small page.

use std::cell::RefCell;
use std::io;

use zstd::bulk::{Compressor, Decompressor};

thread_local! {
    static PACKER: RefCell<Compressor<'static>> = RefCell::default();
    static UNPACKER: RefCell<Decompressor<'static>> = RefCell::default();
}

pub(super) fn pack(bytes: &[u8]) -> io::Result<Vec<u8>> {
    PACKER.with_borrow_mut(|packer| packer.compress(bytes))
}

pub(super) fn unpack(packed: &[u8]) -> io::Result<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(packed).ok().flatten().filter(|size| *size < 1 << 30);
    let size = size.ok_or_else(|| io::Error::other("the store is damaged: a body cannot be unpacked"))?;
    UNPACKER.with_borrow_mut(|unpacker| unpacker.decompress(packed, size as usize))
}
