//! OpenCL's `.icd` files, each followed to its driver and that driver's libraries.

mod driver;
mod tried;

use std::path::{Path, PathBuf};

use buildwhy_model::path::has_extension;
pub use driver::{Driver, State};
use serde::{Deserialize, Serialize};
pub use tried::{OpenClDrivers, Tried};

use crate::load::{Binary, Places, Process, Setting, name_of, tidy};

const USUAL_FOLDER: &str = "/etc/OpenCL/vendors";
const KNOWN_DRIVERS: [&str; 5] =
    ["libamdocl64.so", "libnvidia-opencl.so.1", "libigdrcl.so", "libRusticlOpenCL.so.1", "libpocl.so.2"];
const MOST_DRIVERS: usize = 32;

/// The drivers that `libOpenCL` would try.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Registry {
    pub folder: Binary,
    /// The variable that chose the folder.
    pub setting: Option<Setting>,
    pub drivers: Vec<Driver>,
    /// Where none is registered: drivers and `.icd` files that lie elsewhere.
    pub unregistered: Vec<Binary>,
}

impl Registry {
    /// `variable` gives `OCL_ICD_VENDORS` and its kin.
    pub fn read(places: &Places, variable: impl Fn(&str) -> Option<Setting>) -> Self {
        let (machine, host) = (places.scene.machine, host(places));
        // ocl-icd and the Khronos loader read different variables, and each holds the names of its own.
        let loader = host.named("libOpenCL.so.1").and_then(|index| host.objects[index].image.as_ref());
        let is_read =
            |name: &str| loader.is_none_or(|image| memchr::memmem::find(image.bytes(), name.as_bytes()).is_some());
        let variable = |name| variable(name).filter(|setting| !setting.value.is_empty() && is_read(name));
        let setting = variable("OCL_ICD_VENDORS").or_else(|| variable("OPENCL_VENDOR_PATH"));
        let chosen = setting.as_ref().map_or(USUAL_FOLDER, |setting| &setting.value);
        let folder = tidy(machine, Path::new(chosen));

        let listed = variable("OCL_ICD_FILENAMES").map(|setting| setting.value).unwrap_or_default();
        let named = listed.split(':').filter(|name| !name.is_empty());
        let mut drivers: Vec<_> = named.map(|name| Driver::follow(places, &host, None, name)).collect();
        let names = machine.list(&folder).present().unwrap_or_default();
        let (files, strays): (Vec<_>, Vec<_>) =
            names.iter().map(|entry| folder.join(&entry.0)).partition(|path| is_icd(path));
        drivers.extend(files.iter().take(MOST_DRIVERS).map(|file| Driver::read(places, &host, file)));
        // ocl-icd also takes one file or library in that variable. The Khronos loader, which alone traces under this
        // name, opens it as a folder.
        let takes_file = loader.is_none() || !is_read("OCL_ICD_ENABLE_TRACE");
        if takes_file && has_extension(chosen, &["icd"]) && !machine.is_dir(&folder) {
            let usual = Path::new(USUAL_FOLDER).join(chosen);
            drivers.push(Driver::read(places, &host, if machine.is_file(&usual) { &usual } else { &folder }));
        } else if takes_file && buildwhy_model::path::is_library(chosen) {
            drivers.push(Driver::follow(places, &host, None, chosen));
        }
        let named_file = machine.is_file(&folder).then(|| folder.clone());
        let strays = named_file.into_iter().chain(strays).collect();
        let unregistered = if drivers.is_empty() { unregistered(places, &host, strays) } else { Vec::new() };
        Self { folder: Binary::at(places.scene, &folder), setting, drivers, unregistered }
    }

    pub fn has_working_driver(&self) -> bool {
        self.drivers.iter().any(Driver::loads)
    }
}

pub fn is_icd(path: &Path) -> bool {
    name_of(path).ends_with(".icd")
}

/// A program of the machine's own architecture that links `libOpenCL`.
fn host(places: &Places) -> Process {
    let mut process = places.loader.load_needing(&["libOpenCL.so.1"]);
    process.misses.clear();
    process.objects.iter_mut().for_each(|object| object.needs.clear());
    process
}

/// `strays` are the folder's files that lack the extension.
fn unregistered(places: &Places, host: &Process, strays: Vec<PathBuf>) -> Vec<Binary> {
    let usual = places.scene.machine.list(Path::new(USUAL_FOLDER)).present().unwrap_or_default();
    let usual = usual.iter().map(|entry| Path::new(USUAL_FOLDER).join(&entry.0));
    let files = strays.into_iter().chain(places.nearby().icd_files.iter().cloned()).chain(usual).take(MOST_DRIVERS);
    let files = files.filter(|file| Driver::read(places, host, file).loads());
    let drivers = KNOWN_DRIVERS.iter().filter_map(|name| places.copies(host, 0, name).into_iter().next());
    files.chain(drivers).take(4).map(|path| Binary::at(places.scene, &path)).collect()
}
