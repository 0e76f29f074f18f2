//! The tables of GPU targets and CUDA releases.

use crate::emit;
use crate::rows::{self, Row};

pub fn gpus() -> String {
    let fields = "family llvm_since llvm_until successor rocm_since generic runs_as integrated products codenames pci";
    let amd = rows::read("amd", fields);
    let mut nvidia = rows::read("nvidia", "family cuda_since cuda_until renamed products codenames pci");
    let mut cuda = rows::read("cuda", "max_gcc max_clang min_driver ptx");
    nvidia.sort_by_key(numbers_in_key);
    cuda.sort_by_key(numbers_in_key);
    [
        emit::slice("AMD", "AmdTarget", amd.iter().map(amd_target)),
        emit::slice("NVIDIA", "NvidiaTarget", nvidia.iter().map(nvidia_target)),
        emit::slice("CUDA", "CudaRelease", cuda.iter().map(cuda_release)),
        devices("AMD_DEVICES", &amd),
        devices("NVIDIA_DEVICES", &nvidia),
    ]
    .concat()
}

fn numbers_in_key(row: &Row) -> Vec<u32> {
    let parts = row.key.split(|c: char| !c.is_ascii_digit());
    parts.filter_map(|digits| digits.parse().ok()).collect()
}

fn amd_target(row: &Row) -> String {
    format!(
        "AmdTarget {{ name: {:?}, family: {:?}, llvm_since: {:?}, llvm_until: {:?}, successor: {:?}, rocm_since: {:?}, \
         generic: {:?}, runs_as: {:?}, integrated: {}, products: &{:?} }}",
        row.key,
        row.required("family"),
        row.number("llvm_since"),
        row.number("llvm_until"),
        row.text("successor"),
        row.text("rocm_since"),
        row.text("generic"),
        row.text("runs_as"),
        row.is_set("integrated"),
        row.list("products"),
    )
}

fn nvidia_target(row: &Row) -> String {
    format!(
        "NvidiaTarget {{ sm: {}, family: {:?}, cuda_since: {:?}, cuda_until: {:?}, renamed: {:?}, \
         products: &{:?} }}",
        numbers_in_key(row)[0],
        row.required("family"),
        row.required("cuda_since"),
        row.text("cuda_until"),
        row.number("renamed"),
        row.list("products"),
    )
}

fn cuda_release(row: &Row) -> String {
    let number = |field| row.number(field).unwrap_or_else(|| panic!("{}: no {field}", row.key));
    format!(
        "CudaRelease {{ version: {:?}, max_gcc: {}, max_clang: {}, min_driver: {:?}, ptx: {:?} }}",
        row.key,
        number("max_gcc"),
        number("max_clang"),
        row.text("min_driver").unwrap_or_default(),
        row.required("ptx"),
    )
}

/// "Radeon RX 6600" is found as `radeonrx6600` and, since the rest has a number, as `rx6600`.
fn spellings(product: &str) -> Vec<String> {
    const BRANDS: [&str; 6] = ["radeon", "geforce", "instinct", "tesla", "ai", "pro"];
    let product = product.to_lowercase();
    let words = product.split([' ', '-']);
    let model: String = words.clone().skip_while(|word| BRANDS.contains(word)).collect();
    let has_number = model.contains(|c: char| c.is_ascii_digit());
    [words.collect()].into_iter().chain(has_number.then_some(model)).collect()
}

/// `codenames` holds further spellings, already in that form; `pci` holds device ids in hex.
fn devices(name: &str, rows: &[Row]) -> String {
    let mut names = emit::Index::default();
    let mut ids = Vec::new();
    for (position, row) in rows.iter().enumerate() {
        names.add(row.list("codenames"), position);
        names.add(row.list("products").into_iter().flat_map(spellings), position);
        ids.extend(row.list("pci").iter().map(|id| (u16::from_str_radix(id, 16).expect("a PCI id"), position)));
    }
    ids.sort_unstable();
    assert!(ids.is_sorted_by(|a, b| a.0 < b.0), "{name}: a PCI id is listed twice");
    let names = names.define(&format!("{name}_NAMES"));
    format!("{names}static {name}: Devices = Devices {{ names: &{name}_NAMES, pci: &{ids:?} }};\n")
}
