//! The wording. The log, the files and a configured tree each tell which libraries are left off.

mod log;
mod prediction;
mod proof;

use std::path::PathBuf;

use buildwhy_knowledge::{Library, LibraryKind};
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{BuildSystem, CauseId, Change, Confidence, Environment, Finding, Fix, Remedy, Wrapper, path};
use buildwhy_project::project::Place;
pub(super) use prediction::predict;
pub(super) use proof::proven;

use super::shared::{BUILD_EDIT, at, flags, rebuild, system};
use crate::causes::Cause;
use crate::toolkit::{is_off_path, vendor_of};

pub const CAUSE: Cause = Cause {
    explanation: "The undefined symbols belong to a library or runtime that is not on the link line. A header only \
        declares them, and a static archive does not bring its own dependencies along. Link the library to \
        the target that uses it.",
    diagnose: log::diagnose,
};

/// One library that the link lacks.
#[derive(Default)]
struct Absent {
    /// Its file, or its name in the tables.
    title: String,
    /// The words that put it on a link line.
    flags: Vec<String>,
    /// The build system's targets for it.
    targets: Vec<String>,
    known: Option<&'static Library>,
    is_built_here: bool,
    /// Only the other absent libraries need it.
    is_secondary: bool,
}

/// Why one might think that it is linked.
#[derive(Default)]
enum Belief {
    #[default]
    None,
    /// The code is compiled with this flag; the output is the object's.
    Flag(String, PathBuf),
    /// Another library on the line depends on it.
    Indirect(String),
    /// Its user is a prebuilt archive.
    Archive,
}

/// Why the link line may not be at fault in the plain way.
#[derive(Default)]
enum Doubt {
    #[default]
    None,
    /// The line has a call of pkg-config, whose output the log does not show.
    TooEarly,
    /// This library may be linked, in a release that lacks the symbols.
    OtherRelease(&'static str),
    /// This installed shared library needs them, and such a one names what it needs.
    InstalledUser(String),
}

/// Where the project's files would name the libraries.
struct Edit {
    owner: String,
    place: Option<Place>,
    /// `None` where only the driver knows the libraries.
    change: Option<Change>,
}

#[derive(Default)]
struct Facts {
    /// In link order; empty where nothing tells which they are.
    absent: Vec<Absent>,
    /// Listed for the reader.
    symbols: Option<String>,
    user: Option<String>,
    /// The library that they must follow.
    after: Option<String>,
    output: Option<String>,
    belief: Belief,
    doubt: Doubt,
    edit: Option<Edit>,
    /// The compiler that links.
    driver: Option<String>,
    is_msvc: bool,
    /// The symbols were declared `dllimport`.
    is_imported: bool,
    is_predicted: bool,
}

impl Absent {
    fn of_table(library: &'static Library, links: &[&str], targets: &[&str], is_msvc: bool) -> Self {
        let word = |link: &&str| match library.kind {
            _ if is_msvc && library.name == "OpenMP" => "libomp.lib".to_owned(),
            _ if is_msvc => format!("{link}.lib"),
            LibraryKind::AppleFramework => format!("-Wl,-framework,{link}"),
            _ => format!("-l{link}"),
        };
        let parts = if library.links.len() > 2 { format!(" ({})", listed(links)) } else { String::new() };
        let flag = library.flag.filter(|_| !is_msvc);
        Self {
            title: format!("{}{parts}", library.name),
            flags: flag.map_or_else(|| links.iter().map(word).collect(), |flag| vec![flag.to_owned()]),
            targets: targets.iter().map(|target| (*target).to_owned()).collect(),
            known: Some(library),
            ..Self::default()
        }
    }
}

impl Facts {
    fn finding(&self, confidence: Confidence, environment: &Environment) -> Finding {
        let mut fixes = self.fixes(environment);
        self.allow_for_doubt(&mut fixes, environment);
        if let Some(fix) = self.static_build(environment) {
            // Where MinGW's link line does not show, the library is mostly on it, as an archive.
            let comes_first = !self.is_msvc && matches!(self.doubt, Doubt::OtherRelease(_));
            fixes.insert(if comes_first { 0 } else { fixes.len() }, fix);
        }
        fixes.extend(self.without_openmp(environment));
        Finding::new(CauseId::LibraryNotLinked, confidence, self.summary()).fixes(fixes)
    }

    fn allow_for_doubt(&self, fixes: &mut Vec<Fix>, environment: &Environment) {
        match (&self.doubt, fixes.first_mut()) {
            (Doubt::TooEarly, _) => {
                let advice =
                    "Put the call of `pkg-config --libs` last, after the sources and objects, and name the library.";
                fixes.insert(0, Fix::new(advice));
            }
            (Doubt::OtherRelease(library), Some(link)) => {
                link.summary += &format!(
                    " If it is linked already, its headers and its library are of different releases: keep one copy of \
                     {library}, and build afresh."
                );
            }
            (Doubt::InstalledUser(name), Some(_)) => {
                let advice = format!(
                    "Have the libraries that {name} was built against found first: leave conda's environment, and \
                     remove other copies from -L and LD_LIBRARY_PATH. If `ldd -r` on it shows the same, upgrade or \
                     rebuild {name}."
                );
                fixes.insert(usize::from(environment.invocation.is_some()), Fix::new(advice));
            }
            _ => {}
        }
    }

    fn titles(&self) -> Vec<&str> {
        distinct(self.absent.iter().filter(|library| !library.is_secondary).map(|library| library.title.as_str()))
    }

    fn summary(&self) -> String {
        if let (Doubt::InstalledUser(name), Some(symbols)) = (&self.doubt, &self.symbols) {
            return format!("The installed {name} needs {symbols}, which the libraries found for it lack.");
        }
        let (titles, user) = (self.titles(), self.user.as_deref().unwrap_or("the code"));
        let names = if titles.is_empty() { "A library".to_owned() } else { listed(&titles) };
        let (is, defines) = if titles.len() > 1 { ("are not", "they define") } else { ("is not", "it defines") };
        let is = if self.is_predicted { "will not be" } else { is };
        let state = match self.doubt {
            Doubt::TooEarly => "is too early on the line, or absent".to_owned(),
            Doubt::OtherRelease(_) => "may not be on the link line".to_owned(),
            _ => format!("{is} on the link line"),
        };
        let line = self.output.as_ref().map(|output| format!(" of {output}")).unwrap_or_default();
        let need = match &self.symbols {
            Some(symbols) => format!("{defines} {symbols}, which {user} needs"),
            None => format!("{user} needs it"),
        };
        let why = match &self.belief {
            Belief::Flag(flag, _) => format!(" That code is compiled with {flag}, which the link does not get."),
            Belief::Indirect(through) => format!(" That {through} depends on it does not count."),
            Belief::Archive => " A static archive does not bring its own dependencies.".to_owned(),
            Belief::None => String::new(),
        };
        format!("{names} {state}{line}, and {need}.{why}")
    }

    fn words(&self) -> Vec<&str> {
        distinct(self.absent.iter().flat_map(|library| &library.flags).map(String::as_str))
    }

    fn fixes(&self, environment: &Environment) -> Vec<Fix> {
        if self.absent.is_empty() {
            let advice = match self.is_imported {
                true => {
                    "Link the import library of the DLL that exports them. If a static build of it is linked, \
                    define its *_STATIC macro instead."
                }
                false => "Link the library that defines them, after the one that needs them.",
            };
            return vec![Fix::new(advice).by(BUILD_EDIT)];
        }
        let (inside, outside) = (self.in_the_project(environment), self.without_an_edit(environment));
        let (flag, driver) = (self.by_the_flag(), self.by_the_driver());
        // Only OpenMP has a portable name in build systems. Another runtime's name depends on the compiler.
        let is_openmp = matches!(&self.belief, Belief::Flag(flag, _) if flag.contains("openmp"));
        let is_wrapped = environment.under(Wrapper::Pip) || environment.under(Wrapper::Cargo);
        let ordered = match self.edit {
            Some(_) if is_openmp => [inside, flag, outside, driver],
            Some(_) => [flag, inside, driver, outside],
            None if is_wrapped || self.targets(environment).is_none() => [driver, outside, inside, None],
            None => [driver, inside, outside, None],
        };
        ordered.into_iter().flatten().collect()
    }

    /// The libraries as CMake or Meson would name them, if each has such a name.
    fn targets(&self, environment: &Environment) -> Option<String> {
        let named = |library: &Absent| match (system(environment)?, library.known) {
            (BuildSystem::CMake | BuildSystem::Meson, _) if library.is_built_here => {
                Some(format!("the target {}", library.targets.first()?))
            }
            (BuildSystem::CMake, known) if !library.targets.is_empty() => {
                let package = known.and_then(|known| known.cmake_package);
                let from = package.map(|package| format!(" from `find_package({package})`")).unwrap_or_default();
                Some(format!("{}{from}", library.targets.join(" ")))
            }
            (BuildSystem::Meson, Some(known)) if known.name == "OpenMP" => Some("`dependency('openmp')`".to_owned()),
            (BuildSystem::Meson, Some(known)) => Some(format!("`dependency('{}')`", known.pkg_config.first()?)),
            _ => None,
        };
        self.absent.iter().map(named).collect::<Option<Vec<_>>>().map(listed)
    }

    fn in_the_project(&self, environment: &Environment) -> Option<Fix> {
        let words = self.words().join(" ");
        let what = match self.targets(environment) {
            Some(targets) if self.absent.iter().all(|library| library.is_built_here) => targets,
            Some(targets) => format!("{targets} ({words})"),
            None => words,
        };
        let after = self.after.as_ref().map(|library| format!(", after {library}"));
        if let Some(Edit { owner, place, change }) = &self.edit {
            let summary = format!("Link {owner}{} to {what}{}.", at(place.as_ref()), after.unwrap_or_default());
            return Some(Fix::new(summary).by(change.clone()?));
        }
        // A shared library should bring its own needs.
        if let Some(library) = self.after.as_ref().filter(|name| path::is_shared_library(name)) {
            let summary = format!("Link {library} itself to {what}; if it is prebuilt, add that after it.");
            return Some(Fix::new(summary).by(BUILD_EDIT));
        }
        let after = after.unwrap_or_else(|| if self.is_msvc { "" } else { ", after the objects" }.to_owned());
        let how = match system(environment) {
            Some(BuildSystem::CMake) => " That is a target_link_libraries call.",
            Some(BuildSystem::Cargo) => " A build script prints `cargo:rustc-link-lib=` for that.",
            Some(BuildSystem::Make) => " In a Makefile, libraries belong in LDLIBS.",
            _ if environment.under(Wrapper::Nix) => " Having it in buildInputs only makes it findable.",
            _ => "",
        };
        let folder = self.toolkit_folder(environment).unwrap_or_default();
        Some(Fix::new(format!("Link the target that uses it to {what}{after}.{how}{folder}")).by(BUILD_EDIT))
    }

    /// Neither the linker nor the loader searches a vendor's toolkit; a CMake target brings its path along.
    fn toolkit_folder(&self, environment: &Environment) -> Option<String> {
        (!self.is_msvc && self.targets(environment).is_none()).then_some(())?;
        let library = self.absent.iter().filter_map(|it| it.known).find(|it| is_off_path(environment, it))?;
        let vendor = vendor_of(library)?;
        let (root, below) = (environment.toolkit_root(vendor), vendor.library_folder());
        Some(format!(" Add -L{root}/{below} -Wl,-rpath,{root}/{below} too, unless the toolkit is the distribution's."))
    }

    /// For whoever does not own the project. A library of its own cannot go on every link.
    fn without_an_edit(&self, environment: &Environment) -> Option<Fix> {
        let words = match &self.belief {
            Belief::Flag(flag, _) => vec![flag.as_str()],
            _ => self.words(),
        };
        let remedy = flags(environment, &[], &words);
        let is_possible = remedy != BUILD_EDIT && !self.is_msvc && !self.absent.iter().any(|it| it.is_built_here);
        // A shared library that lacks them has been linked, and stays as it is.
        let has_linked = self.output.as_deref().is_some_and(path::is_shared_library);
        let fix = Fix::new(format!("Add {} to the build's links, with no edit to the project.", words.join(" ")));
        is_possible.then(|| fix.by(remedy).by_any(rebuild(environment).filter(|_| has_linked)))
    }

    /// A runtime is better left to the driver, which knows its own.
    fn by_the_flag(&self) -> Option<Fix> {
        let Belief::Flag(flag, object) = &self.belief else { return None };
        let change = Change::AddFlags { output: object.clone(), compile: Vec::new(), link: vec![flag.clone()] };
        let output = self.output.as_ref().filter(|_| !self.is_msvc)?;
        Some(Fix::new(format!("Pass {flag} to the link of {output} as well.")).by(change))
    }

    fn by_the_driver(&self) -> Option<Fix> {
        let compiler = self.words().into_iter().find_map(|word| match word {
            "-lstdc++" | "-lc++" => Some("the C++ compiler (g++ or clang++)"),
            "-lgfortran" => Some("the Fortran compiler"),
            _ => None,
        })?;
        let present = self.driver.as_deref().unwrap_or("the C one");
        let output = self.output.as_deref().unwrap_or("it");
        Some(Fix::new(format!("Link {output} with {compiler} rather than {present}.")).by(BUILD_EDIT))
    }

    fn static_build(&self, environment: &Environment) -> Option<Fix> {
        let library = self.absent.first()?.known.filter(|_| self.is_imported)?;
        let (flag, name) = (format!("-D{}", library.static_macro?), library.name);
        let summary = format!("If the static {name} is linked, compile with {flag}: its headers then ask for no DLL.");
        Some(Fix::new(summary).by(flags(environment, &[&flag], &[])))
    }

    fn without_openmp(&self, environment: &Environment) -> Option<Fix> {
        self.absent.iter().find(|library| library.known.is_some_and(|known| known.name == "OpenMP"))?;
        let loss = "the parallel loops then run on one thread";
        Some(match environment.options.iter().find(|name| name.ends_with("OPENMP")) {
            Some(name) => Fix::workaround(format!("Turn {name} off; {loss}.")).by(Remedy::option(name, "OFF")),
            None => Fix::workaround(format!("Turn OpenMP off, if the project has an option for it; {loss}.")),
        })
    }
}
