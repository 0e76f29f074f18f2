//! GPU targets, the products that have them and the toolkits that support them.

include!(concat!(env!("OUT_DIR"), "/gpus.rs"));

#[derive(Debug, PartialEq, Eq)]
pub struct AmdTarget {
    pub name: &'static str,
    pub family: &'static str,
    /// The first upstream LLVM that knows the target.
    pub llvm_since: Option<u32>,
    /// The last upstream LLVM that compiles for the target.
    pub llvm_until: Option<u32>,
    /// The target that took the place of one that was dropped.
    pub successor: Option<&'static str>,
    /// A ROCm release from which the compiler is sure to know the target; the one before may know it too.
    /// Its libraries may have followed later.
    pub rocm_since: Option<&'static str>,
    pub generic: Option<&'static str>,
    /// The compatible target to name in `HSA_OVERRIDE_GFX_VERSION`.
    pub runs_as: Option<&'static str>,
    pub integrated: bool,
    pub products: &'static [&'static str],
}

#[derive(Debug, PartialEq, Eq)]
pub struct NvidiaTarget {
    pub sm: u32,
    pub family: &'static str,
    pub cuda_since: &'static str,
    /// The last release that compiles for the target.
    pub cuda_until: Option<&'static str>,
    /// The number that later releases give the same GPUs.
    pub renamed: Option<u32>,
    pub products: &'static [&'static str],
}

#[derive(Debug, PartialEq, Eq)]
pub struct CudaRelease {
    pub version: &'static str,
    pub max_gcc: u32,
    pub max_clang: u32,
    /// The Linux driver that shipped with the release; empty where no source gives it.
    pub min_driver: &'static str,
    pub ptx: &'static str,
}

impl CudaRelease {
    /// The first number of its driver.
    pub fn driver_branch(&self) -> Option<u32> {
        self.min_driver.split('.').next()?.parse().ok()
    }
}

/// Functions that glibc came to declare `noexcept`, and that CUDA's `crt/math_functions.h` declares too.
#[derive(Debug, PartialEq, Eq)]
pub struct GlibcMathClash {
    pub functions: &'static [&'static str],
    /// 41 for glibc 2.41.
    pub glibc_minor: u32,
    /// The first CUDA whose header agrees.
    pub mended_in: &'static str,
}

/// From that header in CUDA 12.4 and 13.0 to 13.2.
pub const GLIBC_MATH_CLASHES: [GlibcMathClash; 2] = [
    GlibcMathClash { functions: &["cospi", "sinpi", "cospif", "sinpif"], glibc_minor: 41, mended_in: "13.0" },
    GlibcMathClash { functions: &["rsqrt", "rsqrtf"], glibc_minor: 42, mended_in: "13.2" },
];

/// Every AMD target, sorted by name.
pub fn amd_targets() -> &'static [AmdTarget] {
    AMD
}

/// An AMD target by name; features such as `:xnack-` are ignored.
pub fn amd_target(name: &str) -> Option<&'static AmdTarget> {
    let name = name.split(':').next()?;
    AMD.binary_search_by_key(&name, |target| target.name).ok().map(|row| &AMD[row])
}

/// The target of the product or codename in `text`; `None` if it names products of several targets.
pub fn amd_target_for_product(text: &str) -> Option<&'static AmdTarget> {
    AMD_DEVICES.by_product(text).map(|row| &AMD[row])
}

pub fn amd_target_for_pci(device: u16) -> Option<&'static AmdTarget> {
    AMD_DEVICES.by_pci(device).map(|row| &AMD[row])
}

/// Every NVIDIA target, oldest first.
pub fn nvidia_targets() -> &'static [NvidiaTarget] {
    NVIDIA
}

pub fn nvidia_target(sm: u32) -> Option<&'static NvidiaTarget> {
    NVIDIA.iter().find(|target| target.sm == sm)
}

/// The target of the product or chip in `text`; `None` if it names products of several targets.
pub fn nvidia_target_for_product(text: &str) -> Option<&'static NvidiaTarget> {
    NVIDIA_DEVICES.by_product(text).map(|row| &NVIDIA[row])
}

pub fn nvidia_target_for_pci(device: u16) -> Option<&'static NvidiaTarget> {
    NVIDIA_DEVICES.by_pci(device).map(|row| &NVIDIA[row])
}

/// Every CUDA release, oldest first.
pub fn cuda_releases() -> &'static [CudaRelease] {
    CUDA
}

/// A CUDA release by "12.4" or "12.4.131".
pub fn cuda_release(version: &str) -> Option<&'static CudaRelease> {
    CUDA.iter().find(|release| version.split('.').take(2).eq(release.version.split('.')))
}

struct Devices {
    /// Product names in lower case, without spaces or punctuation.
    names: &'static crate::index::Index,
    /// Device id and row, sorted.
    pci: &'static [(u16, u16)],
}

impl Devices {
    fn by_pci(&self, device: u16) -> Option<usize> {
        self.pci.binary_search_by_key(&device, |&(id, _)| id).ok().map(|found| self.pci[found].1.into())
    }

    /// Joins neighbouring words, so that "RX 6600 XT", "RX6600XT" and "rx_6600" read alike.
    fn by_product(&self, text: &str) -> Option<usize> {
        const MOST_WORDS: usize = 4;
        let text = text.to_ascii_lowercase().replace("(tm)", " ");
        let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
        let (mut found, mut start) = (None, 0);
        while start < words.len() {
            let longest = (start + 1..=words.len().min(start + MOST_WORDS))
                .rev()
                .find_map(|end| Some((end, self.names.find_exact(&words[start..end].concat())?)));
            start += 1;
            if let Some((end, row)) = longest {
                if found.replace(row).is_some_and(|other| other != row) {
                    return None;
                }
                start = end;
            }
        }
        found
    }
}
