//! What compilers say, at a place in the code, about their files and their machine.

use crate::line::first_quoted;
use crate::pattern::Match;
use crate::producers::configure::cmake::compiler_problem;
use crate::{
    CompilerProblem, Event, Garbling, Overlong, SourceKind, Staleness, Symbol, ToolkitPart, Unreadable, Vendor, path,
};

rows!(pub static WORDINGS: Event = |m| {
    "has been modified since the precompiled header" | "pch file built from a different" | "pch file uses a"
        | "precompiled header file is from a" | "module file {} is out of date"
        | "c1853" | "c1859" | "c2859" | "c1852" | "c1051" => stale_interface(m),
    "cannot open compiler generated file: ''" | "^c1083{..}'': invalid argument"
        => Event::TooLong { what: Overlong::Path },
    "^module {} not found" | "cannot open include file {}" | "cannot find include file: {}"
        | "could not find include file {}" | "unable to open file {}" | "could not find standard c++ header {}"
        => Event::HeaderNotFound { header: m.own(0) },
    "error in opening the compiled module file{..}[{}]"
        => Event::HeaderNotFound { header: format!("{}.mod", m.get(1).to_ascii_lowercase()) },
    "^{} file not found" | "^include file {} not found" | "^{}: no such file"
        | "cannot open source file {}" | "cannot open include file: {}"
        | "cannot open module file {}" | "can't open module file {}" | "could not open source file {}"
        | "can't open included file {}" | "cannot open source file: {}" | "no include path in which to search for {}"
        | "^c1083{..}: {..}: " | "^c1083{..}: {}" | "^{} file not" | "^{}: no such" => missing_file(m),
    "unknown warning option {}" | "unrecognized command line option {}" | "unrecognized command-line option {}"
        | "argument unused during compilation: {}" => super::driver::flag_event(m.line, m.get(0), None),
    // Without a HIP install in sight, clang leaves out the header that declares these.
    "undeclared identifier 'max'" | "undeclared identifier 'min'" => m.window.line().has("__clang_cuda_")
        .then_some(Event::ToolkitPartNotFound { part: ToolkitPart::Runtime, vendor: Vendor::Amd }),
    "c1902" | "c1356" | "cannot find mspdb" => compiler_problem(None, Some("cl.exe"), CompilerProblem::FailsTest),
    "^c1060" | "^c1076" | "^c3859" | "^c1002" => Event::OutOfMemory { program: Some("cl.exe".into()) },
    "c1041" | "c1033" => Event::PermissionDenied { path: quoted(m) },
    "c1034{..}: {}: no include path" => Event::HeaderNotFound { header: m.own(1) },
    "is unavailable: introduced in macos {}" | "is only available on macos {}"
        => Event::VersionRejected { subject: "MACOSX_DEPLOYMENT_TARGET".into(), found: None, wanted: m.optional(0) },
    "^c1085" | "^c1088" => Event::DiskFull { path: quoted(m) },
    "c1047" | "c1900" => Event::UnreadableObject {
        file: quoted(m).filter(|name| name.contains('.')),
        reason: Unreadable::Version { producer: None, reader: None },
    },
    "^symbol {} is already defined"
        => Event::DuplicateSymbol {
            symbol: Symbol { name: m.own(0), ..Symbol::default() },
            objects: Vec::new(),
            sections: Vec::new(),
        },
    "c1128" | "too many sections" | "file too big" => Event::RelocationOverflow {
        relocation: "the section count (use /bigobj or -Wa,-mbig-obj)".into(),
        symbol: None,
        object: None,
    },
    "internal compiler error{..}" | "^internal error{..}" | "c1001{..}" | "error in backend{..}" | "cannot select{..}"
        => super::driver::crashed(None, m.line),
});

fn quoted(found: &Match) -> Option<String> {
    first_quoted(&found.line.text).map(str::to_owned)
}

fn stale_interface(found: &Match) -> Event {
    let what = quoted(found).unwrap_or_else(|| "a precompiled header or module".to_owned());
    Event::StaleState { what, reason: Staleness::OldOutput }
}

fn missing_file(found: &Match) -> Option<Event> {
    let name = match found.line.starts("c1083") {
        true => first_quoted(&found.line.text)
            .map(str::to_owned)
            .or_else(|| found.window.ahead(1).find_map(|next| first_quoted(&next.text).map(str::to_owned)))
            .or_else(|| found.optional(1))?,
        false => found.own(0),
    };
    if name.is_empty() || found.line.has("no such package") || found.line.has("no such target") {
        return None;
    }
    if found.line.has("invalid argument") {
        return Some(Event::CommandGarbled { sign: Garbling::Unexpanded, word: Some(name) });
    }
    // clang words it so only for an #include.
    let is_source = path::is_source(&name) && !found.line.has("' file not")
        || path::is_object(&name)
        || path::has_extension(&name, &["d", "pch"]);
    Some(if is_source {
        Event::SourceNotFound { path: name, kind: SourceKind::File }
    } else {
        Event::HeaderNotFound { header: name }
    })
}
