//! Python packages: the installer that the environment has, and the index that its PyTorch came from.

use buildwhy_evidence::packages::{Manager, Named, State};
use buildwhy_evidence::python::{PythonInstaller, Requirement, StackOf, VersionOf, normalized};
use buildwhy_knowledge as knowledge;
use buildwhy_model::{Platform, Vendor, Version, Wrapper, path};

use super::need::Need;
use super::order::{Order, Supplier};
use super::{Answer, Installer, Outcome, Plan, Refusal};
use crate::causes::python::wheels;
use crate::resolve::EMBEDDED_PYTHON;

/// Made where the system's Python refuses pip.
const NEW_ENVIRONMENT: &str = "build-venv";
const COMPANIONS: [&str; 2] = ["torchvision", "torchaudio"];
const AGAIN: [&str; 3] = ["--force-reinstall", "--no-deps", "--no-cache-dir"];

/// A [`buildwhy_model::Constraint`] as pip spells it.
pub fn specifier(constraint: &str) -> String {
    let comparison = |part: &str| match part {
        "*" => None,
        bare if bare.starts_with(|c: char| c.is_ascii_digit()) => Some(format!("=={bare}")),
        _ => Some(part.replace(' ', "")),
    };
    constraint.split(',').map(str::trim).filter_map(comparison).collect::<Vec<_>>().join(",")
}

fn parse(text: &str) -> Result<Requirement, Refusal> {
    let mut requirement = Requirement::parse(text);
    let known = knowledge::python_module(text).and_then(|tool| tool.pip);
    if let Some((requirement, distribution)) = requirement.as_mut().zip(known) {
        requirement.name = normalized(distribution);
    }
    requirement.ok_or_else(|| Refusal::Because("The log does not name the Python package.".into()))
}

impl Installer<'_> {
    pub(super) fn python_version(&self, name: &str) -> Option<Version> {
        self.world.ask(&VersionOf { sites: &self.python()?.sites, name })?
    }

    /// With its label. `doctor` has no command whose Python would make it a fact of the environment.
    fn torch(&self) -> Option<&Version> {
        let installed = self.python().and_then(|python| python.notable.iter().find(|(name, ..)| name == "torch"));
        installed.map(|(_, version, _)| version).or(self.environment.version("torch"))
    }

    pub(super) fn python_package(&self, text: &str) -> Outcome {
        let requirement = parse(text)?;
        let name = &requirement.name;
        if let Some(version) = self.python_version(name)
            && requirement.extras.is_empty()
            && requirement.allows(&version)
        {
            let prefix = self.python().map_or("", |python| &python.prefix);
            return Ok(Answer::Have(format!("{name} {version} is installed in {prefix} already.")));
        }
        if name == "torch"
            && self.python().is_none()
            && self.environment.vendor == Some(Vendor::Amd)
            && !text.contains('+')
        {
            let how = "Take it from PyTorch's or AMD's index for your ROCm (--index-url): the default one has CUDA's.";
            return Ok(Answer::Ask(how.into(), Vec::new()));
        }
        let order = self.order_from_conda(&requirement).or_else(|| self.order_from_distribution(&requirement));
        Ok(Answer::Get(order.unwrap_or_else(|| self.order_from_index(&requirement, &[]))))
    }

    pub(super) fn python_again(&self, text: &str) -> Outcome {
        let mut requirement = parse(text)?;
        if let Some(version) = self.python_version(&requirement.name).filter(|_| requirement.specifier.is_empty()) {
            requirement.specifier = format!("=={}", wheels::public(&version));
        }
        // Alone, pip would fetch the newest release from its usual index, which fits this torch no better.
        let name = requirement.name.as_str();
        let is_companion = COMPANIONS.contains(&name);
        let has_label = self.torch().and_then(Version::label).is_some();
        if is_companion && has_label && wheels::index(&requirement, self.torch()).is_none() {
            let steps = format!(
                "This torch is not from PyTorch's own index. Take {requirement} from where it came from, with \
                 --force-reinstall --no-deps, or build it against this torch: the default index has only CUDA's."
            );
            return Ok(Answer::Ask(steps, Vec::new()));
        }
        if is_companion && self.torch().is_none() {
            // torchaudio has torch's numbers, and its last release asks for no torch.
            let (wanted, later) = match name {
                "torchaudio" => ("torchaudio==VERSION".to_owned(), " (the newest torchaudio, if it has none so high)"),
                _ => (format!("{name} torch==VERSION"), ""),
            };
            let steps = format!(
                "Run `pip uninstall {name}`, then `pip install {wanted}`, with the version that `pip show \
                 torch` gives{later}. If that ends in a label such as +cu126, add the --index-url of that PyTorch \
                 build."
            );
            return Ok(Answer::Ask(steps, Vec::new()));
        }
        let from_conda =
            self.order_from_conda(&requirement).filter(|order| matches!(order.supplier, Supplier::CondaAgain { .. }));
        Ok(Answer::Get(from_conda.unwrap_or_else(|| self.order_from_index(&requirement, &AGAIN))))
    }

    pub(super) fn python_rebuilt(&self, text: &str) -> Outcome {
        let mut requirement = parse(text)?;
        let name = requirement.name.clone();
        let torch = self.torch();
        // These have releases for each torch, and either no source package or one that takes hours.
        if let Some(version) = torch.and_then(|torch| wheels::companion(&name, torch)) {
            return self.python_again(&format!("{name}=={version}"));
        }
        if let Some(oldest) = torch.and_then(|torch| wheels::oldest_companion_of_later(&name, torch)) {
            let later = parse(&format!("{name}>={oldest}"))?;
            let is_late_enough = self.python_version(&name).is_some_and(|version| later.allows(&version));
            return if is_late_enough { self.python_again(&name) } else { self.python_package(&later.to_string()) };
        }
        if torch.is_none() && COMPANIONS.contains(&name.as_str()) {
            return self.python_again(&name);
        }
        if wheels::PINS_TORCH.contains(&name.as_str()) {
            if self.environment.vendor == Some(Vendor::Amd) && wheels::index(&requirement, torch).is_none() {
                let how = format!(
                    "For ROCm, take {name} and torch from one ROCm index or image, or rebuild {name} against this \
                     torch: the default index has only their CUDA builds."
                );
                return Ok(Answer::Ask(how, Vec::new()));
            }
            let order = self.order_from_index(&requirement, &[]);
            return Ok(Answer::Get(
                order.saying(format!("Installing {name} again brings the torch that it was built for.")),
            ));
        }
        let options = [&AGAIN[..], &["--no-build-isolation"]].concat();
        let stack = self.python().and_then(|it| self.world.ask(&StackOf { sites: &it.sites, python: &it.version }));
        let installed = stack.as_ref().and_then(|stack| stack.get(&name));
        if let Some((installed, project)) = installed.and_then(|it| Some((it, it.project.as_ref()?))) {
            let options = options.into_iter().chain(installed.is_editable.then_some("-e")).map(str::to_owned).collect();
            let order = Order::new(Supplier::Pip { options }, project);
            return Ok(Answer::Get(order.saying(format!("Delete {project}/build first, if it holds old objects."))));
        }
        if let Some(installed) = installed.filter(|_| requirement.specifier.is_empty()) {
            requirement.specifier = format!("=={}", wheels::public(&installed.version));
        }
        let options = options.into_iter().chain(["--no-binary", &name]).map(str::to_owned).collect();
        Ok(Answer::Get(Order::new(Supplier::Pip { options }, requirement.to_string())))
    }

    /// A module that a build imports. The distribution's package serves only the distribution's Python.
    pub(super) fn python_module(&self, need: &Need) -> Option<Outcome> {
        let name = need.tool.filter(|_| need.is_python_module)?.pip?;
        let is_packaged = [Wrapper::Dpkg, Wrapper::Rpmbuild, Wrapper::Makepkg].map(|one| self.environment.under(one));
        let is_private = self.python().map_or(self.environment.under(Wrapper::Pip), |python| python.prefix != "/usr");
        (is_private && !is_packaged.contains(&true)).then(|| self.python_package(name))
    }

    fn order_from_index(&self, requirement: &Requirement, options: &[&str]) -> Order {
        let index = wheels::index(requirement, self.torch());
        let text = requirement.to_string();
        // The label has chosen the index, and only some packages' own versions carry it.
        let has_label = index.is_none() || wheels::LABELLED.contains(&requirement.name.as_str());
        let text = text.split_once('+').filter(|_| !has_label).map_or(text.as_str(), |(public, _)| public);
        let index = index.into_iter().flat_map(|index| ["--index-url".to_owned(), index]);
        let options = options.iter().map(|&option| option.to_owned()).chain(index).collect();
        Order::new(Supplier::Pip { options }, text)
    }

    /// pip would leave conda's copy half replaced. A build for one toolkit is only on PyTorch's index.
    fn order_from_conda(&self, requirement: &Requirement) -> Option<Order> {
        let prefix = &self.python().filter(|python| python.is_conda)?.prefix;
        self.system()?.conda.as_ref()?;
        (!requirement.specifier.contains('+') && requirement.extras.is_empty()).then_some(())?;
        let manager = &Manager::Conda(prefix.clone());
        let on_record = |name| self.world.ask(&Named { manager, state: State::Installed, name }).unwrap_or_default();
        let has = |name| !on_record(name).is_empty();
        let name = if requirement.name == "torch" { "pytorch" } else { &requirement.name };
        // No wheel of these is built against conda's torch. conda-forge skips some of their patch releases.
        if COMPANIONS.contains(&name) && has("pytorch") {
            let series = requirement.pin().map(|version| version.truncated(2));
            let fits = |version: &Version| {
                series.as_ref().map_or(requirement.allows(version), |it| it.compare(version).is_eq())
            };
            let is_on_record = on_record(name).iter().flat_map(|one| &one.version).any(fits);
            let specifier = series.as_ref().map_or(requirement.specifier.clone(), |series| format!("={series}"));
            let supplier = Supplier::CondaAgain { prefix: prefix.clone(), is_on_record };
            return Some(Order::new(supplier, format!("{name}{specifier}")));
        }
        has(name).then(|| Order::new(Supplier::Conda(Some(prefix.clone())), format!("{name}{}", requirement.specifier)))
    }

    /// For a Python that refuses pip, where the records confirm a package in a release that will do.
    fn order_from_distribution(&self, requirement: &Requirement) -> Option<Order> {
        self.python().filter(|python| python.installer == PythonInstaller::Refused && requirement.extras.is_empty())?;
        let manager = self.manager()?;
        let is_its = |tool: &&knowledge::Tool| tool.pip.is_some_and(|pip| normalized(pip) == requirement.name);
        let known = knowledge::tools().iter().find(is_its).and_then(|tool| tool.packages.get(manager.distro()?));
        let start = match manager {
            Manager::Pacman => "python",
            Manager::Apk => "py3",
            _ => "python3",
        };
        let name = known.map_or(format!("{start}-{}", requirement.name), str::to_owned);
        let package = self.listed(State::Offered, &name)?.into_iter().next()?;
        requirement.allows(package.version.as_ref()?).then(|| Order::new(Supplier::System(manager), package.name))
    }

    /// `uv run` first brings its project's packages to their locked releases, and leaves any others.
    fn would_uv_undo(&self, names: &[String]) -> bool {
        let words = self.environment.invocation.iter().flat_map(|known| &known.words);
        let words: Vec<_> = words.flat_map(|word| word.split(' ')).collect();
        let is_installed =
            |text: &String| Requirement::parse(text).is_some_and(|one| self.python_version(&one.name).is_some());
        words.windows(2).any(|pair| path::file_name(pair[0]) == "uv" && pair[1] == "run")
            && !words.contains(&"--no-sync")
            && names.iter().any(is_installed)
    }

    fn shows_an_environment(&self) -> bool {
        [Wrapper::Pip, Wrapper::Conda, Wrapper::PyTorch].into_iter().any(|wrapper| self.environment.under(wrapper))
    }

    pub(super) fn place_with_pip(&self, plan: &mut Plan, options: &[String], names: &[String]) {
        let usual = match self.environment.platform {
            _ if self.environment.under(Wrapper::EmbeddedPython) => EMBEDDED_PYTHON,
            Some(Platform::Windows) => "python",
            _ => "python3",
        };
        let mut program = self.python().map_or(usual, |it| &it.program).to_owned();
        let by_log = if self.environment.under(Wrapper::Uv) { PythonInstaller::Uv } else { PythonInstaller::Pip };
        let installer = self.python().map_or(by_log, |python| python.installer);
        match installer {
            PythonInstaller::Refused => {
                plan.say(format!("This Python refuses pip, so it goes into a new environment, {NEW_ENVIRONMENT}."));
                plan.install(plan.shell.line(&[&program, "-m", "venv", "--system-site-packages", NEW_ENVIRONMENT]));
                let folder = self.environment.invocation.as_ref().map_or(".", |known| &known.folder);
                plan.prepend_to_variable("PATH", &format!("{folder}/{NEW_ENVIRONMENT}/bin"));
                program = format!("{NEW_ENVIRONMENT}/bin/python");
            }
            PythonInstaller::Lacking => plan.install(plan.shell.line(&[&program, "-m", "ensurepip"])),
            PythonInstaller::Uv if self.would_uv_undo(names) => {
                plan.say("`uv run` would put the locked release back; `uv add` makes the change last.");
                plan.set_variable("UV_NO_SYNC", Some("1"));
            }
            // A log without a sign of an environment may well come from the distribution's own Python.
            PythonInstaller::Pip if usual == "python3" && self.python().is_none() && !self.shows_an_environment() => {
                plan.say("If pip refuses (externally-managed-environment), do so in a virtual environment.");
            }
            PythonInstaller::Pip | PythonInstaller::Uv => {}
        }
        let call = match installer {
            PythonInstaller::Uv if self.python().is_some() => vec!["uv", "pip", "install", "--python", &program],
            PythonInstaller::Uv => vec!["uv", "pip", "install"],
            _ => vec![&program, "-m", "pip", "install"],
        };
        let words: Vec<_> = call.into_iter().chain(options.iter().chain(names).map(String::as_str)).collect();
        plan.install(plan.shell.line(&words));
        if names.iter().any(|name| name.starts_with("rocm[") && name.contains("devel")) {
            let beside = path::parent(&program);
            let tool = if beside.is_empty() { "rocm-sdk".to_owned() } else { format!("{beside}/rocm-sdk") };
            plan.install(plan.shell.line(&[&tool, "init"]));
        }
    }
}
