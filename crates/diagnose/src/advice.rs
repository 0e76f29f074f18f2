//! Advice that several causes share.

use buildwhy_model::{Environment, Finding, Fix, Remedy, Setting, Wanted, Wrapper};
use buildwhy_project::project::Place;

/// For an error that several faults give, and that a log alone cannot assign to one. Its first fix names the check
/// that tells them apart. With the machine at hand, the proofs have looked.
pub fn undecided(finding: Finding, environment: &Environment, settle: &str) -> Finding {
    if is_at_hand(environment) { finding } else { finding.doubted(settle) }
}

/// Whether more than the log is known: the command that failed, or its build tree.
pub fn is_at_hand(environment: &Environment) -> bool {
    environment.invocation.is_some() || environment.tree.is_some()
}

/// With only a log and no sign of a packager, the reader mostly wants the program and does not edit it.
pub fn is_for_end_user(environment: &Environment) -> bool {
    !is_at_hand(environment) && !is_packaged(environment)
}

/// Whether a distribution's tool runs the build, so that its recipe and not the machine must change.
pub fn is_packaged(environment: &Environment) -> bool {
    let packagers = [Wrapper::Nix, Wrapper::Portage, Wrapper::Rpmbuild, Wrapper::Dpkg, Wrapper::Makepkg];
    packagers.into_iter().any(|packager| environment.under(packager))
}

/// pip compiles a package only when it finds no wheel for this Python.
pub fn take_a_wheel(environment: &Environment) -> Option<Fix> {
    (environment.under(Wrapper::Pip) && !is_packaged(environment)).then(|| {
        Fix::new(
            "If pip is building a published package, get a prebuilt wheel instead: upgrade pip and the package, or \
             use an older Python that it has wheels for.",
        )
    })
}

/// Many a setup.py compiles the C that it ships only where it cannot import Cython, as in an isolated build.
pub fn regenerate_with_cython(environment: &Environment) -> Option<Fix> {
    (environment.under(Wrapper::Pip) || environment.under(Wrapper::Uv)).then_some(())?;
    let cython = if environment.has("python", ">=3.13") { "cython" } else { "cython<3" };
    let fix = Fix::new("If Cython wrote that file, have setup.py write it again with a newer Cython.")
        .by(Wanted::Python(cython.into()))
        .by(Wanted::Python("setuptools".into()))
        .by(Wanted::Python("wheel".into()));
    Some(
        fix.by(Remedy::variable("CYTHON_FORCE_REGEN", "1"))
            .by(Setting::Argument { word: "--no-build-isolation".into() }),
    )
}

pub fn for_kernel_module() -> Fix {
    Fix::new(
        "Update the module to a release or patch that supports this kernel, or boot an older kernel that it supports.",
    )
}

/// " (CMakeLists.txt:12)", or nothing.
pub fn at(place: Option<&Place>) -> String {
    place.map(|place| format!(" ({place})")).unwrap_or_default()
}
