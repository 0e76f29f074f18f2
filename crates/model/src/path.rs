//! Paths as a log spells them. They may be another system's, so they stay strings.

/// The last component, under either kind of separator.
pub fn file_name(path: &str) -> &str {
    path.bytes().rposition(|byte| matches!(byte, b'/' | b'\\')).map_or(path, |end| &path[end + 1..])
}

/// The last component up to its first dot.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

/// Everything before the last component; empty for a bare name.
pub fn parent(path: &str) -> &str {
    path.rfind(['/', '\\']).map_or("", |end| &path[..end])
}

pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let dot = path.bytes().rposition(|byte| matches!(byte, b'.' | b'/' | b'\\'));
    let found = dot.and_then(|dot| path[dot..].strip_prefix('.'));
    found.is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..])
}

pub fn is_source(path: &str) -> bool {
    const SOURCES: &[&str] = &[
        "c", "cc", "cpp", "cxx", "c++", "cu", "hip", "cl", "m", "mm", "s", "asm", "f", "for", "f77", "f90", "f95",
        "f03",
    ];
    has_extension(path, SOURCES)
}

pub fn is_header(path: &str) -> bool {
    has_extension(path, &["h", "hh", "hpp", "hxx", "h++", "cuh", "inc", "inl", "ipp", "tcc", "def"])
}

pub fn is_object(path: &str) -> bool {
    has_extension(path, &["o", "obj", "lo", "os", "sho", "pico", "po", "ol"])
}

pub fn is_archive(path: &str) -> bool {
    has_extension(path, &["a", "lib", "rlib"])
}

pub fn is_shared_library(path: &str) -> bool {
    has_extension(path, &["so", "dylib", "dll", "pyd", "tbd"])
        || file_name(path).as_bytes().windows(4).any(|part| part == b".so.")
}

pub fn is_library(path: &str) -> bool {
    is_archive(path) || is_shared_library(path)
}

/// The name that `-l` would take: `ssl` for `/usr/lib/libssl.so.3`, `ws2_32` for `ws2_32.lib`.
pub fn link_name(path: &str) -> &str {
    let name = file_name(path);
    let stem = match name.find(".so.") {
        Some(end) => &name[..end],
        None if is_library(name) => name.rsplit_once('.').map_or(name, |(stem, _)| stem),
        None => name,
    };
    let stem = stem.strip_suffix(".dll").unwrap_or(stem);
    stem.strip_prefix("lib").filter(|rest| !rest.is_empty()).unwrap_or(stem)
}

/// The CMake target that owns an object: `core` for `src/CMakeFiles/core.dir/a.c.o`.
pub fn cmake_target(path: &str) -> Option<&str> {
    path.split(['/', '\\']).find_map(|part| part.strip_suffix(".dir"))
}

/// In /lib or /usr/lib, of any word size.
pub fn is_system_library(file: &str) -> bool {
    file.starts_with("/lib") || file.starts_with("/usr/lib")
}

/// DKMS builds amdgpu in a copy below /tmp, with a layer that adapts it to each kernel.
pub fn is_of_kernel_module(file: &str) -> bool {
    ["/dkms/", "/tmp/amd.", "amd/amdgpu/", "amd/amdkfd/", "amd/amdkcl/"].iter().any(|part| file.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn link_names_drop_prefix_suffix_and_version() {
        let names = ["/usr/lib/libssl.so.3", r"C:\sdk\ws2_32.lib", "libpython3.11.a", "libz.dll.a"].map(link_name);
        assert_eq!(names, ["ssl", "ws2_32", "python3.11", "z"]);
    }

    #[test]
    fn an_object_path_names_its_cmake_target() {
        assert_eq!(cmake_target("src/CMakeFiles/core.dir/a.c.o"), Some("core"));
        assert_eq!(cmake_target("src/a.o"), None);
    }
}
