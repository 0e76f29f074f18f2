//! Packages from one supplier, and the lines that install them.

use buildwhy_evidence::packages::{Manager, Sought};
use buildwhy_knowledge::Distro;
use buildwhy_model::words::{distinct, listed, quoted};
use buildwhy_model::{Wrapper, path};

use super::{Installer, Plan};

#[derive(Clone, PartialEq)]
pub enum Supplier {
    System(Manager),
    /// For a package whose files are damaged.
    SystemAgain(Manager),
    /// With the environment's prefix, where it is known.
    Conda(Option<String>),
    /// The same, by another of conda's commands than a plain install.
    CondaBy {
        prefix: String,
        verb: &'static str,
    },
    /// The same, for a Python package that pip may have written over.
    CondaAgain {
        prefix: String,
        /// conda has this release on record. Forced to reinstall any other, micromamba keeps the one that it has.
        is_on_record: bool,
    },
    Pip {
        options: Vec<String>,
    },
    Spack,
    Homebrew,
    Vcpkg,
}

impl Supplier {
    pub fn pip() -> Self {
        Self::Pip { options: Vec::new() }
    }
}

pub struct Order {
    pub supplier: Supplier,
    pub names: Vec<String>,
    /// For the fix's summary.
    pub sentences: Vec<String>,
    /// The packaging recipe lists them already.
    pub is_declared: bool,
}

impl Order {
    pub fn new(supplier: Supplier, name: impl Into<String>) -> Self {
        Self::of(supplier, vec![name.into()])
    }

    pub fn of(supplier: Supplier, names: Vec<String>) -> Self {
        Self { supplier, names, sentences: Vec::new(), is_declared: false }
    }

    pub fn saying(self, sentence: impl Into<String>) -> Self {
        self.saying_any(Some(sentence.into()))
    }

    pub fn saying_any(mut self, sentence: Option<String>) -> Self {
        self.sentences.extend(sentence.filter(|sentence| !sentence.is_empty()));
        self
    }

    pub fn merge(&mut self, other: Self) {
        self.names = distinct(self.names.drain(..).chain(other.names));
        self.sentences = distinct(self.sentences.drain(..).chain(other.sentences));
    }
}

impl Installer<'_> {
    pub(super) fn place(&self, plan: &mut Plan, order: Order) {
        order.sentences.iter().for_each(|sentence| plan.say(sentence));
        let names = plan.shell.line(&order.names);
        match &order.supplier {
            Supplier::System(manager) => self.place_with_system(plan, manager, &order),
            Supplier::SystemAgain(manager) => {
                let call = match manager {
                    Manager::Apt => "apt-get install -y --reinstall",
                    Manager::Dnf => "dnf reinstall -y",
                    Manager::Zypper => "zypper --non-interactive install --force",
                    Manager::Pacman => "pacman -S --noconfirm",
                    Manager::Apk => "apk fix --reinstall",
                    Manager::Conda(_) => "conda install -y --force-reinstall",
                };
                plan.install(format!("{}{call} {names}", self.sudo()));
            }
            Supplier::Conda(Some(prefix)) => self.call_conda(plan, "install", prefix, &names),
            Supplier::CondaBy { prefix, verb } => self.call_conda(plan, verb, prefix, &names),
            Supplier::CondaAgain { prefix, is_on_record } => {
                let python = self.python().map_or("python3", |python| &python.program);
                let bare = order.names.iter().filter_map(|name| name.split(['=', '<', '>']).next());
                let words: Vec<_> = [python, "-m", "pip", "uninstall", "-y"].into_iter().chain(bare).collect();
                plan.install(plan.shell.line(&words));
                let force = if *is_on_record { "--force-reinstall " } else { "" };
                self.call_conda(plan, "install", prefix, &format!("{force}{names}"));
            }
            Supplier::Conda(None) => plan.install(format!("conda install -c conda-forge {names}")),
            Supplier::Pip { options } => self.place_with_pip(plan, options, &order.names),
            Supplier::Spack => {
                plan.ask(
                    "Spack installed the toolkit, so take this from Spack too, and load it or add it to the spec.",
                );
                plan.install(format!("spack install {names}"));
            }
            Supplier::Homebrew => plan.install(format!("brew install {names}")),
            Supplier::Vcpkg => plan.install(format!("vcpkg install {names}")),
        }
    }

    fn call_conda(&self, plan: &mut Plan, verb: &str, prefix: &str, rest: &str) {
        let program = self.system().and_then(|system| system.conda.as_ref()).map_or("conda", |conda| &conda.program);
        let (program, prefix) = (plan.shell.word(program), plan.shell.word(prefix));
        plan.install(format!("{program} {verb} -y -p {prefix} -c conda-forge {rest}"));
    }

    fn sudo(&self) -> &'static str {
        let is_root = self.system().map_or(self.environment.under(Wrapper::Docker), |system| system.is_root);
        if is_root { "" } else { "sudo " }
    }

    fn place_with_system(&self, plan: &mut Plan, manager: &Manager, order: &Order) {
        let (sudo, system) = (self.sudo(), self.system());
        if let Some(sentence) = self.for_recipe(order) {
            plan.say(sentence);
        }
        let foreign = order.names.iter().filter(|_| *manager == Manager::Apt).filter_map(|name| name.split_once(':'));
        let mut new = distinct(foreign.map(|(_, architecture)| architecture));
        new.retain(|one| {
            !["any", "native"].contains(one) && system.is_none_or(|it| !it.architectures.iter().any(|have| have == one))
        });
        for architecture in &new {
            plan.install(format!("{sudo}dpkg --add-architecture {}", quoted(architecture)));
        }
        let lacks_lists = system.is_some_and(|system| !system.has_lists);
        if *manager == Manager::Apt && (lacks_lists || !new.is_empty()) {
            plan.install(format!("{sudo}apt-get update"));
        }
        // On the machine the line may be tried, and in an image nobody is there to answer.
        let is_unattended = system.is_some() || self.environment.under(Wrapper::Docker);
        let call = match (manager, is_unattended) {
            (Manager::Apt, true) => "apt-get install -y",
            (Manager::Apt, false) => "apt install",
            (Manager::Dnf, true) => "dnf install -y",
            (Manager::Dnf, false) => "dnf install",
            (Manager::Zypper, true) => "zypper --non-interactive install",
            (Manager::Zypper, false) => "zypper install",
            // Arch supports no partial upgrade.
            (Manager::Pacman, _) if lacks_lists => "pacman -Syu --noconfirm",
            (Manager::Pacman, true) => "pacman -S --noconfirm",
            (Manager::Pacman, false) => "pacman -S",
            (Manager::Apk, _) => "apk add",
            (Manager::Conda(_), _) => "conda install -y",
        };
        plan.install(format!("{sudo}{call} {}", plan.shell.line(&order.names)));
    }

    /// Where a packager or an image's author must write it down.
    fn for_recipe(&self, order: &Order) -> Option<String> {
        let under = |wrapper| self.environment.under(wrapper);
        // Build-Depends are the target's without a qualifier.
        let plain = listed(order.names.iter().map(|name| name.split(':').next().unwrap_or(name)));
        Some(match () {
            () if order.is_declared => return None,
            () if under(Wrapper::Rpmbuild) => {
                format!("Add `BuildRequires: {}` to the spec file.", order.names.join(" "))
            }
            () if under(Wrapper::Dpkg) && plain == "debhelper" => {
                "Build-Depends in debian/control needs debhelper-compat, if it has neither that nor debhelper.".into()
            }
            () if under(Wrapper::Dpkg) => format!("Add {plain} to Build-Depends in debian/control."),
            () if under(Wrapper::Makepkg) => format!("Add {plain} to `makedepends` in the PKGBUILD."),
            () if under(Wrapper::Docker) && self.system().is_none() => "Do so in the image, before this step.".into(),
            () => return None,
        })
    }
}

/// The line that finds the package of a file.
pub fn search_line(distro: Distro, file: &Sought) -> Option<String> {
    let end = if let Sought::Program(name) = file { format!("bin/{name}") } else { file.file() };
    Some(match distro {
        Distro::Debian => format!("apt-file search {}", quoted(&format!("/{end}"))),
        Distro::Fedora => format!("dnf provides {}", quoted(&format!("*/{end}"))),
        Distro::Arch => format!("pacman -F -- {}", quoted(path::file_name(&end))),
        Distro::Nix => format!("nix-locate {}", quoted(&format!("/{end}"))),
        _ => return None,
    })
}
