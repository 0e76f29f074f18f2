//! Dependencies, sources and outputs that are absent or stale, as pkg-config, Meson and scripts say it.

pub use super::versions::other_release;
use crate::line::first_quoted;
use crate::pattern::Match;
use crate::{Event, Finder, SourceKind, Staleness, ToolKind, path};

wordings!(static VERSIONS: Event = [super::versions::WORDINGS]);

rows!(pub static WORDINGS: Event = |m| {
    "can't link non-pic static library {}"
        => Event::NotPositionIndependent {
            object: Some(crate::ObjectRef { file: format!("lib{}.a", m.get(0)), member: None }),
            relocation: None,
            output: Some(crate::PicOutput::SharedLibrary),
        },
    "no package {} found" | "package {} was not found in the pkg-config" | "package {}, required by {}, not found"
        | "system library {} required by crate" | "error: {..} not found using pkg-config" | "^package '{}' not found"
        => if is_passed_over(m) { None } else { Some(missing(m.get(0).split(' ').next()?, Finder::PkgConfig)) },
    "error: dependency {} not found" | "error: dependency {} is required but not found"
        => super::failed_check::unfit_version(m.get(0), m.window),
    "error: dependency {} not found, tried pkgconfig" | "error: dependency lookup for {} with method 'pkgconfig'"
        | "error: dependency {} not found (tried pkg-config"
        => (!m.line.has("pkg-config binary")).then(|| missing(m.get(0), Finder::PkgConfig)),
    "package requirements ({..}) were not met" => unmet_module(m),
    "error: dependency {} not found" | "error: dependency lookup for {} with method" | "library {} not found, required"
        | "error: c shared or static library {} not found" | "error: c++ shared or static library {} not found"
        | "error: c header {} not" | "error: c++ header {} not" | "could not find directory of {} installation"
        | "unable to find {}: 'couldn't find any valid shared" | "error: dependency {} is required but not found"
        => missing(m.get(0), Finder::Script),
    "attempt to load network entity{..}docbook{..}" | "failed to load external entity{..}http{..}docbook{..}"
        => missing(if m.line.has(".xsl") { "docbook-xsl" } else { "docbook-xml" }, Finder::Script),
    "unknown module(s) in qt: {}" | "error: {} development package not found" | "could not find any {} matching version"
        | "cannot find rocm library {}" | "cannot find cuda library {}" | "error: no {} resources found"
        | "headers or library files could not be found for {}" | "missing prebuilt package for {}"
        | "error: package {} not resolved" | "error: dependency {} is not available for"
        | "error: dependencies {}, {..}are not available for" | "could not find native static library {}"
        | "can't find the {} header" | "configuration failed because {} was not found"
        | "cannot find package {} in any of" | "no required module provides package {}" | "cannot load such file -- {}"
        | "latex error: file {} not found" | "couldn't find include {}" | "error: no matching package named {} found"
        | "error msb8040: {} libraries are required" | "error msb8041: {} libraries are required"
        => missing(m.get(0), Finder::Script),
    "error: automatic wrap-based subproject downloading" | "error: neither a subproject directory nor"
        | "error: 'not-found' is not a" | "error: subproject {} is buildable: no"
        | "error: subproject {} required but not found" => super::failed_check::meson_dependency(m.window),
    "error: neither a subproject directory nor a {}.wrap" => missing(m.get(0), Finder::Script),
    "error: 'not-found' is not a" | "can not find valid pkg-config name"
        | "pkg-config has not been configured to support cross"
        => Event::NeedUnmet { message: m.line.shown.clone(), name: None },
    "error msb8036: {..} was not found" => missing("Windows SDK", Finder::Script),

    "has changed since the previous run" => stale("config.cache"),
    "error[e0514]" | "source tree is not clean" | "error[e0460]" => stale("An output"),
    "source directory already configured" => stale("The source folder's config.status"),
    "error: build directory has been generated with meson version" | "error: build data file {} references functions"
        => stale("meson-private"),

    "cannot find macro directory {}" | "cannot find required auxiliary files: {}" | "cannot find {}, install.sh"
        | "cannot find {} or install.sh" | "error: cannot find sources ({})" | "error: file {} does not exist"
        | "error: include dir {} does not exist" => Event::SourceNotFound { path: m.own(0), kind: SourceKind::File },
    "error: nonexistent build file {}" | "error: non-existent build file {}"
        | "error: neither {..} contain a build file meson.build" | "neither directory contains a build file"
        => Event::SourceNotFound {
            path: m.optional(0).filter(|path| !path.contains(' ')).unwrap_or("meson.build".into()),
            kind: SourceKind::Project,
        },
    "error: subproject exists but has no meson.build"
        => Event::SourceNotFound { path: "A folder in subprojects".into(), kind: SourceKind::Project },
});

fn stale(what: &str) -> Event {
    Event::StaleState { what: what.to_owned(), reason: Staleness::OldOutput }
}

/// configure went on to another check, and stopped at that one's requirements.
fn is_passed_over(found: &Match) -> bool {
    let mut later = found.window.ahead(10).skip_while(|line| !line.lower.starts_with("checking "));
    later.any(|line| line.has("error: package requirements ("))
}

/// Autoconf lists every module that it wanted, and pkg-config then says which failed and why.
fn unmet_module(found: &Match) -> Option<Event> {
    const LINES_TO_REASON: usize = 4;
    let mut below = found.window.ahead(LINES_TO_REASON);
    let by_pkg_config = below.find_map(|line| {
        let absent = || Some(missing(first_quoted(&line.text).filter(|_| line.has("found"))?, Finder::PkgConfig));
        VERSIONS.read(&line, found.window).or_else(absent)
    });
    by_pkg_config.or_else(|| Some(missing(found.get(0).split(' ').next()?, Finder::PkgConfig)))
}

/// A dependency by the name that a finder printed, which may be a program's or a file's.
pub fn missing(name: &str, finder: Finder) -> Event {
    let lower = name.to_ascii_lowercase();
    if path::is_source(name) || lower.ends_with("cmakelists.txt") {
        return Event::SourceNotFound { path: name.to_owned(), kind: SourceKind::File };
    }
    match lower.as_str() {
        "pkgconfig" => Event::ToolNotFound { name: "pkg-config".into(), kind: ToolKind::Program },
        _ if is_program(&lower) => Event::ToolNotFound { name: lower, kind: ToolKind::Program },
        _ => Event::PackageNotFound { name: name.to_owned(), finder },
    }
}

/// Whether a lower-case name is that of a program which builds often run.
pub fn is_program(name: &str) -> bool {
    const PROGRAMS: &str = "aclocal asciidoc asciidoctor autoconf automake autopoint autoreconf awk bazel bison cargo \
        ccache clang-format clang-tidy cmake cython doxygen flex g++ gawk gcc gfortran git glslangvalidator glslc \
        gmake go gperf help2man hipcc hipconfig intltool java javac lex libtool libtoolize llvm-config m4 make \
        makeinfo meson mpicc msgfmt mysql_config nasm ninja npm nvcc pandoc patch patchelf perl pg_config pkg-config \
        pkgconf protoc python python2 python3 pythoninterp qmake ragel re2c rocminfo ruby rust rustc scons sphinx \
        sphinx-build swig tclsh unzip wget xsltproc xxd yacc yasm";
    PROGRAMS.split(' ').any(|program| program == name)
}
