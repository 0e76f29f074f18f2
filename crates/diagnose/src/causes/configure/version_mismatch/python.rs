//! A name that Python code asks of a module, and that the installed release lacks.

use buildwhy_knowledge::{api_change, python_module};
use buildwhy_model::{CauseId, Clue, Environment, Finding, Fix, Wrapper};

use crate::causes::load::origin::python_packages;

/// The modules of Python's own library in which releases have added or removed names that builds use.
const PYTHONS_OWN: &str = "argparse ast asyncio base64 cgi collections configparser contextlib dataclasses datetime \
    distutils enum fractions functools gettext hashlib html importlib inspect itertools locale logging math os pathlib \
    pkgutil platform re shutil ssl subprocess sys sysconfig tarfile threading time types typing unittest urllib";

pub fn name_missing(environment: &Environment, package: &str, name: &str, clue: Clue) -> Finding {
    if is_in_every_release(package, name) {
        return hollow(package, name);
    }
    let (callers, is_import) = (python_packages(&clue.entry.related), clue.entry.mentions("ImportError"));
    let caller = callers.iter().copied().find(|caller| *caller != package);
    let user = caller.map_or_else(|| format!("the code that uses {name} (the traceback's last file)"), str::to_owned);
    let is_pythons = PYTHONS_OWN.split_whitespace().any(|own| own == package);
    let distribution = python_module(package).and_then(|module| module.pip).unwrap_or(package);
    let owner = if is_pythons { "Python" } else { package };
    let installed =
        environment.version(&owner.to_lowercase()).map_or(owner.to_owned(), |version| format!("{owner} {version}"));
    let summary = format!(
        "{} uses {name} of {package}, which the installed {installed} does not have: it was written for another \
         release.",
        caller.unwrap_or("The code")
    );
    let finding = Finding::likely(CauseId::VersionMismatch, summary).culprits([owner, name]).culprits(caller);
    if let Some(change) = api_change(&format!("{package}.{name}")) {
        return finding.fix(Fix::new(change.advice));
    }
    let fixes = match () {
        () if is_pythons => {
            vec![format!(
                "Upgrade {user} to a release for this Python. If it is up to date, run it with the Python that it \
                 names: a newer one if {name} is new, else an older one."
            )]
        }
        // An isolated build takes the newest release of whatever it needs.
        () if environment.under(Wrapper::IsolatedBuild) => {
            vec![format!("Hold the build to an older {package}, one that has {name}, with a build constraint.")]
        }
        // Its own files import each other, and disagree only when they are of two releases.
        () if callers.first() == Some(&package) && is_import => vec![format!(
            "Restart Python, if {package} was upgraded while it ran. Otherwise install {package} again, with pip's \
             --force-reinstall, after uninstalling any second copy."
        )],
        () => vec![
            format!(
                "Upgrade both {distribution} and {user}: one of them is behind. If the error stays, or {package} must \
                 stay, move the newer of the two back to the release that was current when the other came out."
            ),
            format!("In your own code, look in the release notes of {package} for what takes the place of {name}."),
        ],
    };
    let settle = format!(
        "Look {name} up in the release notes of {owner}; a misspelt name, or a file of yours called \
        {package}.py, reads the same."
    );
    finding.fixes(fixes.into_iter().map(Fix::new)).doubted(settle)
}

fn is_in_every_release(package: &str, name: &str) -> bool {
    matches!(
        (package, name),
        ("torch", "Tensor" | "nn" | "cuda" | "version" | "__version__")
            | ("numpy", "ndarray" | "array" | "__version__")
    )
}

/// Python imports a folder without `__init__.py` as an empty package.
fn hollow(package: &str, name: &str) -> Finding {
    let summary = format!(
        "The {package} that was imported lacks {name}, which every release has: it is damaged, or is not the real one."
    );
    let fix = format!(
        "Rename any {package}.py or folder {package} beside your script. If there is none, uninstall {package}, delete \
         what is left of its folder in site-packages, and install it again."
    );
    Finding::likely(CauseId::MixedInstalls, summary).culprits([package, name]).fix(Fix::new(fix))
}
