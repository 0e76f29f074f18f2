//! A program that died of a signal. The log has no cause, but the kind of crash and its place say where to look.

use buildwhy_model::{CauseId, Clue, Environment, Finding, Fix, Platform, Vendor};

use crate::advice::is_packaged;
use crate::causes::load::origin::python_packages;
use crate::rank::with_quote;

const BAD_ADDRESS: [&str; 7] =
    ["segmentation fault", "segfault at", "sigsegv", "bus error", "access violation", "0xc0000005", "-1073741819"];
const BAD_HEAP: [&str; 5] = ["free(): ", "munmap_chunk(): ", "malloc(): ", "double free or", "corrupted "];

pub fn read(environment: &Environment, clue: Clue) -> Option<Finding> {
    let said = clue.entry.quote.to_ascii_lowercase();
    let package = python_packages(&clue.entry.related).first().copied();
    let (what, first) = match () {
        () if said.contains("uncaught target signal") => (
            "crashed under QEMU, which emulates another CPU",
            "Run this step on a machine of that CPU, or cross-compile. Else update QEMU, which lacks some instructions."
                .to_owned(),
        ),
        () if said.contains(" detected ***: terminated") => (
            "was stopped by a check of its buffers",
            "That is a bug of the program, which a newer compiler's checks can bring to light: take its newest \
             release. In your own code, -fsanitize=address shows the line."
                .to_owned(),
        ),
        () if BAD_HEAP.iter().any(|start| said.starts_with(start)) => {
            ("damaged its heap", other_releases(environment, package))
        }
        () if BAD_ADDRESS.iter().any(|words| said.contains(words)) => {
            ("crashed on a bad address", other_releases(environment, package))
        }
        () => return None,
    };
    let who = package.map_or("A program".to_owned(), |package| format!("Native code that {package} calls"));
    let trace = match environment.platform {
        Some(Platform::Windows) => "Event Viewer's Application log names the faulting module.",
        Some(Platform::MacOs) => "The crash report in Console names the library that crashed.",
        _ => "Run it under `gdb -batch -ex run -ex bt --args` to find the library that crashed.",
    };
    let settle = "Get a backtrace, and see whose code the first frames are.";
    let finding = Finding::possible(CauseId::StepFailed, format!("{who} {what}; the log does not show why."), settle)
        .culprits(package.or(clue.step.target.as_deref()))
        .fixes((!is_packaged(environment)).then(|| Fix::new(first)))
        .fix(Fix::new(trace));
    Some(with_quote(finding, &clue.entry.quote))
}

/// Released code seldom crashes by itself, and often with libraries that it was not built for.
fn other_releases(environment: &Environment, package: Option<&str>) -> String {
    let search_path = if environment.platform == Some(Platform::Windows) { "PATH" } else { "LD_LIBRARY_PATH" };
    let again = match package {
        Some(package) => format!("Install {package} again in a new environment, from one source"),
        None => "Rebuild the program from clean, or install it again".to_owned(),
    };
    let gpu = match environment.vendor {
        Some(Vendor::Amd) => " If the CPU has graphics too, choose the card with HIP_VISIBLE_DEVICES.",
        Some(Vendor::Nvidia) => " Update the GPU's driver too.",
        None => "",
    };
    format!(
        "{again}, and keep other copies of its libraries out of {search_path}. If it stays, take its newest release, \
         or the one before the update that brought this on.{gpu}"
    )
}
