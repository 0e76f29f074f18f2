//! What a header's name, and the file that includes it, tell of whose it is and where it lies.

use buildwhy_knowledge::{self as knowledge, Library};
use buildwhy_model::path::{self, stem};
use buildwhy_model::{Clue, Environment, Installer, Platform, Vendor};
use buildwhy_project::tree::is_vendored;

use crate::causes::compile::reading::shapes::{is_installed, is_toolchain_header};
use crate::toolkit::vendor_of;

/// How the names of generated headers end.
const GENERATED: &[&str] =
    &[".pb.h", "_generated.h", ".tab.h", ".tab.hh", ".moc", "_export.h", "-protocol.h", ".gen.h", ".h.inc"];
/// The stems of headers that configuring writes.
const CONFIGURED: &[&str] = &["config", "version", "revision", "git_version", "git_info", "build_info", "buildinfo"];
/// Libraries whose headers Linux distributions put in a folder of their own, by the start of the header's name.
const OWN_FOLDERS: &[(&str, &str)] = &[
    ("Eigen/", "/usr/include/eigen3"),
    ("opencv2/", "/usr/include/opencv4"),
    ("libxml/", "/usr/include/libxml2"),
    ("ft2build.h", "/usr/include/freetype2"),
    ("rpc/", "/usr/include/tirpc"),
];

/// The toolchain's own headers are missing for other reasons, however many copies lie about.
pub fn is_searchable(header: &str) -> bool {
    let is_toolchains = knowledge::cxx_header_since(header).is_some() || knowledge::is_c_library_header(header);
    !is_toolchains && !path::is_absolute(header) && !header.contains("..")
}

pub fn library_of(environment: &Environment, header: &str) -> Option<&'static Library> {
    let library = knowledge::library_for_header(header)?;
    knowledge::rocm_twin(library).filter(|_| environment.vendor == Some(Vendor::Amd)).or(Some(library))
}

/// An installed toolkit's header asks for another of its own folder, so the compiler has found that folder.
pub fn is_own_include(clue: Clue, header: &str, library: &Library) -> bool {
    let Some((file, (folder, _))) = clue.file().zip(header.split_once('/')) else { return false };
    vendor_of(library).is_some()
        && ["/opt/rocm", "/usr/"].iter().any(|root| file.starts_with(root))
        && file.contains(&format!("/include/{folder}/"))
}

/// The header that asks for it is an installed one of the same library, so installing that again is no cure.
pub fn is_installed_already(clue: Clue, library: &Library) -> bool {
    let below = clue.file().filter(|file| is_installed(file)).and_then(|file| file.rsplit_once("/include/"));
    let Some((_, name)) = below else { return false };
    // Some keep their headers one folder further down, as in opencv4/opencv2.
    let names = [name, name.split_once('/').map_or(name, |(_, rest)| rest)];
    names.iter().any(|name| name.contains('/') && knowledge::library_for_header(name) == Some(library))
}

/// The library's own source tree asks for a header that its build generates, so an installed copy is of no use.
pub fn is_made_here(clue: Clue, header: &str) -> bool {
    let Some((file, (folder, _))) = clue.file().zip(header.split_once('/')) else { return false };
    [".inc", "config.h", "version.h", "export.h"].iter().any(|end| header.ends_with(end))
        && file.contains(&format!("include/{folder}/"))
        && !is_installed(file)
}

/// Where an installed copy has the header, if compilers do not look there.
pub fn usual_folder(environment: &Environment, header: &str, library: &Library) -> Option<String> {
    let toolkit = vendor_of(library).and_then(|vendor| environment.toolkit(vendor));
    // Only the vendors' own layout has the headers of every part in the toolkit's include folder.
    let toolkit = toolkit.filter(|fact| fact.installed_by.is_none_or(|by| by == Installer::Vendor));
    if let Some(prefix) =
        toolkit.and_then(|fact| fact.place.as_deref()).filter(|place| *place != "/usr" && !place.contains("/bin/"))
    {
        return Some(format!("{prefix}/include"));
    }
    let own = OWN_FOLDERS.iter().find(|(start, _)| header.starts_with(start)).map(|(_, folder)| *folder);
    // On the machine itself, the folders have been searched.
    if environment.platform == Some(Platform::MacOs) && environment.invocation.is_none() {
        if header.starts_with("libxml/") {
            return Some("/Library/Developer/CommandLineTools/SDKs/MacOSX.sdk/usr/include/libxml2".to_owned());
        }
        let folder = own.unwrap_or("/usr/include").replacen("/usr", "/opt/homebrew", 1);
        return (library.kind == knowledge::LibraryKind::General).then_some(folder);
    }
    let is_linux = !matches!(environment.platform, Some(Platform::Windows | Platform::MacOs));
    (is_linux && environment.invocation.is_none()).then_some(())?;
    let on_debian = (header == "hdf5.h" && environment.platform.is_none_or(|platform| platform == Platform::Debian))
        .then_some("/usr/include/hdf5/serial");
    on_debian.or(own).map(str::to_owned)
}

/// Whose a header of no known library may be.
pub enum Guess<'a> {
    /// An installed header in this folder includes it.
    AskedForIn(&'a str),
    /// It is made from a message of this ROS package.
    Ros(&'a str),
    OfRosPackage(&'a str),
    Generated,
    /// PyTorch's hipify writes it from a CUDA header.
    Hipified,
    /// Of the C++ library, and asked for by a C file.
    ForCxx,
    Msvcs,
    Bundled,
    Own,
}

pub fn guess<'a>(clue: Clue<'a>, header: &'a str) -> Option<Guess<'a>> {
    let is_namesake = |file| stem(file).eq_ignore_ascii_case(stem(header));
    if let Some(package) = ros_package(clue, header) {
        return Some(Guess::Ros(package));
    }
    Some(match clue.file() {
        _ if ["crtdefs.h", "corecrt", "vcruntime"].iter().any(|start| header.starts_with(start)) => Guess::Msvcs,
        _ if knowledge::cxx_header_since(header).is_some() => Guess::ForCxx,
        Some(file) if is_installed(file) && path::is_header(file) && !is_toolchain_header(file) => {
            Guess::AskedForIn(path::parent(file))
        }
        _ if is_generated(header) => Guess::Generated,
        _ if header.ends_with("_hip.cuh") => Guess::Hipified,
        _ if is_vendored(header) => Guess::Bundled,
        file if header.starts_with("../") || file.is_some_and(is_namesake) => Guess::Own,
        Some(file) if is_in_ros_workspace(file) => Guess::OfRosPackage(
            header.split_once('/').map(|(package, _)| package).filter(|it| it.contains('_') && !file.contains(it))?,
        ),
        _ => return None,
    })
}

/// ROS makes a header of each message, in a folder that has the package's name.
fn ros_package<'a>(clue: Clue, header: &'a str) -> Option<&'a str> {
    let (package, rest) = header.split_once('/').filter(|(package, _)| package.contains('_'))?;
    let is_in_workspace = clue.file().is_some_and(is_in_ros_workspace);
    let is_message = ["msg/", "srv/"].iter().any(|folder| rest.starts_with(folder))
        || is_in_workspace && rest.starts_with(char::is_uppercase);
    (is_message || package.ends_with("_msgs") || package.ends_with("_srvs")).then_some(package)
}

fn is_in_ros_workspace(file: &str) -> bool {
    file.contains("_ws/src/") || file.contains("/ws_") && file.contains("/src/")
}

pub fn is_generated(header: &str) -> bool {
    let name = path::file_name(header);
    name == header && CONFIGURED.contains(&stem(name))
        || name.starts_with("ui_")
        || GENERATED.iter().any(|end| name.ends_with(end))
}
