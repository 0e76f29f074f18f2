pub(super) mod proof;
pub(super) mod version_script;

use buildwhy_model::words::quoted;
use buildwhy_model::{
    BuildSystem, CauseId, Environment, Finding, Fix, Language, Linker, Platform, Remedy, SourceChange, Wrapper, path,
};

use super::shared::{BUILD_EDIT, SOURCE_EDIT, system};
use super::undefined::{self, Reading, Undefined};
use crate::Case;
use crate::causes::Cause;
use crate::causes::compile::repair::porting;

pub const CAUSE: Cause = Cause {
    explanation: "One of the project's own symbols is declared and used, but nothing that is linked defines it. Its \
        source file is left out of the target, its body was never written or instantiated, or its library \
        hides it. Compile and link the definition, or export it.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    let symbols = undefined::read_as(case, &[Reading::Unowned]);
    let finding = (!symbols.is_empty()).then(|| {
        let names = symbols.iter().map(|symbol| &symbol.name);
        in_log(&symbols, case.environment()).culprits(names).explaining(undefined::clues(&symbols))
    });
    finding.into_iter().chain(version_script::in_log(case)).collect()
}

fn in_log(symbols: &[Undefined], environment: &Environment) -> Finding {
    let names = undefined::names(symbols);
    let all = |test: fn(&Undefined) -> bool| symbols.iter().all(test);
    if symbols.iter().any(|symbol| ["::staticMetaObject", "::qt_metacall"].iter().any(|end| symbol.name.ends_with(end)))
    {
        let summary = format!("Nothing that is linked defines {names}: the output of Qt's moc is missing.");
        let advice = "Configure again in an empty build folder, so that moc sees each Q_OBJECT. If it stays, list the \
            class's header among the target's sources, with AUTOMOC on; or link the library that has the class.";
        return Finding::likely(CauseId::MissingDefinition, summary).culprit("moc").fix(Fix::new(advice));
    }
    if all(|symbol| symbol.name.starts_with("PyInit_")) && environment.platform == Some(Platform::Windows) {
        let summary = format!("On Windows setuptools exports {names} from an extension, and no source defines it.");
        let advice = "Give the module in the source the Extension's name. A plain library for ctypes needs an empty \
            function of that name, or a build_ext whose get_export_symbols leaves it out.";
        return Finding::likely(CauseId::MissingDefinition, summary).fix(Fix::new(advice).by(SOURCE_EDIT));
    }
    if all(|symbol| symbol.readable.contains("vtable for ")) {
        let summary = format!("The vtable of {names} is missing: nothing linked defines its first virtual function.");
        // An object that the same command compiled cannot be old.
        let advice = if all(|symbol| symbol.referrer.is_some_and(|object| object.file.starts_with("/tmp/"))) {
            "Define that key function (often the destructor), mark it `= 0`, or link its source."
        } else {
            "Build afresh: an old object causes this, and so does a Q_OBJECT class that moc has not seen. If it \
             stays, define that key function (often the destructor), mark it `= 0`, or link its source."
        };
        return Finding::likely(CauseId::MissingDefinition, summary).fix(Fix::new(advice).by(SOURCE_EDIT));
    }
    if all(|symbol| matches!(symbol.name.as_str(), "main" | "WinMain")) {
        let summary = format!("No linked file defines {names}, and the output is a program.");
        let advice = "Add the source that has it, or the test framework's main library (gtest_main). If no program \
            was meant, pass -c or -shared.";
        // collect2 shows that GCC drives the link.
        let verdict = symbols[0].clue.step.verdict.as_ref().map_or("", |(_, text)| text);
        let is_gcc_with_lld = symbols[0].clue.step.linker == Some(Linker::Lld) && verdict.contains("collect2");
        let lto = "If a source has it, drop -fuse-ld=lld or -flto: lld cannot read GCC's LTO objects.";
        let lto = is_gcc_with_lld.then(|| Fix::new(lto));
        return Finding::likely(CauseId::MissingDefinition, summary).fixes(lto).fix(Fix::new(advice).by(BUILD_EDIT));
    }
    let (is_c, first) = (all(|symbol| !symbol.readable.contains('(')), &symbols[0].name);
    let settle = format!(
        "The same message also comes from a library that is left off, too early, hidden or built for another ABI. Run \
         buildwhy in the build tree, or `buildwhy provides {}`.",
        quoted(first)
    );
    let is_of_a_crate = has_release_in_name(first);
    let has_lto = turns_on_lto(environment) || is_of_a_crate;
    let lto = (is_c && (is_of_a_crate || environment.under(Wrapper::Cargo))).then(crate_under_lto);
    let template = "If the code is not yours, update the checkout, and configure in an empty folder, since a list of \
        instances may be stale. Otherwise move the template's definition into its header, or instantiate it \
        explicitly for these arguments.";
    let is_cmake = system(environment) == Some(BuildSystem::CMake);
    let is_plain_cxx = !is_c && all(|symbol| !symbol.readable.contains("::") && !is_template(symbol));
    let add = format!(
        "Add the source file or the library that defines {first} to this target{}, after what uses it.{} If it is \
         there already, update the checkout and build afresh, against the library's release that the project names and \
         with no older copy installed{}; and check that no #if leaves it out.",
        if is_cmake { " (target_sources or target_link_libraries)" } else { "" },
        if is_plain_cxx { " If it is written in C, declare it extern \"C\"." } else { "" },
        if environment.platform == Some(Platform::Windows) { "" } else { " (/usr/local)" }
    );
    let inline = "If it is a C function declared plain `inline`, make it `static inline`; if C and C++ share it, \
        declare it extern \"C\".";
    let functions = symbols.iter().map(|symbol| symbol.name.clone()).collect();
    Finding::possible(CauseId::MissingDefinition, format!("Nothing that is linked defines {names}."), settle)
        .fixes(left_glibc(first))
        .fixes(by_spelling(&symbols[0]))
        .fixes(lto.clone().filter(|_| has_lto))
        .fixes(all(is_template).then(|| Fix::new(template).by(SOURCE_EDIT)))
        .fix(Fix::new(add).by(BUILD_EDIT))
        .fixes(lto.filter(|_| !has_lto))
        .fixes(is_c.then(|| Fix::new(inline).by(SourceChange::InlineDefinition { functions, sources: Vec::new() })))
}

/// Fortran's names, and a C++ variable's, tell what kind of definition is missing.
fn by_spelling(symbol: &Undefined) -> Option<Fix> {
    let name = &symbol.name;
    let is_from_fortran = symbol.clue.file().is_some_and(|file| path::has_extension(file, &["f", "f90", "F", "F90"]));
    Some(Fix::new(match name.strip_prefix("__").and_then(|name| name.split_once("_MOD_")) {
        Some((module, _)) => format!(
            "Link the object or library of the Fortran module {module}; its .mod file only declares. If it is linked, \
             rebuild it with this compiler."
        ),
        None if is_from_fortran && name.ends_with('_') => format!(
            "Link the source or library that defines {}, after what uses it. If that is written in C, call it through \
             bind(C), or name it {name} there.",
            name.trim_end_matches('_')
        ),
        None if name.contains("::") && symbol.readable == *name && !name.contains(' ') => format!(
            "If {name} is a static data member, declare it `inline static` (C++17), or define it in one source. Else \
             link the library that has it."
        ),
        None => return None,
    }))
}

pub(super) fn turns_on_lto(environment: &Environment) -> bool {
    environment.under(Wrapper::Makepkg) || environment.under(Wrapper::Rpmbuild)
}

/// Crates that compile their own C put their name and release before each of its symbols: `ring_core_0_17_8_`.
fn has_release_in_name(symbol: &str) -> bool {
    let parts: Vec<&str> = symbol.split('_').collect();
    let is_number = |part: &str| part.parse::<u8>().is_ok();
    // Kernels have their tile sizes in their names, and those start higher.
    parts.windows(3).any(|run| matches!(run[0], "0" | "1") && is_number(run[1]) && is_number(run[2]))
}

pub(super) fn crate_under_lto() -> Fix {
    let advice = "If CFLAGS has -flto, Rust's linker cannot read a -sys crate's C code: add -ffat-lto-objects \
        (makepkg: options=(!lto)).";
    Fix::new(advice).by(Remedy::compile_flags(Some(Language::C), ["-ffat-lto-objects"]))
}

/// Code that declares a name of the C library by itself notices its removal only when it is linked.
fn left_glibc(name: &str) -> Option<Fix> {
    let change = buildwhy_knowledge::api_change(name).filter(|change| change.removed && change.project == "glibc")?;
    let fix = Fix::new(format!("glibc {} removed {name}. {}", change.version, change.advice));
    Some(fix.by(Remedy::SourceEdit { change: porting(name) }))
}

fn is_template(symbol: &Undefined) -> bool {
    symbol.readable.split('(').next().is_some_and(|name| name.contains('<'))
}
