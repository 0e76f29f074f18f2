//! A wheel, read where it lies.

use std::path::PathBuf;

use buildwhy_evidence::load::wheel::{InstalledWheel, LinuxWheel, Provider, WheelNeed};
use buildwhy_evidence::load::windows::DllLoader;
use buildwhy_evidence::load::{Image, Rule};
use buildwhy_formats::load::{ElfKind, NotElf};
use buildwhy_formats::wheel::WheelError;
use buildwhy_model::machine::{Bytes, Machine};
use buildwhy_model::path::{file_name, has_extension};
use buildwhy_model::words::{self, distinct};
use buildwhy_model::{CauseId, Finding, Order};
use buildwhy_project::project::shown;
use rustc_hash::FxHashSet;

use super::gpu::Carried;
use super::inspection::{Inspection, Library};
use super::windows;
use crate::causes::load::wheel_findings;

const MOST_FINDINGS: usize = 6;

pub(super) fn add(to: &mut Inspection, bytes: Bytes) -> Result<(), WheelError> {
    let wheel = InstalledWheel::open(bytes)?;
    let (loader, mut linux, mut for_windows) = (DllLoader::new(&wheel), LinuxWheel::default(), Vec::new());
    let is_for = |system: &str| wheel.platforms.iter().any(|platform| platform.contains(system));
    to.kind = format!("wheel for {}", wheel.platforms.join(", "));
    for (name, path) in wheel.binaries()? {
        let bytes = wheel.contents(name)?;
        match Image::parse(bytes.clone()) {
            Ok(image) if image.arch.is_gpu() || image.kind == ElfKind::Object => continue,
            // A wheel for any system may carry helpers for each.
            Ok(image) if is_for("linux") => linux.add(name, &image),
            Err(NotElf::Windows) if is_for("win") && loader.image(&path).is_ok() => for_windows.push(path.clone()),
            _ => continue,
        }
        to.binaries.push(name.to_owned());
        let carried = Carried::read(&wheel, &path, &bytes);
        // Code that kpack has moved out comes in other wheels, one for each GPU.
        if !carried.targets().is_empty() {
            let targets = to.carry(name.to_owned(), carried, false);
            to.gpu_targets = distinct(to.gpu_targets.drain(..).chain(targets));
        }
    }
    let needs = linux.needs(&wheel);
    to.require(linux.newest_versions());
    to.libraries = needs.iter().map(library).collect();
    to.findings = wheel_findings(file_name(&to.path), &wheel, &linux, &needs);
    add_windows(to, &wheel, &loader, for_windows);
    Ok(())
}

fn library(need: &WheelNeed) -> Library {
    let (path, found_by) = match &need.provider {
        Provider::Bundled(path) => (Some(path.into()), Some(Rule::Bundled)),
        Provider::System => (None, Some(Rule::Default)),
        Provider::Installed => (None, Some(Rule::Assumed)),
        Provider::Unreachable(_) | Provider::Nobody => (None, None),
    };
    Library { name: need.library.clone(), path, found_by, ..Library::default() }
}

/// Modules and programs first; a DLL is loaded on its own only if none of them needs it.
fn add_windows(to: &mut Inspection, wheel: &InstalledWheel, loader: &DllLoader, mut binaries: Vec<PathBuf>) {
    let is_dll = |path: &PathBuf| has_extension(&path.to_string_lossy(), &["dll"]);
    binaries.order_by(is_dll);
    let (mut reached, mut listed, mut reported) = (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
    for path in &binaries {
        let Some(process) = (!reached.contains(path)).then(|| loader.load(path).ok()).flatten() else { continue };
        reached.extend(process.modules.iter().filter_map(|module| module.path.clone()));
        for module in
            process.modules[1..].iter().filter(|it| listed.insert((it.name.to_lowercase(), it.rule.is_some())))
        {
            let inside = module.path.as_ref().map(|path| shown(path, &wheel.current_dir()).into());
            to.libraries.push(Library { path: inside, needed_by: None, ..windows::library(module) });
        }
        for finding in crate::causes::load::dll_findings(loader, &process) {
            let is_new = reported.insert((finding.cause, finding.culprits.first().cloned()));
            to.findings.extend(is_new.then(|| weighed(finding, wheel, is_dll(path))));
        }
    }
    // The list of libraries shows the rest.
    to.findings.order_by(|finding| std::cmp::Reverse(finding.confidence));
    to.findings.truncate(MOST_FINDINGS);
}

fn weighed(finding: Finding, wheel: &InstalledWheel, is_unused_dll: bool) -> Finding {
    if is_unused_dll {
        finding.doubted("No module of the wheel imports that DLL, so it matters only if the package opens it itself.")
    } else if finding.cause == CauseId::SharedLibraryNotFound && !wheel.requires.is_empty() {
        let others = words::listed(&wheel.requires);
        finding.doubted(format!("A wheel that it requires ({others}) may bring it: inspect the installed module."))
    } else {
        finding
    }
}
