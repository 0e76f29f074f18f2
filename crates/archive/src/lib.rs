//! Zip files: packs, and bundles of logs. Their readers are large and run once, so they stay out of `explain`, which
//! is optimised.

pub mod pack;

use std::io::{Cursor, Read};

use anyhow::Context;

/// Hands each file of a zip to `take`.
pub fn for_each_file(zip: &[u8], take: &mut dyn FnMut(&mut dyn Read) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(zip)).context("the zip is cut short or damaged")?;
    for index in 0..archive.len() {
        let mut member = archive.by_index(index)?;
        if member.is_file() {
            take(&mut member)?;
        }
    }
    Ok(())
}
