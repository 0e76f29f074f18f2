//! What the number in a library's name says about its release.

use std::fmt;

use buildwhy_model::Version;
use buildwhy_model::path::link_name;

/// Libraries whose number follows a toolkit's major release, with the distance between the two and the first number
/// of which that holds. From the files of CUDA 12 and 13, and of ROCm 5 to 7.
const NUMBERED: [(&str, &str, u32, u32); 14] = [
    ("cudart", "CUDA", 0, 9),
    ("cublas", "CUDA", 0, 11),
    ("cublasLt", "CUDA", 0, 11),
    ("nvrtc", "CUDA", 0, 9),
    ("nvJitLink", "CUDA", 0, 12),
    ("cufft", "CUDA", 1, 11),
    ("cupti", "CUDA", 0, 11),
    ("nppc", "CUDA", 0, 11),
    ("nppicc", "CUDA", 0, 11),
    ("cudnn", "cuDNN", 0, 7),
    ("amdhip64", "ROCm", 0, 4),
    ("hiprtc", "ROCm", 0, 5),
    ("rocblas", "ROCm", 2, 3),
    ("hipblas", "ROCm", 4, 1),
];

#[derive(Clone, Copy)]
pub(super) struct Release {
    pub toolkit: &'static str,
    pub major: u32,
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.toolkit, self.major)
    }
}

/// 1.1 for `libssl.so.1.1`.
pub(super) fn number_of(soname: &str) -> Option<Version> {
    Version::leading(soname.split_once(".so.")?.1)
}

pub(super) fn release_of(soname: &str) -> Option<Release> {
    let number = number_of(soname)?.major();
    let &(_, toolkit, distance, _) = NUMBERED.iter().find(|row| row.0 == link_name(soname) && number >= row.3)?;
    Some(Release { toolkit, major: number.saturating_add(distance) })
}

/// The number that ends a Debian package's name, which policy takes from its library's: 3 for `libssl3t64`.
pub(super) fn number_of_package(package: &str) -> Option<Version> {
    let name = package.trim_end_matches("t64").trim_end_matches("v5").trim_end_matches(char::is_alphabetic);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    Version::leading(&name[stem.len()..])
}
