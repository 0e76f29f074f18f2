//! Someone who only installs a published package does not edit it, and needs a release that builds.

use buildwhy_model::{CauseId, Environment, Finding, Fix, Platform, Remedy, Wrapper};

use crate::advice::{is_for_end_user, take_a_wheel};
use crate::causes::load::origin::gem_in;

/// A package that an installer compiles on the user's machine.
#[derive(Clone, Copy)]
enum Published<'a> {
    /// As `serde-1.0.1`.
    Crate(&'a str),
    /// A crate that the log names only as what did not build, so that it may be the user's own.
    NamedCrate(&'a str),
    Wheel(Option<&'a str>),
    Gem(&'a str),
    PhpExtension(&'a str),
    NodeModule,
    RPackage,
}

/// `file` is where the finding's chief error is.
pub fn add_advice(finding: &mut Finding, file: &str, environment: &Environment) {
    use CauseId::*;
    if !is_for_end_user(environment) {
        return;
    }
    let is_about_tools = matches!(finding.cause, WrongArchitecture | UnsupportedFlag | CompilerBroken);
    if environment.under(Wrapper::R) && is_about_tools && finding.source.is_none() {
        let file = if environment.platform == Some(Platform::Windows) { "Makevars.win" } else { "Makevars" };
        let advice =
            format!("If you have a ~/.R/{file}, move it aside: the compilers and flags in it outlive upgrades.");
        return finding.fixes.insert(0, Fix::new(advice));
    }
    if environment.under(Wrapper::Cargo)
        && matches!(finding.cause, LibraryNotFound | PackageNotFound)
        && finding.source.is_none()
        && environment.vendor.is_none()
    {
        let own_copy = "Many -sys crates can compile their own copy: turn on the crate's feature `bundled` or \
            `vendored`.";
        return finding.fixes.insert(finding.fixes.len().min(1), Fix::new(own_copy));
    }
    let file = file.replace('\\', "/");
    let Some(package) = Published::of(environment, &file) else { return };
    let Some(place) = place_for(package, finding, environment) else { return };
    let vaguer = take_a_wheel(environment);
    finding.fixes.retain(|fix| Some(fix) != vaguer.as_ref());
    // A package that has wheels seldom needs only the one tool that it misses first.
    if let (Published::Wheel(Some(name)), CauseId::ToolMissing, None, [first, ..]) =
        (package, finding.cause, &finding.source, &mut finding.fixes[..])
    {
        first.summary +=
            &format!(" If {name} has wheels for other Pythons, try the next fix first: it compiles nothing.");
    }
    finding.fixes.insert(place.min(finding.fixes.len()), Fix::new(package.advice()));
}

/// Where among its fixes another release belongs, if that may help at all.
fn place_for(package: Published, finding: &Finding, environment: &Environment) -> Option<usize> {
    use CauseId::*;
    let first = finding.fixes.first().map(|fix| &fix.remedy);
    let is_left_to_them = match first {
        Some(Remedy::SourceEdit { .. } | Remedy::BuildEdit { .. }) => true,
        Some(Remedy::Manual) => finding.source.is_none(),
        _ => false,
    };
    // What GPU code lacks is mostly a fitting toolkit or PyTorch, not a release.
    let is_for_gpu = environment.vendor.is_some() || environment.under(Wrapper::PyTorch);
    let is_wheel = matches!(package, Published::Wheel(_));
    let comes_first = match finding.cause {
        LogIncomplete if matches!(package, Published::NamedCrate(_)) => return Some(1),
        _ if matches!(package, Published::NamedCrate(_)) => return None,
        // Its advice has a flag for them already.
        MissingInclude => false,
        SourceError | ApiMismatch | LanguageStandard | WarningAsError | MissingDefinition => is_left_to_them,
        StepFailed => is_left_to_them && is_wheel,
        // A wheel needs none of the tools.
        UnsupportedFlag | CompilerCrash | KnownBug if is_wheel && !is_for_gpu => true,
        MissingHeader | LibraryNotFound
            if is_wheel && !is_for_gpu && environment.platform == Some(Platform::Windows) =>
        {
            true
        }
        ToolMissing | CompilerBroken | VersionMismatch if is_wheel && !is_for_gpu => return Some(1),
        _ => return None,
    };
    Some(if comes_first && !is_for_gpu { 0 } else { finding.fixes.iter().take_while(|fix| !fix.workaround).count() })
}

impl<'a> Published<'a> {
    fn of(environment: &'a Environment, file: &'a str) -> Option<Self> {
        let project = environment.project.as_deref();
        let below = |folder: &str| file.split_once(folder).map(|(_, rest)| rest.split('/'));
        let by_file = (below(".cargo/registry/src/").and_then(|mut folders| folders.nth(1)).map(Self::Crate))
            .or_else(|| below("/pear/temp/")?.next().map(Self::PhpExtension))
            .or_else(|| gem_in(file).map(Self::Gem));
        by_file.or(match () {
            () if environment.under(Wrapper::WheelBuild) => Some(Self::Wheel(project)),
            () if environment.under(Wrapper::NodeGyp) => Some(Self::NodeModule),
            () if environment.under(Wrapper::R) => Some(Self::RPackage),
            () => project.filter(|_| environment.under(Wrapper::Cargo)).map(Self::NamedCrate),
        })
    }

    fn advice(self) -> String {
        match self {
            Self::Crate(release) => format!(
                "{release} is a published crate. With `cargo install`, pass --locked (if you did, leave it out), or \
                 take a newer release. In a project, move to a release of it that builds here, with `cargo update`."
            ),
            Self::NamedCrate(name) => format!(
                "If {name} is a dependency, take its newest release (`cargo update` stays within the versions that \
                 Cargo.toml allows). If it binds a system library, take the release for that library's version."
            ),
            Self::Wheel(name) => format!(
                "If you only install {}, take its newest release (loosen any pin), or an older Python, one that it \
                 has wheels for or was written for. It is built here because no wheel of this release fits.",
                name.unwrap_or("the package")
            ),
            Self::Gem(name) => format!(
                "{name} is a published gem: take its newest release (with Bundler, `bundle update` and its name), or \
                 the Ruby that this release was made for."
            ),
            Self::PhpExtension(name) => format!(
                "Take the newest release of the extension {name}, or its repository's head if no release supports this \
                 PHP yet; or use an older PHP."
            ),
            Self::NodeModule => "If you only install this module, take its newest release (`npm ls` shows what pins \
                it), or the Node.js release that it was made for, which may need no compiler."
                .to_owned(),
            Self::RPackage => "If you only install this package, take its newest release, and run update.packages() \
                for those that it builds on. On Windows and macOS, install.packages(type = \"binary\") needs no \
                compiler, and a recent R."
                .to_owned(),
        }
    }
}
