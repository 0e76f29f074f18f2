mod by_name;
mod defined;
mod windows;

use buildwhy_formats::demangle::{qualified_name, readable};
use buildwhy_model::words::distinct;
use buildwhy_model::{CauseId, Event, Finding, Fix, Remedy, path};
pub(super) use defined::shown;
pub(super) use windows::shown as dll_shown;

use self::by_name::Gap;
use super::consequences::consequences;
use super::origin::Origin;
use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::grouped;
use crate::causes::machine::mixed_installs::is_across_releases;

pub const CAUSE: Cause = Cause {
    explanation: "The loader found every library, but none of them defines a symbol that one of them needs. That \
        library was linked without a dependency, or was built against another release of it than the one \
        now loaded. Link the dependency, or rebuild against the copy that is in use.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    let groups = grouped(case, |clue| match clue.event {
        Event::SymbolNotFoundAtLoad { symbol, library, program } if !is_across_releases(case, clue) => {
            Some(library.as_deref().or(program.as_deref()).map(path::file_name).ok_or(&symbol.name))
        }
        Event::ExportNotFound { symbol, .. } => Some(Err(symbol)),
        _ => None,
    });
    let findings = groups.into_iter().filter_map(|(_, clues)| {
        let callers = &clues[0].entry.related;
        let finding = match clues[0].event {
            Event::SymbolNotFoundAtLoad { symbol, library, program } => {
                let file = library.as_deref().or(program.as_deref());
                Gap::new(&symbol.name, symbol.version.as_deref(), file, callers).finding(case.environment())
            }
            Event::ExportNotFound { symbol, library } => not_exported(symbol, library.as_deref(), callers),
            _ => return None,
        };
        let others = clues.iter().filter_map(|clue| match clue.event {
            Event::SymbolNotFoundAtLoad { symbol, .. } => Some(qualified_name(&readable(&symbol.name))),
            _ => None,
        });
        Some(finding.culprits(distinct(others)).causing(consequences(case, &clues)).explaining(clues))
    });
    findings.collect()
}

/// The library has loaded, and lacks a name that the program then looks up in it.
fn not_exported(symbol: &str, library: Option<&str>, callers: &[String]) -> Finding {
    let name = library.map_or("The library", path::file_name);
    let edit = Remedy::SourceEdit { change: None };
    let finding = |summary: String| {
        Finding::likely(CauseId::UnresolvedAtLoad, summary).culprit(symbol).culprits(library.map(path::file_name))
    };
    if let Some(module) = symbol.strip_prefix("PyInit_") {
        let rename = format!(
            "Delete it and rebuild it with the Python that imports it: one built for Python 2 or PyPy has another \
             entry point. If you wrote it, give the module in the source (PYBIND11_MODULE, PyInit_ or #[pymodule]) \
             the name {module}, as its file has."
        );
        return finding(format!(
            "The file of the module {module} loads, and does not export its entry point {symbol}."
        ))
        .fix(Fix::new(rename).by(edit))
        .fix(Fix::new("If it is a plain library and no Python module, load it with ctypes and do not import it."));
    }
    if matches!(path::link_name(name), "cuda" | "nvcuda" | "nvidia-ml" | "nvml") {
        let update = format!(
            "Update the NVIDIA driver, which {name} is part of, or go back to an older release of the package that \
             calls {symbol}."
        );
        return finding(format!("The NVIDIA driver's {name} lacks {symbol}: the driver is older than its caller."))
            .fix(Fix::new(update));
    }
    let is_known = buildwhy_knowledge::library_for_symbol(symbol).is_some();
    let (caller, is_installed) = (Origin::of(None, callers), name.contains(".so.") || is_known);
    let update = Fix::new(format!(
        "Load the release of the library that {} was written for; if {symbol} is new, update the library, or \
         install bindings of the library's own release.",
        caller.name()
    ));
    let export = Fix::new(format!("If you build the library, declare {symbol} extern \"C\" and export it.")).by(edit);
    finding(format!("{name} loads, and does not export {symbol}, which {} looks up in it.", caller.name()))
        .fixes(if caller.is_package() || is_installed { [update, export] } else { [export, update] })
}
