//! `doctor`'s walk over a machine. It says what it sees, and leaves the wording of each fault to its cause.

mod amd;
mod nvidia;
mod opencl;
mod windows;

use buildwhy_evidence::host::{Host, Install, default_installs};
use buildwhy_evidence::load::Places;
use buildwhy_model::words::distinct;
use buildwhy_model::{Confidence, Finding, Order, Platform, Vendor};
use buildwhy_project::world::World;

use super::{gpu_code_missing, no_gpu_device, wrong_gpu_backend};
use crate::causes::python::{self, Hardware};

const VENDORS: [Vendor; 2] = [Vendor::Amd, Vendor::Nvidia];

/// What the checks have seen: labelled lines for a reader, and faults.
#[derive(Default)]
pub struct Checkup {
    pub lines: Vec<(&'static str, String)>,
    pub installs: Vec<Install>,
    /// The surest first. They are not yet resolved.
    pub findings: Vec<Finding>,
}

impl Checkup {
    /// With `is_wanted`, a program has asked for a GPU, so its lack is a fault even without a toolkit.
    pub fn of(host: &Host, places: &Places, is_wanted: bool) -> Self {
        let mut checkup = Self { installs: default_installs(host.machine), ..Self::default() };
        checkup.say("system", host.system.describe());
        for gpu in &host.gpus {
            checkup.say("GPU", gpu.describe());
        }
        if host.gpus.is_empty() {
            let none = if host.system.has_wsl_gpu { "reached through /dev/dxg" } else { "none from AMD or NVIDIA" };
            checkup.say("GPU", none);
        }
        let is_windows = host.system.platform == Some(Platform::Windows);
        if is_windows {
            windows::check(host, &mut checkup);
        } else {
            checkup.check_linux(host, places, is_wanted);
        }
        checkup.report(wrong_gpu_backend::of_pytorch(host, &checkup.installs.clone()));
        checkup.check_python(host, places);
        if !is_windows {
            opencl::check(host, places, &mut checkup);
        }
        checkup.findings.order_by(|finding| finding.confidence == Confidence::Possible);
        checkup
    }

    fn check_linux(&mut self, host: &Host, places: &Places, is_wanted: bool) {
        let [uses_amd, uses_nvidia] = VENDORS.map(|vendor| is_wanted || self.has_install(vendor));
        amd::check_driver(host, uses_amd, self);
        nvidia::check_driver(host, places, uses_nvidia, self);
        self.check_variables(host);
        for install in self.installs.clone() {
            match install.vendor {
                Vendor::Amd => amd::check_install(host, places, &install, self),
                Vendor::Nvidia => nvidia::check_install(host, places, &install, self),
            }
        }
        amd::check_choice(host, self);
    }

    fn check_variables(&mut self, host: &Host) {
        for setting in &host.variables {
            self.say("variable", format!("{}={}", setting.name, setting.value));
        }
        self.report(
            VENDORS.iter().filter_map(|&vendor| host.hidden(vendor)).map(|hidden| no_gpu_device::hidden(&hidden)),
        );
        for (gpu, setting) in host.overridden() {
            self.report(no_gpu_device::malformed_override(setting).or(gpu_code_missing::wrong_override(gpu, setting)));
        }
    }

    fn check_python(&mut self, host: &Host, places: &Places) {
        let mut gpus: Vec<_> = host.gpus.iter().filter(|gpu| gpu.can_compute()).collect();
        gpus.order_by(|gpu| gpu.integrated);
        let hardware = Hardware {
            vendors: distinct(gpus.iter().map(|gpu| gpu.vendor)),
            targets: distinct(gpus.iter().filter_map(|gpu| Some(host.seen_as(gpu)?.to_string()))),
            nvidia_driver: host.nvidia.release(),
        };
        let found = python::checkup(&World::Live(places.scene), &hardware);
        self.lines.extend(found.lines);
        // Those name the package and the line that replaces it.
        let is_told_better = |own: &Finding| {
            own.culprits.iter().any(|name| name.contains("torch"))
                && found.findings.iter().any(|other| other.cause == own.cause)
        };
        self.findings.retain(|own| !is_told_better(own));
        self.findings.extend(found.findings);
    }

    fn say(&mut self, label: &'static str, text: impl Into<String>) {
        self.lines.push((label, text.into()));
    }

    fn report(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for new in findings {
            let is_same = |old: &Finding| old.cause == new.cause && old.culprits.first() == new.culprits.first();
            if !self.findings.iter().any(is_same) {
                self.findings.push(new);
            }
        }
    }

    fn has_install(&self, vendor: Vendor) -> bool {
        self.installs.iter().any(|install| install.vendor == vendor)
    }
}

fn is_absent(host: &Host, file: &str) -> bool {
    host.machine.metadata(file.as_ref()).is_absent()
}
