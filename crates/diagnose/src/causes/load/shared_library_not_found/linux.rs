//! How to come by a shared library whose place is not known.

use std::cmp::Ordering;

use buildwhy_evidence::load::is_torch_library;
use buildwhy_knowledge::{Distro, Library, LibraryKind, library_for_link_name};
use buildwhy_model::path::link_name;
use buildwhy_model::{Environment, Fix, Installer, Remedy, Vendor, Versioned, Wanted, Wrapper};

use super::soname::{Release, number_of, number_of_package, release_of};
use crate::causes::load::origin::Origin;
use crate::causes::load::search_path::LIBRARY_PATH;
use crate::toolkit::{WITHOUT_NVIDIA, vendor_of};

const MOST_INSTALLS: usize = 6;

pub(super) struct Lack<'a> {
    pub names: &'a [&'a str],
    pub origin: Origin<'a>,
    pub callers: &'a [String],
    /// The program was started by its path, so it is probably the user's own build or download.
    pub is_at_hand: bool,
    /// The machine's usual places are known not to hold it.
    pub was_searched: bool,
}

pub(super) fn fixes(environment: &Environment, lack: &Lack) -> Vec<Fix> {
    let first = lack.names[0];
    let library = library_for_link_name(link_name(first));
    match (link_name(first), library) {
        ("cuda" | "nvidia-ml", _) => driver_fixes(first),
        ("nvidia-encode" | "nvcuvid", _) => vec![Fix::new(format!(
            "{first} comes with NVIDIA's driver: install the driver's package for video, or start the container with \
             `--gpus all -e NVIDIA_DRIVER_CAPABILITIES=all`."
        ))],
        (name, _) if name.starts_with("ld-linux") || first == "libc.so.6" => vec![
            Fix::new(format!(
                "{} was built for glibc, which this system lacks: on Alpine, take its musl build or a Debian image.",
                lack.origin.name()
            )),
            Fix::workaround("Install gcompat, which stands in for part of glibc; not every program runs on it."),
        ],
        (name, _) if name.starts_with("c.musl-") => {
            vec![lack.origin.rebuild("glibc (this build is for Alpine's musl)")]
        }
        ("sycl" | "svml" | "imf" | "intlc" | "irng" | "ur_loader", _) if !lack.was_searched => vec![Fix::new(format!(
            "{first} comes with Intel's oneAPI: run `source /opt/intel/oneapi/setvars.sh` in this shell. If it stays, \
             install the release of oneAPI that {} was built with.",
            lack.origin.name()
        ))],
        (name, _) if is_torch_library(first) => torch_fixes(name, lack.origin),
        _ if environment.under(Wrapper::Nix) => vec![
            Fix::new(format!(
                "Put the package with {first} in `buildInputs`, with autoPatchelfHook if the binary is prebuilt."
            ))
            .by_any(library.map(|library| Wanted::Runtime(library.name.to_owned()))),
        ],
        _ => match library.and_then(|library| Some((library, vendor_of(library)?))) {
            Some((library, vendor)) => toolkit_fixes(environment, lack, library, vendor),
            None => library_fixes(lack, library),
        },
    }
}

fn driver_fixes(name: &str) -> Vec<Fix> {
    let link = if name.ends_with(".so") {
        format!(" If only {name}.1 is there, add a link to it under this name.")
    } else {
        String::new()
    };
    let install = format!(
        "{name} comes with NVIDIA's driver, not the CUDA toolkit: install the driver, or start the container with \
         `--gpus all`.{link} {WITHOUT_NVIDIA}"
    );
    let stub = "If only a step of the build runs this program, as in `docker build`, link the toolkit's \
        stubs/libcuda.so as libcuda.so.1, and put that folder in LD_LIBRARY_PATH for the build alone.";
    [Fix::new(install)].into_iter().chain((name == "libcuda.so.1").then(|| Fix::new(stub))).collect()
}

fn torch_fixes(library: &str, origin: Origin) -> Vec<Fix> {
    let import = import_torch_first();
    let rebuild = origin.rebuild("the installed PyTorch");
    let build = match library {
        _ if origin == Origin::Python("torch") => {
            return vec![Fix::new("Reinstall PyTorch: its own files are incomplete.")];
        }
        "torch_cuda" | "c10_cuda" => "a CUDA build of PyTorch",
        "torch_hip" | "c10_hip" => "a ROCm build of PyTorch",
        "torch_cuda_cu" | "torch_cuda_cpp" => "a CUDA build of PyTorch 1",
        // The loader asks for libc10 before this one, and found that.
        "torch_cpu" => "a later PyTorch",
        _ => return vec![import, rebuild],
    };
    let name = origin.name();
    if !origin.is_package() {
        let either = format!(
            "Run `import torch` before importing the extension. If the code does, the extension was built for {build}: \
             delete its build folder, and rebuild it against the installed torch."
        );
        return vec![Fix::new(either), rebuild];
    }
    let together = format!(
        "{name} was built for {build}, and another is installed. Install torch and {name} again together, for one \
         release and backend and from one index."
    );
    vec![Fix::new(together), rebuild, import]
}

pub(super) fn import_torch_first() -> Fix {
    Fix::new("Run `import torch` before importing the extension, which loads PyTorch's libraries.")
        .by(Remedy::SourceEdit { change: None })
}

fn toolkit_fixes(environment: &Environment, lack: &Lack, library: &Library, vendor: Vendor) -> Vec<Fix> {
    let (first, user) = (lack.names[0], lack.origin.name());
    let (toolkit, fact) = (vendor.toolkit(), environment.toolkit(vendor));
    let folder = vendor.library_folder();
    let release = release_of(first);
    let installed = release.and_then(|release| environment.version(&release.toolkit.to_lowercase()));
    if let Some((release, installed)) = release.zip(installed).filter(|(wanted, has)| wanted.major != has.major()) {
        return vec![
            lack.origin.rebuild(&format!("the installed {} {installed}", release.toolkit)),
            take(release, user),
        ];
    }
    let prefix = fact.and_then(|fact| fact.place.as_deref()).map(|place| place.split("/bin/").next().unwrap_or(place));
    let folder = format!("{}/{folder}", prefix.filter(|prefix| *prefix != "/usr").unwrap_or(vendor.usual_root()));
    let is_python = matches!(lack.origin, Origin::Python(_)) || lack.callers.iter().any(|file| file.ends_with(".py"));
    let elsewhere = match vendor {
        Vendor::Amd if prefix.is_none() => {
            " (from pip, that is `$(rocm-sdk path --root)/lib`; newer packages use /opt/rocm/core-*/lib)"
        }
        Vendor::Nvidia if is_python || prefix.is_none() => {
            " (from pip, that is a lib folder below site-packages/nvidia)"
        }
        _ => "",
    };
    let search = Fix::new(match release {
        // A wheel's CUDA changes with its release, and seldom shows in its name.
        Some(release) if is_python && release.toolkit == "CUDA" => format!(
            "If your torch or toolkit is for another CUDA than {}, install the build or release of {user} for yours, \
             or move to {release}. If {release} is installed, put its folder in LD_LIBRARY_PATH{elsewhere}.",
            release.major
        ),
        Some(release) => format!(
            "If {release} is installed, put its folder in LD_LIBRARY_PATH{elsewhere}. If you have another release, \
             which lacks {first}, rebuild {user} or install its build for that release; or install {release} beside \
             yours."
        ),
        None => format!(
            "If {first} is installed, put its folder in LD_LIBRARY_PATH{elsewhere}; else install the release of {} \
             that has it, or a build of {user} for the {toolkit} that you have.",
            library.name
        ),
    })
    .by(Remedy::search_path(LIBRARY_PATH, folder));
    let is_from_pip =
        library.kind == LibraryKind::Rocm && fact.is_some_and(|fact| fact.installed_by == Some(Installer::Wheel));
    let search = match is_from_pip {
        true => Fix::new(
            "This ROCm comes from pip, into folders that the loader does not search: put $(hipconfig -R)/lib and \
             $(hipconfig -R)/lib/rocm_sysdeps/lib in LD_LIBRARY_PATH.",
        ),
        false => search,
    };
    let is_tabled = !lack.was_searched && age(first, library).is_none_or(Ordering::is_eq);
    let install =
        Fix::new(format!("Install {} in the release that {user} was built for, which has {first}.", library.name))
            .by(if is_tabled { Wanted::Runtime(library.name.to_owned()) } else { Wanted::File(first.to_owned()) });
    // A package without a number in its name would be of the newest release.
    let install = release.filter(|_| !lack.was_searched).map_or(install, |release| take(release, user));
    let own_wheels = (lack.origin == Origin::Python("torch")).then(|| match library.kind {
        LibraryKind::Cuda => Fix::new(format!(
            "PyTorch takes {first} from NVIDIA's wheels, and they are incomplete here: install torch again with \
             --force-reinstall, and without --no-deps."
        )),
        _ => Fix::new(format!(
            "This torch does not bring {first}: take a release or a newer nightly that does, or install {} in the \
             release of ROCm that it was built for.",
            library.name
        )),
    });
    let own_wheels = own_wheels.filter(|_| library.kind == LibraryKind::Cuda || !lack.was_searched);
    let search = match vendor == Vendor::Nvidia && environment.gpus.is_empty() && fact.is_none() {
        true => Fix { summary: format!("{} {WITHOUT_NVIDIA}", search.summary), ..search },
        false => search,
    };
    let for_other_torch = built_for_other_torch(environment, lack, vendor, release).filter(|_| !lack.was_searched);
    let for_other_gpu = (vendor == Vendor::Nvidia && environment.vendor == Some(Vendor::Amd) && !lack.was_searched)
        .then(|| {
            Fix::new(format!(
                "This is the CUDA build of {user}, and the log shows ROCm or an AMD GPU. To use that GPU, install its \
                 ROCm build, or uninstall it if it is an optional add-on."
            ))
        });
    let fixes = [for_other_torch.or(for_other_gpu), own_wheels, (!lack.was_searched).then_some(search), Some(install)]
        .into_iter()
        .flatten();
    let release = release.filter(|_| lack.was_searched).map(|release| take(release, user));
    fixes.chain(release).chain([lack.origin.rebuild(&format!("the {toolkit} that you have"))]).collect()
}

/// An extension gets the toolkit's libraries from the PyTorch that is imported before it, so it lacks them only beside
/// a PyTorch for another release or vendor.
fn built_for_other_torch(
    environment: &Environment,
    lack: &Lack,
    vendor: Vendor,
    release: Option<Release>,
) -> Option<Fix> {
    const EXTENSIONS: &str = "vllm flash_attn xformers mmcv sgl_kernel sglang sageattention mamba_ssm causal_conv1d \
        flashinfer detectron2 pytorch3d nunchaku exllamav2 auto_gptq awq deepspeed apex aiter";
    let Origin::Python(package) = lack.origin else { return None };
    let is_listed = EXTENSIONS.split_whitespace().any(|name| name == package);
    (package != "torch" && (is_listed || package.starts_with("torch"))).then_some(())?;
    let wanted = release.filter(|_| environment.vendor.is_none_or(|seen| seen == vendor));
    let wanted = wanted.map_or(vendor.toolkit().to_owned(), |release| release.to_string());
    Some(Fix::new(format!(
        "This {package} is built for {wanted}, and the installed torch is not. Install the {package} that is built for \
         torch's own release and toolkit (`pip show torch`), from the same index if that has it; or the torch for \
         {wanted}."
    )))
}

fn take(release: Release, user: &str) -> Fix {
    let (name, constraint) = (release.toolkit.to_lowercase(), format!("=={}", release.major));
    Fix::new(format!(
        "Install the libraries of {release}, which {user} was built for. A link between releases is not safe."
    ))
    .by(Remedy::Version { name, constraint, of: Versioned::System })
}

/// How a name's number compares with that of the library which distributions have now.
fn age(name: &str, library: &Library) -> Option<Ordering> {
    let package =
        library.packages.runtime(Distro::Debian).filter(|_| library.links.first() == Some(&link_name(name)))?;
    // The number of libxml2 and libpng16 is part of the library's own name.
    let is_unnumbered = link_name(package).trim_end_matches("t64") == link_name(name).to_lowercase();
    if is_unnumbered { None } else { Some(number_of(name)?.compare(&number_of_package(package)?)) }
}

fn install(lack: &Lack, name: &str) -> Wanted {
    let library =
        library_for_link_name(link_name(name)).filter(|_| !lack.was_searched && !name.starts_with("libpython"));
    match library {
        // A name without a number is mostly a link that comes with the headers; NSS and a few others have no number.
        Some(library)
            if name.ends_with(".so") && library.packages.runtime(Distro::Debian) != name.strip_suffix(".so") =>
        {
            Wanted::Library(library.name.to_owned())
        }
        Some(library)
            if library.packages.runtime(Distro::Debian).is_some() && age(name, library).is_none_or(Ordering::is_eq) =>
        {
            Wanted::Runtime(library.name.to_owned())
        }
        _ => Wanted::File(name.to_owned()),
    }
}

fn library_fixes(lack: &Lack, library: Option<&Library>) -> Vec<Fix> {
    let (first, user) = (lack.names[0], lack.origin.name());
    let project = library.map_or(link_name(first), |library| library.name);
    let wanted = lack.names.iter().take(MOST_INSTALLS).map(|name| install(lack, name));
    let is_untabled =
        !lack.was_searched && number_of(first).is_some() && matches!(install(lack, first), Wanted::File(_));
    let or_else =
        if is_untabled { format!(" If yours has another number, update or rebuild {user}.") } else { String::new() };
    let get = format!("Install the package that holds {first} under exactly that name.{or_else}");
    let get = wanted.fold(Fix::new(get), Fix::by);
    let target = format!("the {project} that is installed");
    let (rebuild, why) = (lack.origin.rebuild(&target), |reason: String| lack.origin.rebuild_because(&reason, &target));
    let moved_on = why(format!("If {project} is installed, an upgrade has changed its number."));
    let search = (!lack.was_searched).then(|| search_its_folder(lack));
    let bring_it =
        format!("Get {first} from where {user} came from, or build it, and put its folder in {LIBRARY_PATH}.");
    let fixes = match library.and_then(|library| age(first, library)) {
        Some(Ordering::Less) => [
            Some(why(format!("{user} was built for an older {project} than distributions now have."))),
            Some(get),
            search,
        ],
        _ if first.starts_with("libpython") => [search, Some(get), Some(rebuild)],
        _ if number_of(first).is_none() && library.is_none() => match search {
            Some(search) => [Some(search), Some(get), Some(rebuild)],
            None => [Some(get), Some(Fix::new(bring_it)), None],
        },
        // R compiles its packages where they are installed, so the library was there once.
        _ if matches!(lack.origin, Origin::R(_)) => [Some(moved_on), Some(get), search],
        _ if library.is_none() && lack.is_at_hand => [search, Some(get), Some(moved_on)],
        // No upgrade has changed a library's first number.
        _ if first.ends_with(".so.0") || first.ends_with(".so.1") => [Some(get), Some(moved_on), search],
        _ if library.is_none() && !lack.was_searched => [Some(moved_on), Some(get), search],
        _ if number_of(first).is_none() => [Some(get), search, None],
        _ if lack.was_searched => [Some(get), Some(moved_on), None],
        _ => [Some(get), Some(moved_on), search],
    };
    let mut fixes: Vec<Fix> = fixes.into_iter().flatten().collect();
    // A log reads the same after `make install`, which leaves the loader's cache as it was.
    let may_be_new = !lack.was_searched && number_of(first).is_some() && !matches!(lack.origin, Origin::R(_));
    if let Some(fix) = fixes.first_mut().filter(|fix| may_be_new && **fix != search_its_folder(lack)) {
        let just_built = format!(
            "If you built {project} from source, run `sudo ldconfig`, or put its lib folder in {LIBRARY_PATH}."
        );
        let is_its_own = library.is_none() || user.to_lowercase().starts_with(&project.to_lowercase());
        fix.summary = match is_its_own {
            true => format!("{just_built} {}", fix.summary),
            false => format!("{} {just_built}", fix.summary),
        };
    }
    fixes
}

fn search_its_folder(lack: &Lack) -> Fix {
    let first = lack.names[0];
    // An environment's own libraries lie above its Python's.
    let prefix = lack.callers.iter().find_map(|file| file.split_once("/lib/python")).map(|(prefix, _)| prefix);
    match prefix.filter(|prefix| prefix.contains("/envs/") && first.starts_with("libpython")) {
        Some(prefix) => Fix::new(format!("Have the loader search the environment's lib folder, which holds {first}."))
            .by(Remedy::search_path(LIBRARY_PATH, format!("{prefix}/lib"))),
        None => Fix::new(format!(
            "If {first} is on this machine, put its folder in LD_LIBRARY_PATH or in the program's run path \
             (-Wl,-rpath); after an install to /usr/local, run ldconfig. If not, {}.",
            if lack.is_at_hand {
                "copy it from the build or archive that the program came from, or install its package"
            } else {
                "install the package that has it"
            }
        )),
    }
}
