//! Programs and script modules that builds run, and the packages that hold them.

use crate::Packages;

include!(concat!(env!("OUT_DIR"), "/tools.rs"));

#[derive(Debug, PartialEq, Eq)]
pub struct Tool {
    pub name: &'static str,
    pub packages: Packages,
    pub pip: Option<&'static str>,
    /// Its build on PyPI can use only NVIDIA's GPUs.
    pub needs_nvidia: bool,
}

/// Every tool, sorted by name.
pub fn tools() -> &'static [Tool] {
    TOOLS
}

/// The tool that provides a program, given by name or path.
pub fn tool(program: &str) -> Option<&'static Tool> {
    let file = program.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    PROGRAMS.find(file.strip_suffix(".exe").unwrap_or(&file)).map(|row| &TOOLS[row])
}

/// The distribution of a Python module or of the package around it: "yaml", "mako.template".
pub fn python_module(name: &str) -> Option<&'static Tool> {
    let parents = name.rmatch_indices('.').map(|(dot, _)| &name[..dot]);
    let row = [name].into_iter().chain(parents).find_map(|module| PYTHON_MODULES.find(module))?;
    Some(&TOOLS[row])
}

/// The distribution of a Perl module: "XML::Parser" or "XML/Parser.pm".
pub fn perl_module(name: &str) -> Option<&'static Tool> {
    let module = name.strip_suffix(".pm").unwrap_or(name).replace('/', "::");
    PERL_MODULES.find(&module).map(|row| &TOOLS[row])
}

/// The package that defines an Autoconf macro.
pub fn m4_macro(name: &str) -> Option<&'static Tool> {
    M4_MACROS.find(name).map(|row| &TOOLS[row])
}
