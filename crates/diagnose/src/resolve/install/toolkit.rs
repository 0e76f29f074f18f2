//! Parts of ROCm and CUDA, which must come the way that the rest of the toolkit came, and in its release.

use buildwhy_evidence::packages::{Manager, State};
use buildwhy_knowledge::{Distro, nvidia_package, nvidia_wheel};
use buildwhy_model::{Fact, Installer as Origin, Platform, Source, Vendor, Version};

use super::holders::point_at;
use super::need::{Need, Part};
use super::order::{Order, Supplier};
use super::{Answer, Installer, Outcome, Refusal, for_nix};

/// The first release that TheRock built, with the `amdrocm-*` packages.
const FIRST_OF_THEROCK: &str = ">=7.9";

impl Installer<'_> {
    /// `None` where the distribution's own package is the one to take.
    pub(super) fn toolkit_part(&self, need: &Need) -> Option<Outcome> {
        let vendor = vendor_of(need)?;
        let toolkit = self.environment.toolkit(vendor)?;
        let release = toolkit.version.as_ref();
        // A log shows a toolkit's release by the folder that its vendor's packages make.
        match toolkit.installed_by.or(release.filter(|_| toolkit.source == Source::Log).map(|_| Origin::Vendor))? {
            Origin::Distribution => None,
            Origin::Nix => Some(Ok(for_nix(need))),
            Origin::Vendor => self.vendors_package(need, vendor, toolkit),
            Origin::Conda => Some(self.condas_package(need, vendor, toolkit)),
            Origin::Wheel if vendor == Vendor::Amd => Some(self.rocm_wheel(need, release)),
            Origin::Wheel => Some(self.cuda_wheel(need, release)),
            Origin::Spack => {
                let name = need.name_in(Distro::Spack)?;
                let at = release.filter(|_| vendor == Vendor::Amd).map(|release| format!("@{release}"));
                Some(Ok(Answer::Get(Order::new(Supplier::Spack, format!("{name}{}", at.unwrap_or_default())))))
            }
        }
    }

    fn vendors_package(&self, need: &Need, vendor: Vendor, toolkit: &Fact) -> Option<Outcome> {
        let (repository, name) = match vendor {
            Vendor::Amd => ("AMD's ROCm repository", self.amds_name(need, toolkit)?),
            Vendor::Nvidia => {
                let name = nvidia_package(need.name_in(Distro::NvidiaRepo)?, toolkit.version.as_ref()?.as_str());
                ("NVIDIA's CUDA repository", name)
            }
        };
        let manager = match (self.manager(), self.environment.platform) {
            (Some(Manager::Pacman), _) => return None,
            (Some(manager), _) => manager,
            (None, None) => Manager::Apt,
            (None, Some(_)) => return Some(Ok(Answer::Ask("Add it with the toolkit's installer.".into(), Vec::new()))),
        };
        let name = if manager == Manager::Apt { name } else { for_rpm(&name) };
        let holders = need.file.as_ref().and_then(|file| Some((file, self.holders(State::Installed, file)?)));
        if self.listed(State::Installed, &name).is_some_and(|found| !found.is_empty()) {
            let held = holders.and_then(|(file, all)| Some((file, all.iter().find(|one| one.package == name)?)));
            let have = || Ok(Answer::Have(format!("{name} is installed already.")));
            return Some(held.map_or_else(have, |(file, holder)| point_at(file, holder)));
        }
        let place = toolkit.place.as_ref().map(|place| format!(" in {place}")).unwrap_or_default();
        Some(Ok(match self.listed(State::Offered, &name).as_deref() {
            Some([]) => Answer::Ask(
                format!(
                    "The toolkit{place} is its vendor's, and no repository that is set up here has {name}. \
                     Take it from {repository}, or from the installer that the rest came with."
                ),
                Vec::new(),
            ),
            _ => Answer::Get(
                Order::new(Supplier::System(manager), &name)
                    .saying(format!("Take {name} from {repository}, in the same release as the rest.")),
            ),
        }))
    }

    fn amds_name(&self, need: &Need, toolkit: &Fact) -> Option<String> {
        let release = toolkit.version.as_ref();
        if let Some(release) = release.filter(|release| release.is(FIRST_OF_THEROCK)) {
            return Some(format!(
                "{}{}",
                need.name_in(Distro::TheRock).unwrap_or("amdrocm-core-sdk"),
                release.truncated(2)
            ));
        }
        // Where several releases are installed side by side, each package's name ends in its own.
        let cores = self.listed(State::Installed, "rocm-core*").unwrap_or_default();
        let suffixes = cores.iter().filter_map(|core| Version::parse(core.name.strip_prefix("rocm-core")?));
        let suffix = suffixes.filter(|suffix| release.is_none_or(|release| release.compare(suffix).is_eq())).max();
        Some(format!("{}{}", need.name_in(Distro::AmdRepo)?, suffix.as_ref().map_or("", Version::as_str)))
    }

    fn condas_package(&self, need: &Need, vendor: Vendor, toolkit: &Fact) -> Outcome {
        let lack =
            || Refusal::Because(format!("The toolkit is conda's, and no conda package of {} is known.", need.title));
        let name = need.name_in(Distro::Conda).ok_or_else(lack)?;
        let prefix = self.conda_prefix_of(&[&toolkit.name]);
        if let Some(held) = prefix.as_ref().and_then(|prefix| self.held_in_conda(prefix, name, need)) {
            return held;
        }
        let release = toolkit.version.as_ref().filter(|_| vendor == Vendor::Nvidia);
        let pin = release.map(|release| format!("cuda-version={}", release.truncated(2)));
        let order = Order::of(Supplier::Conda(prefix), [name.to_owned()].into_iter().chain(pin).collect());
        Ok(Answer::Get(order.saying("The toolkit is conda's, so take it from there.")))
    }

    /// The headers and CMake files of all its libraries are in one wheel, which unpacks itself on request.
    fn rocm_wheel(&self, need: &Need, release: Option<&Version>) -> Outcome {
        let extras = if need.part == Part::Runtime { "libraries" } else { "libraries,devel" };
        let installed = self.python_version("rocm-sdk-core");
        let pin = match (&installed, release) {
            (Some(exact), _) => format!("=={exact}"),
            (None, Some(release)) => format!("=={}.*", release.truncated(2)),
            (None, None) => String::new(),
        };
        self.python_package(&format!("rocm[{extras}]{pin}"))
    }

    fn cuda_wheel(&self, need: &Need, release: Option<&Version>) -> Outcome {
        let lack =
            || Refusal::Because(format!("The toolkit comes from wheels, and none with {} is known.", need.title));
        let (name, release) = need.name_in(Distro::NvidiaWheel).zip(release).ok_or_else(lack)?;
        // Only the compiler's and the runtime's wheels are numbered as the toolkit is.
        let is_in_step = (name.contains("-cuda-") || name.ends_with("nvjitlink")) && release.minor().is_some();
        let pin = if is_in_step { format!("=={}.*", release.truncated(2)) } else { String::new() };
        self.python_package(&format!("{}{pin}", nvidia_wheel(name, release.major())))
    }

    /// For a log that does not show how the toolkit was installed.
    pub(super) fn vendors_name(&self, need: &Need) -> Option<String> {
        let has_repository = matches!(self.environment.platform, None | Some(Platform::Debian | Platform::Fedora));
        (has_repository && self.system().is_none()).then_some(())?;
        if let Some(name) = need.name_in(Distro::AmdRepo) {
            return Some(format!(
                "If ROCm is not the distribution's, add {name} from where the rest came, such as AMD's repository."
            ));
        }
        let name = need.name_in(Distro::NvidiaRepo)?;
        Some(format!(
            "For a CUDA in /usr/local/cuda, take {name} of the same release from NVIDIA's repository instead; for \
             conda's, from conda."
        ))
    }

    /// For a part that the distribution lacks.
    pub(super) fn vendors_advice(&self, need: &Need) -> Option<String> {
        let (vendor, name) = match vendor_of(need)? {
            Vendor::Amd => ("AMD's ROCm", need.name_in(Distro::AmdRepo)?),
            Vendor::Nvidia => ("NVIDIA's CUDA", need.name_in(Distro::NvidiaRepo)?),
        };
        Some(format!(
            "{vendor} repository has it as {name}; take the whole toolkit from there, since releases do not mix."
        ))
    }
}

fn vendor_of(need: &Need) -> Option<Vendor> {
    match need.library {
        Some(library) => crate::toolkit::vendor_of(library),
        None => need
            .name_in(Distro::AmdRepo)
            .map(|_| Vendor::Amd)
            .or(need.name_in(Distro::NvidiaRepo).map(|_| Vendor::Nvidia)),
    }
}

/// Both vendors write `-devel` for rpm where they write `-dev` for apt.
fn for_rpm(name: &str) -> String {
    match name.split_once("-dev") {
        Some((start, rest)) if !rest.starts_with(char::is_alphabetic) => format!("{start}-devel{rest}"),
        _ => name.to_owned(),
    }
}
