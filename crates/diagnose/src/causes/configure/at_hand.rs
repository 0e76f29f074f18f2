//! Installs and programs that are on the machine, where the build did not look.

use std::path::{Path, PathBuf};

use buildwhy_evidence::link::folders::prefix_of;
use buildwhy_model::machine::Machine;
use buildwhy_model::words::distinct;
use buildwhy_model::{Order, Version, path};
use buildwhy_project::tree::normal;
use buildwhy_project::world::{Question, Scene, recorded_as};
use serde::{Deserialize, Serialize};

use crate::Case;

/// Variables that name an install, or folders inside one.
const POINTING: &[&str] = &[
    "CONDA_PREFIX",
    "CUDAToolkit_ROOT",
    "CUDA_HOME",
    "CUDA_PATH",
    "CUDACXX",
    "ROCM_PATH",
    "HIP_PATH",
    "VIRTUAL_ENV",
    "CMAKE_PREFIX_PATH",
    "PKG_CONFIG_PATH",
    "LD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "CPATH",
    "CC",
    "CXX",
    "CPPFLAGS",
    "LDFLAGS",
    "PATH",
];
const MOST_PROGRAMS: usize = 8;

/// The installs that the command, its variables and the cache point to, in that order.
pub fn pointed_to(scene: &Scene) -> Vec<PathBuf> {
    let machine = scene.machine;
    let variables = POINTING.iter().filter_map(|name| machine.variable(name).present());
    let texts: Vec<String> = machine.command().unwrap_or_default().iter().cloned().chain(variables).collect();
    let words = texts.iter().flat_map(|text| text.split([' ', '=', ':', ';', ',', '\'', '"']));
    let paths = words.map(|word| word.trim_start_matches("-I").trim_start_matches("-L"));
    let named = paths.filter(|word| path::is_absolute(word)).map(|word| normal(word.as_ref()));
    let named = named.map(|place| prefix_of(&place).unwrap_or(&place).to_owned());
    let cached = scene.tree.into_iter().flat_map(|tree| tree.prefixes(machine));
    distinct(named.chain(cached)).into_iter().filter(|prefix| machine.is_dir(prefix)).collect()
}

/// Where vendors and distributions put toolkits off the search paths, the newest first.
pub fn usual_installs(machine: &dyn Machine) -> Vec<PathBuf> {
    let homes = [("/usr/local", "cuda"), ("/opt", "cuda"), ("/opt", "rocm"), ("/usr/lib", "llvm-")];
    let installs = homes.into_iter().flat_map(|(home, start)| {
        let mut names = machine.names_in(home.as_ref());
        names.retain(|name| name.starts_with(start));
        names.order_by(|name| release_in(name).map(std::cmp::Reverse));
        names.into_iter().map(move |name| Path::new(home).join(name))
    });
    installs.chain(machine.variable("HOME").present().map(|home| Path::new(&home).join(".local"))).collect()
}

pub fn subfolders(machine: &dyn Machine, folder: &Path) -> Vec<PathBuf> {
    buildwhy_evidence::load::subfolders(machine, folder, |name| !name.starts_with('.'))
}

/// The 12 of `gcc-12`.
pub fn release_in(program: &str) -> Option<Version> {
    let (_, suffix) = program.rsplit_once('-')?;
    Version::leading(suffix).filter(|release| release.as_str() == suffix)
}

/// `gcc` for `gcc-12`.
pub fn without_release(program: &str) -> &str {
    release_in(program).and_then(|_| program.rsplit_once('-')).map_or(program, |(name, _)| name)
}

#[derive(Serialize, Deserialize)]
pub struct Program {
    pub file: String,
    pub is_on_path: bool,
}

impl Program {
    pub fn name(&self) -> &str {
        path::file_name(&self.file)
    }

    /// As a command must name it.
    pub fn word(&self) -> &str {
        if self.is_on_path { self.name() } else { &self.file }
    }
}

/// The programs of this name, then those with a release after it, the newest first.
pub fn programs(case: &Case, name: &str) -> Vec<Program> {
    case.world.ask(&Programs(name)).unwrap_or_default()
}

#[derive(Serialize)]
struct Programs<'a>(&'a str);

impl Question for Programs<'_> {
    recorded_as!("programs-at-hand");
    type Reply = Vec<Program>;

    fn answer(&self, scene: &Scene) -> Option<Vec<Program>> {
        let machine = scene.machine;
        (machine.saw_it_run() || scene.tree.is_some()).then_some(())?;
        let search_path = machine.variable("PATH").present().unwrap_or_default();
        let on_path: Vec<PathBuf> =
            search_path.split(':').filter(|folder| path::is_absolute(folder)).map(Into::into).collect();
        let prefixes = pointed_to(scene).into_iter().chain(usual_installs(machine));
        let elsewhere = prefixes.flat_map(|prefix| [prefix.join("bin"), prefix.join("llvm/bin")]);
        let (mut programs, mut seen) = (Vec::new(), Vec::new());
        for folder in distinct(on_path.iter().cloned().chain(elsewhere)) {
            for name in machine.names_in(&folder).into_iter().filter(|name| without_release(name) == self.0) {
                let file = folder.join(name);
                let Some(real) = machine.real_path(&file).present().filter(|real| !seen.contains(real)) else {
                    continue;
                };
                seen.push(real);
                programs.push(Program { file: file.display().to_string(), is_on_path: on_path.contains(&folder) });
            }
        }
        programs.order_by(|program| release_in(program.name()).map(std::cmp::Reverse));
        programs.truncate(MOST_PROGRAMS);
        Some(programs)
    }
}
