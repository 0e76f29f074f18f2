//! Fixes that tell a build which GPUs to compile for, under the name that it reads.

use buildwhy_evidence::gpu::{Spelling, Target, TargetList, vendor_of_target};
use buildwhy_evidence::host::{Given, GpuSetup};
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{Clue, Environment, Fix, Order, Remedy, Setting, Vendor, Wrapper};

use super::toolkits::{change, is_cmake, is_hip_language};

const MOST_NAMES: usize = 3;

/// The choice of targets in one failed step.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub environment: &'a Environment,
    pub setup: &'a GpuSetup,
    pub clue: Clue<'a>,
    pub vendor: Vendor,
}

/// The targets of the GPUs that the log or the machine shows.
pub fn own_targets(environment: &Environment) -> Vec<String> {
    distinct(environment.gpus.iter().filter_map(|gpu| Some(Target::parse(gpu)?.to_string())))
}

/// The program that names a machine's GPU target.
pub fn query(vendor: Vendor) -> &'static str {
    if vendor == Vendor::Amd { "`rocminfo`" } else { "`nvidia-smi --query-gpu=compute_cap --format=csv`" }
}

pub fn setting(targets: &[String]) -> Option<Setting> {
    Some(Setting::GpuTargets { vendor: vendor_of_target(targets.first()?), targets: targets.to_vec() })
}

impl<'a> Choice<'a> {
    /// The targets that the user asked for, under whatever name.
    pub fn asked(&self) -> Option<(&'a Given, TargetList)> {
        let lists = self.setup.given.iter().filter_map(|given| Some((given, given.targets()?)));
        lists.into_iter().find(|(_, list)| list.vendor == self.vendor)
    }

    /// This vendor's GPUs in the machine.
    pub fn own(&self) -> Vec<String> {
        own_targets(self.environment).into_iter().filter(|target| vendor_of_target(target) == self.vendor).collect()
    }

    /// The setting that builds of this kind read, if the build system is known.
    fn usual_name(&self) -> Option<&'static str> {
        let environment = self.environment;
        let is_given = |name: &&str| environment.options.contains(*name);
        match self.vendor {
            Vendor::Amd if environment.under(Wrapper::PyTorch) => Some("PYTORCH_ROCM_ARCH"),
            Vendor::Nvidia if environment.under(Wrapper::PyTorch) => Some("TORCH_CUDA_ARCH_LIST"),
            Vendor::Amd if is_hip_language(environment, self.clue) => Some("CMAKE_HIP_ARCHITECTURES"),
            _ if !is_cmake(environment) => None,
            Vendor::Amd => {
                ["AMDGPU_TARGETS", "CMAKE_HIP_ARCHITECTURES"].into_iter().find(is_given).or(Some("GPU_TARGETS"))
            }
            Vendor::Nvidia => Some("CMAKE_CUDA_ARCHITECTURES"),
        }
    }

    /// Where targets are set, for a sentence.
    pub fn place(&self) -> String {
        let flags = if self.vendor == Vendor::Amd { "--offload-arch" } else { "-gencode or -arch" };
        self.usual_name().map_or(format!("the {flags} flags"), |name| format!("{name} (or the {flags} flags)"))
    }

    /// The settings that may decide the targets, first those that now hold one of `unwanted`.
    fn names(&self, unwanted: &[String]) -> Vec<(&'a str, Spelling)> {
        let mut own: Vec<_> = self.setup.target_settings.iter().filter(|own| own.list.vendor == self.vendor).collect();
        let holds_unwanted = |list: &TargetList| list.targets.iter().any(|target| unwanted.contains(target));
        own.order_by(|own| !holds_unwanted(&own.list));
        let sure = own.iter().filter(|own| holds_unwanted(&own.list)).count();
        let mut names: Vec<_> = own.iter().map(|own| (own.name.as_str(), own.list.spelling.clone())).collect();
        if let Some(usual) = self.usual_name().filter(|usual| names[..sure].iter().all(|(name, _)| name != usual)) {
            names.retain(|(name, _)| *name != usual);
            names.insert(sure, (usual, Spelling::plain(';')));
        }
        names.into_iter().map(|(name, spelling)| (name, Spelling::demanded_by(name).unwrap_or(spelling))).collect()
    }

    /// Gives one setting a value, in the way that this build takes it.
    pub fn set(&self, name: &str, value: String) -> Vec<Remedy> {
        let remedy = match self.setup.given.iter().find(|given| given.name == name && !name.starts_with("CMAKE_")) {
            Some(given) if !is_cmake(self.environment) => change(given, value),
            _ if name.contains("TORCH") => Remedy::variable(name, value),
            _ => Remedy::option(name, value),
        };
        // ROCm's package files copy one of these options into the cache under the other's name.
        let is_copied = name.ends_with("GPU_TARGETS") && is_cmake(self.environment);
        [remedy].into_iter().chain(is_copied.then_some(Remedy::Clean)).collect()
    }

    /// One fix for each setting that may select `targets`. `rest` ends each sentence.
    pub fn fixes(&self, targets: &[String], unwanted: &[String], rest: &str) -> Vec<Fix> {
        let lead = format!("Compile for {}", listed(targets));
        let by_name = self.names(unwanted).into_iter().take(MOST_NAMES).map(|(name, spelling)| {
            let fix = Fix::new(format!("{lead}, through {name}{rest}."));
            self.set(name, spelling.write(targets)).into_iter().fold(fix, Fix::by)
        });
        let mut fixes: Vec<Fix> = by_name.filter(|_| !targets.is_empty()).collect();
        if fixes.is_empty() {
            fixes.extend(setting(targets).map(|setting| Fix::new(format!("{lead}{rest}.")).by(setting)));
        }
        fixes
    }

    /// For a reader whose GPU is unknown.
    pub fn name_your_own(&self) -> Fix {
        Fix::new(format!("Name only your own GPU's target in {}; {} shows it.", self.place(), query(self.vendor)))
    }

    /// For a build that has no target yet: the one asked for under another name, or else this machine's.
    pub fn first_targets(&self) -> Vec<Fix> {
        let known = self.asked().map_or_else(|| self.own(), |(_, list)| list.targets);
        if !known.is_empty() {
            return self.fixes(&known, &[], "");
        }
        // nvcc knows this word from CUDA 11.5, and CMake from 3.23.
        let environment = self.environment;
        let takes_all = self.usual_name() == Some("CMAKE_CUDA_ARCHITECTURES")
            && !environment.has("cuda", "<11.5")
            && !environment.has("cmake", "<3.23");
        let asks_native = self.setup.given.iter().find(|given| given.value == "native" && given.name.contains("ARCH"));
        let name = asks_native.map_or("CMAKE_CUDA_ARCHITECTURES", |given| &given.name);
        let all = takes_all.then(|| {
            let summary = format!("Compile for every major NVIDIA GPU, with all-major in {name}; it takes longer.");
            self.set(name, "all-major".into()).into_iter().fold(Fix::new(summary), Fix::by)
        });
        all.into_iter().chain([self.name_your_own()]).collect()
    }
}
