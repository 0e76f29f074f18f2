//! Symbol names as people read them.

/// Longer names are left as they are: the demanglers recurse on nested names.
const MAX_MANGLED_LENGTH: usize = 4096;

/// The readable form of an Itanium, MSVC or Rust name; `None` for any other name.
pub fn demangle(name: &str) -> Option<String> {
    if name.len() > MAX_MANGLED_LENGTH {
        return None;
    }
    if name.starts_with('?') {
        return msvc_demangler::demangle(name, msvc_demangler::DemangleFlags::llvm()).ok();
    }
    // Legacy Rust names are valid Itanium names too, and end in a hash.
    let has_rust_hash = name.len() > 20 && name.as_bytes()[name.len() - 20..].starts_with(b"17h");
    if name.starts_with("_R") || has_rust_hash {
        return rustc_demangle::try_demangle(name).ok().map(|rust| format!("{rust:#}"));
    }
    if !name.starts_with("_Z") && !name.starts_with("__Z") {
        return None;
    }
    let readable = cpp_demangle::Symbol::new(name).ok()?.demangle().ok()?;
    // As compilers and linkers word them.
    let reworded = [("{vtable(", "vtable"), ("{vtt(", "VTT")]
        .into_iter()
        .find_map(|(start, table)| Some(format!("{table} for {}", readable.strip_prefix(start)?.strip_suffix(")}")?)));
    Some(reworded.unwrap_or(readable))
}

/// The name itself when it is not mangled.
pub fn readable(name: &str) -> String {
    demangle(name).unwrap_or_else(|| name.to_owned())
}

/// A readable name without return type, template arguments, parameters and decoration:
/// `std::vector::push_back` for `void std::vector<int>::push_back(int const&)`.
pub fn qualified_name(readable: &str) -> String {
    const SUBJECTS: &[&str] =
        &["vtable for ", "typeinfo for ", "typeinfo name for ", "VTT for ", "thunk to ", "TLS init function for "];
    let subjects = if readable.contains(" for ") || readable.contains(" to ") { SUBJECTS } else { &[] };
    let split = subjects.iter().find_map(|words| readable.split_once(words));
    let mut rest = split.map_or(readable, |(_, subject)| subject);
    let mut name = String::new();
    let mut depth = 0_u32;
    while let Some(character) = rest.chars().next() {
        if depth == 0 && rest.starts_with("operator") && (name.is_empty() || name.ends_with(':')) {
            let end = rest.match_indices('(').map(|(at, _)| at).find(|&at| at > "operator".len());
            return name + rest[..end.unwrap_or(rest.len())].trim_end();
        }
        if let Some(after) = rest.strip_prefix("(anonymous namespace)::") {
            rest = after;
            continue;
        }
        rest = &rest[character.len_utf8()..];
        match character {
            '<' | '[' => depth += 1,
            '>' | ']' => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            '(' if name == "__declspec" => depth = 0,
            '(' | ')' if !name.starts_with("__declspec") => break,
            ' ' | '*' | '&' if !rest.is_empty() => name.clear(),
            _ => name.push(character),
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_mangling() {
        assert_eq!(readable("_ZN4geom4areaEi"), "geom::area(int)");
        assert_eq!(readable("?area@geom@@YAHH@Z"), "int __cdecl geom::area(int)");
        assert_eq!(demangle("area"), None);
    }

    #[test]
    fn qualified_names_keep_only_scopes_and_name() {
        for (readable, expected) in [
            ("ns::Box<int>* ns::make<int>(char const*)", "ns::make"),
            ("vtable for ns::Shape", "ns::Shape"),
            ("operator new(unsigned long)", "operator new"),
            ("ns::Out::operator<<(int)", "ns::Out::operator<<"),
            ("ns::label[abi:cxx11](int)", "ns::label"),
            ("__declspec(dllimport) public: void __cdecl ns::A::f(void)", "ns::A::f"),
        ] {
            assert_eq!(qualified_name(readable), expected);
        }
    }
}
