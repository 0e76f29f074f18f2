//! What to do about a library that dyld does not find.

use buildwhy_knowledge::library_for_link_name;
use buildwhy_model::path::{file_name, link_name};
use buildwhy_model::{BuildSystem, Environment, Fix, Platform, Remedy, Wanted};

use crate::causes::load::origin::Origin;

pub(super) fn fixes(environment: &Environment, library: &str, origin: Origin) -> Vec<Fix> {
    let name = file_name(library);
    if library.starts_with("/System/Library/") || library.starts_with("/usr/lib/") {
        return vec![Fix::new(format!(
            "Only macOS itself puts files there, and this release lacks {name}. Get a build of {} for your macOS, or \
             rebuild it here; if the library is newer than your macOS, upgrade that.",
            origin.name()
        ))];
    }
    if library.contains("/R.framework/Versions/") && name.starts_with("libR") {
        let stale = "It was built for another release of R. In a source folder, first delete src/*.o and src/*.so.";
        return vec![origin.rebuild_because(stale, "the installed R")];
    }
    let known = library_for_link_name(link_name(name));
    let wanted =
        known.filter(|_| environment.platform == Some(Platform::MacOs)).map(|it| Wanted::Runtime(it.name.into()));
    // Homebrew keeps each formula's files under its name.
    let formula =
        ["/homebrew/opt/", "/local/opt/"].iter().find_map(|root| library.split_once(root)?.1.split('/').next());
    let project = formula.or(known.map(|known| known.name)).unwrap_or(name);
    // Homebrew offers only the newest release under a formula's own name.
    let is_numbered = link_name(name).contains('.');
    let install = Fix::new(match project == name {
        true => format!("Install what provides {library}."),
        false => format!("Install {project}, in the release that has {name}."),
    });
    let install = install.by_any(wanted.filter(|_| !is_numbered));
    if !library.starts_with('@') {
        let target = format!("the installed {project}");
        let upgraded = format!("Install {project} if you lack it. If you have it, an upgrade has replaced {name}.");
        return match is_numbered {
            true => vec![origin.rebuild_because(&upgraded, &target), install],
            false => vec![install, origin.rebuild(&target)],
        };
    }
    let setting = match environment.build_system {
        Some(BuildSystem::CMake) => "CMAKE_INSTALL_RPATH (CMAKE_BUILD_RPATH before installing)",
        Some(BuildSystem::Meson) => "`install_rpath`",
        _ => "-Wl,-rpath",
    };
    let add = Fix::new(format!(
        "Add the folder of {name} to the LC_RPATH list of {}: with {setting} if you build it, else with \
         `install_name_tool -add_rpath`. @loader_path stands for its own folder.",
        origin.name()
    ));
    match origin.is_package() {
        true => vec![install, origin.rebuild("the libraries that are installed"), add],
        false => vec![add.by(Remedy::BuildEdit { change: None }), install],
    }
}
