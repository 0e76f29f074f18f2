mod proof;

use std::path::Path;

use buildwhy_evidence::gpu::opencl::{Driver, Registry, State, is_icd};
use buildwhy_evidence::load::{Binary, Fault, Misfit, Setting, folder_of};
use buildwhy_model::words::quoted;
use buildwhy_model::{CauseId, Environment, Event, Evidence, Finding, Fix, Remedy, Vendor, Wanted, path};
pub(super) use proof::prove;

use super::{as_root, doctor, may_be_linux};
use crate::Case;
use crate::causes::clues::{after_failed_start, gathered};
use crate::causes::{Cause, load};

pub const CAUSE: Cause = Cause {
    explanation: "The OpenCL loader found no driver that it could use. None is registered in /etc/OpenCL/vendors, or \
        the registered library or one of its dependencies fails to load, which the loader does not report. \
        Install the GPU vendor's driver, or mend its .icd file.",
    diagnose,
};

const MOST_OTHER_FAULTS: usize = 3;
const MOST_UNREGISTERED: usize = 2;

fn diagnose(case: &Case) -> Vec<Finding> {
    let Some((_, clues)) = gathered(case, |event| (*event == Event::NoOpenClPlatform).then_some(())) else {
        return Vec::new();
    };
    let environment = case.environment();
    let summary = "OpenCL found no platform: no driver is registered, or the registered one fails to load.";
    let finding = Finding::likely(CauseId::OpenclNoPlatform, summary).culprit("OpenCL ICD");
    let fixes = if may_be_linux(environment) {
        let amds = (environment.vendor == Some(Vendor::Amd)).then(|| Wanted::Runtime("AMD OpenCL driver".into()));
        let install = Fix::new(
            "Without an .icd file in /etc/OpenCL/vendors, install the GPU vendor's OpenCL driver, or PoCL for the CPU; \
             libOpenCL alone is only the loader.",
        );
        let check =
            Fix::new("With one, see that it names the driver's library, and that ldd finds all which that needs.");
        vec![install.by_any(amds), check]
    } else {
        vec![Fix::new("Install the GPU vendor's current driver, which registers its OpenCL platform.")]
    };
    vec![finding.fixes(fixes).fixes(doctor(environment)).causing(after_failed_start(case, &clues)).explaining(clues)]
}

fn word(path: &Path) -> String {
    quoted(&path.to_string_lossy())
}

fn write_name(name: &str, file: &Path) -> Remedy {
    as_root(format!("echo {} > {}", quoted(name), word(file)))
}

/// Why no platform shows, for a registry without a working driver.
pub(super) fn of_registry(registry: &Registry) -> Finding {
    let mut failures = registry.drivers.iter().filter_map(of_driver);
    let finding = failures.next().unwrap_or_else(|| none_registered(registry));
    finding
        .evidence(registry.setting.as_ref().map(Setting::evidence))
        .notes(failures.take(MOST_OTHER_FAULTS).map(|other| other.summary))
}

fn none_registered(registry: &Registry) -> Finding {
    let (folder, unregistered) = (&registry.folder, &registry.unregistered);
    let mut summary = format!("No OpenCL driver is registered: there is no .icd file in {}", folder.shown);
    summary += &registry.setting.as_ref().map_or(".".into(), |setting| format!(", which {} names.", setting.name));
    match unregistered.first() {
        Some(first) if first.path == folder.path => summary += " That is a file, and this loader wants a folder.",
        Some(first) => summary += &format!(" {} exists, and the loader does not read it.", first.shown),
        None => {}
    }
    let register = |found: &Binary| {
        let stem = path::link_name(found.name()).split('.').next().unwrap_or_default();
        let file = folder.path.join(format!("{stem}.icd"));
        let write = match path::is_shared_library(found.name()) {
            true => write_name(&found.path.to_string_lossy(), &file),
            false => as_root(format!("cp {} {}", word(&found.path), word(&file))),
        };
        let create = Remedy::command(["sudo", "mkdir", "-p", &folder.path.to_string_lossy()]);
        Fix::new(format!("Register {} as {}.", found.shown, file.display())).by(create).by(write)
    };
    let elsewhere = unregistered.iter().find(|found| is_icd(&found.path)).map(|file| {
        Fix::new(format!("Point OCL_ICD_VENDORS at {}, which has {}.", file.shown_folder(), file.name()))
            .by(Remedy::variable("OCL_ICD_VENDORS", format!("{}/", folder_of(&file.path).display())))
    });
    let others = unregistered.iter().filter(|found| found.path != folder.path);
    let mut fixes: Vec<_> = others.take(MOST_UNREGISTERED).map(register).collect();
    fixes.splice(if registry.setting.is_some() { 0..0 } else { fixes.len()..fixes.len() }, elsewhere);
    Finding::proven(CauseId::OpenclNoPlatform, summary)
        .culprit(&folder.shown)
        .culprits(unregistered.first().map(Binary::name))
        .fixes(fixes)
}

/// `None` when it loads.
pub(super) fn of_driver(driver: &Driver) -> Option<Finding> {
    let (file, library) = (driver.file.as_ref().map_or("The variable", |file| &file.shown), &driver.library);
    let no_platform = |summary: String| Finding::proven(CauseId::OpenclNoPlatform, summary);
    let names = |rest: &str| no_platform(format!("{file} names {library}{rest}."));
    let name_a_driver = Fix::new(format!("Write the path of the driver's shared library into {file}."));
    let finding = match &driver.state {
        State::Loads(_) => return None,
        State::Empty => no_platform(format!("{file} names no library.")).fix(name_a_driver),
        State::Unreadable => {
            no_platform(format!("{file} cannot be read.")).fix(Fix::new(format!("Restore {file}, readable by all.")))
        }
        State::Padded => names(" with a carriage return or blanks beside it, which count as part of the name").fix(
            Fix::new(format!("Rewrite {file} with the name alone and a Unix line ending."))
                .by_any(driver.file.as_ref().map(|icd| write_name(library, &icd.path))),
        ),
        State::Absent { elsewhere: Some(copy) } => {
            names(&format!(", which the loader does not find. The library is at {}", copy.shown))
                .fix(repoint(driver, copy))
        }
        State::Absent { elsewhere: None } => names(", which is not installed")
            .fix(Fix::new(format!("Install the driver that has {library}, or remove {file}."))),
        State::ForOtherCpu => names(", which is built for another CPU or word size").fix(name_a_driver),
        State::NotADriver(found) => {
            let lack = format!("{} does not export clGetExtensionFunctionAddress", found.name());
            names(&format!(", which is no OpenCL driver: {lack}")).fix(name_a_driver)
        }
        State::Broken(fault) => broken(driver, file, fault),
    };
    let evidence = driver.file.as_ref().map(|file| Evidence::file(&file.shown, Some(1), library));
    Some(finding.culprit(path::file_name(library)).culprits(driver.file.as_ref().map(Binary::name)).evidence(evidence))
}

fn repoint(driver: &Driver, to: &Binary) -> Fix {
    let file = driver.file.as_ref();
    Fix::new(format!("Name {} in {}.", to.shown, file.map_or("the variable", |file| &file.shown)))
        .by_any(file.map(|file| write_name(&to.path.to_string_lossy(), &file.path)))
}

fn broken(driver: &Driver, file: &str, fault: &Fault) -> Finding {
    let inner = load::finding(fault, &Environment::default());
    match fault {
        Fault::Misfit(Misfit { file: misfit, what, real_library, .. })
            if misfit.name() == path::file_name(&driver.library) =>
        {
            let summary = format!(
                "{file} names {}, which is {what}. OpenCL loads only shared libraries, and skips others silently.",
                misfit.shown
            );
            Finding::proven(CauseId::NotASharedObject, summary)
                .fixes(real_library.as_ref().map_or(inner.fixes, |real| vec![repoint(driver, real)]))
        }
        _ => {
            let summary = format!("The OpenCL driver in {file} does not load. {}", inner.summary);
            inner.reworded(&summary)
        }
    }
}
