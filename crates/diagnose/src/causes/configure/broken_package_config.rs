use buildwhy_model::{CauseId, Event, Finding, Fix, Remedy, Wanted, path};

use super::stale_build_dir::is_in_throwaway_environment;
use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, is_vague};

pub const CAUSE: Cause = Cause {
    explanation: "A dependency's CMake config or pkg-config file was found, and it names a file, folder or target \
        that is not there. The package was split, moved or partly removed after it was installed. Install the part \
        that is absent, or point the build at a complete copy.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    let broken = case.clues().find_map(|clue| match clue.event {
        Event::PackageConfigBroken { package, file } => Some((clue, package, file)),
        _ => None,
    });
    let Some((clue, package, file)) = broken else { return Vec::new() };
    let package = package.split("::").next().unwrap_or(package);
    let summary = format!("The installed CMake config of {package} names {file}, which does not exist.");
    // Distributions split one project's files over several packages, and its config names them all.
    let is_distributions =
        file.starts_with("/usr/") && !file.starts_with("/usr/local/") && !is_in_throwaway_environment(file);
    let install = is_distributions.then(|| {
        Fix::new(format!("Install the package that holds {}.", path::file_name(file)))
            .by(Wanted::File(file.trim_start_matches("/usr/").to_owned()))
    });
    let reinstall = format!(
        "Install {package} again where it now stands, or put the root of a complete copy first in \
         CMAKE_PREFIX_PATH. If a fresh copy names the same path, it was packaged so: take another release."
    );
    let finding = Finding::likely(CauseId::BrokenPackageConfig, summary)
        .culprits([package, path::file_name(file)])
        .fixes(install)
        .fixes(
            file.contains("/SDKs/MacOSX")
                .then(|| Fix::new("An update of Xcode has replaced that SDK: configure afresh.").by(Remedy::Clean)),
        )
        .fix(Fix::new(reinstall))
        .fix(Fix::new("If the package has moved since the last configure, configure afresh.").by(Remedy::Clean));
    let follows = |event: &Event| {
        is_vague(event) || matches!(event, Event::PackageNotFound { .. } | Event::PackageConfigBroken { .. })
    };
    vec![finding.explaining([clue]).causing(around(case, &[clue], Reach::SOON_AFTER, follows))]
}
