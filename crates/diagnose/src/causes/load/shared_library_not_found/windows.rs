//! A DLL that Windows does not find: who ships it, and where it must lie.

use buildwhy_evidence::load::Binary;
use buildwhy_evidence::load::windows::{DllFault, Supplier};
use buildwhy_model::path::{file_name, has_extension};

use buildwhy_model::{CauseId, Confidence, Environment, Evidence, Finding, Fix, Remedy};

use crate::causes::load::origin::Origin;

/// With `or_dependency`, `file` is what did not load, and the absent DLL is not known.
pub(super) fn fixes(environment: &Environment, file: &str, or_dependency: bool, callers: &[String]) -> Vec<Fix> {
    let name = file_name(file).split(" (").next().unwrap_or(file);
    // PyInstaller unpacks a program into such a folder; Electron's programs bring their modules too.
    let is_in_app = |file: &str| file.contains("\\_MEI") || file.ends_with(".node") && !file.contains("node_modules");
    if or_dependency && (is_in_app(file) || callers.iter().any(|caller| caller.starts_with("PyInstaller"))) {
        return vec![Fix::new(format!(
            "{name} comes with the program, and needs something of the machine. Install the current Visual C++ \
             Redistributable and the GPU's driver, with the CUDA or HIP release that this build names. Else take the \
             program's newest release, in the variant for your GPU."
        ))];
    }
    let is_python = environment.version("python").is_some()
        || file.contains("site-packages")
        || callers.iter().any(|caller| has_extension(caller, &["py"]))
        || !has_extension(name, &["dll", "exe", "node"]) && !file.contains("(0xC");
    // A wheel's own DLL is there, so its maker has nothing to bring.
    let is_there = or_dependency && file.contains("site-packages");
    let install =
        Supplier::of(name).filter(|_| !is_there).map(|supplier| install(supplier, name, Origin::of(None, callers)));
    if !or_dependency || install.is_some() {
        return install.into_iter().chain([Fix::new(how_to_reach(name, is_python))]).collect();
    }
    let subject = if has_extension(name, &["dll", "exe", "pyd", "node"]) { name } else { "the file that did not load" };
    let find = format!(
        "Windows does not say which DLL is absent: `buildwhy inspect` on {subject} names it and who ships it. {}",
        how_to_reach("that DLL", is_python)
    );
    let usual = "Install the current Visual C++ Redistributable, which is what lacks most often; a GPU build \
        also needs the driver and the CUDA or HIP release that it was built for.";
    // A wheel mostly brings its other DLLs.
    let is_module = is_there || is_python && !has_extension(name, &["dll"]);
    let module = "Install the current Visual C++ Redistributable, which is what lacks most often, and install the \
        package again, from the index that it came from, in its newest release, with pip's --force-reinstall. A GPU \
        build also needs the driver and the CUDA or HIP release that it was built for.";
    if is_module { [module, &find] } else { [&find, usual] }.map(Fix::new).into()
}

pub(in crate::causes::load) fn shown(fault: &DllFault, copy: Option<&Binary>, other: Option<&Binary>) -> Finding {
    let (dll, user) = (&fault.dll, fault.user.name());
    let (supplier, origin) = (Supplier::of(dll), Origin::of(Some(fault.user.text()), &[]));
    let searcher = if fault.is_python { "Python" } else { "Windows" };
    let from = supplier.map(|supplier| format!(" (from {})", supplier_name(supplier))).unwrap_or_default();
    let whereabouts = match (copy, other) {
        (Some(copy), _) => format!("which is in {}, where {searcher} does not look", copy.shown_folder()),
        (None, Some(other)) => format!("and there is only another release of it, {}", other.shown),
        (None, None) if fault.on_windows => format!("which is nowhere that {searcher} looks"),
        (None, None) => "which does not come with it and is no part of Windows".to_owned(),
    };
    let summary = format!("{} needs {dll}{from}, {whereabouts}.", fault.user.shown);
    let get = match supplier {
        Some(supplier) => install(supplier, dll, origin),
        None if origin.is_package() => Fix::new(format!(
            "Take a build of {} that brings {dll}, or install what has it. A wheel's maker bundles it with delvewheel.",
            origin.name()
        )),
        None => {
            Fix::new(format!("Get {dll} from what {user} was built against, and put it beside {}.", fault.start.name()))
        }
    };
    let rebuild = other.filter(|_| copy.is_none()).map(|other| origin.rebuild(other.name()));
    let rest = if fault.on_windows { ", Windows' own folders" } else { "" };
    let path = if fault.on_windows && !fault.is_python { " and PATH" } else { "" };
    let finding = Finding::proven(CauseId::SharedLibraryNotFound, summary)
        .culprits([dll, user])
        .evidence([Evidence::fact(format!("searched {}{rest}{path}", fault.searched.join(", ")))])
        .fixes(copy.into_iter().flat_map(|copy| reach(fault, copy)))
        .fixes(copy.is_none().then_some(get))
        .fixes(rebuild);
    match supplier {
        _ if fault.on_windows => finding,
        Some(Supplier::Cuda(_) | Supplier::Cudnn(_) | Supplier::HipSdk) => {
            finding.doubted("It loads on a Windows machine that has that toolkit in its search.")
        }
        _ => Finding { confidence: Confidence::Likely, ..finding }
            .note("No Windows machine's own folders or PATH were searched; a copy there would be found."),
    }
}

fn reach(fault: &DllFault, copy: &Binary) -> Vec<Fix> {
    let (dll, folder, start) = (copy.name(), copy.shown_folder(), fault.start.name());
    let beside = Fix::new(format!("Copy {} beside {start}, with the DLLs that it needs in turn.", copy.shown));
    if fault.is_python {
        let add = format!(
            "Call os.add_dll_directory(r\"{}\") before the import; since 3.8, Python does not search PATH for {dll}.",
            copy.folder()
        );
        return vec![Fix::new(add).by(Remedy::SourceEdit { change: None }), beside];
    }
    // Under Wine the machine's own paths are not Windows' paths.
    let variable = if copy.text().starts_with('/') { "WINEPATH" } else { "PATH" };
    let search = match variable {
        "PATH" => Remedy::search_path(variable, copy.folder()),
        _ => Remedy::variable(variable, copy.folder()),
    };
    let search = Fix::new(format!("Put {folder} on {variable}.")).by(search);
    if fault.on_windows { vec![search, beside] } else { vec![beside] }
}

fn how_to_reach(dll: &str, is_python: bool) -> String {
    match is_python {
        true => format!(
            "If {dll} is on the machine, name its folder with os.add_dll_directory() before the import; since 3.8, \
             Python does not search PATH."
        ),
        false => format!("Put {dll} beside the program, or its folder on PATH."),
    }
}

pub(crate) fn supplier_name(supplier: Supplier) -> String {
    let numbered = |name: &str, major: Option<u32>| major.map_or(name.to_owned(), |major| format!("{name} {major}"));
    match supplier {
        Supplier::VisualCpp(2015) => "the current Visual C++ Redistributable".into(),
        Supplier::VisualCpp(year) => format!("the Visual C++ {year} Redistributable"),
        Supplier::VisualCppDebug => "Visual Studio's debug runtime".into(),
        Supplier::VisualCppOpenMp => "the C++ tools of Visual Studio or its Build Tools".into(),
        Supplier::LlvmOpenMp => "LLVM's OpenMP runtime".into(),
        Supplier::IntelOpenMp => "Intel's OpenMP runtime, the package intel-openmp".into(),
        Supplier::MinGw => "the MinGW compiler".into(),
        Supplier::NvidiaDriver => "NVIDIA's driver".into(),
        Supplier::AmdDriver(major) => format!("AMD's driver with {}", numbered("HIP", major)),
        Supplier::GpuDriver => "the GPU's driver".into(),
        Supplier::Cuda(major) => numbered("CUDA", major),
        Supplier::Cudnn(major) => numbered("cuDNN", major),
        Supplier::HipSdk => "AMD's HIP SDK".into(),
        Supplier::DirectX => "the DirectX End-User Runtime".into(),
        Supplier::Mpi => "Microsoft MPI".into(),
        Supplier::Python => "one release of Python".into(),
        Supplier::Torch => "PyTorch".into(),
        Supplier::Host => "the program that loads it".into(),
    }
}

fn install(supplier: Supplier, dll: &str, origin: Origin) -> Fix {
    let (name, user) = (supplier_name(supplier), origin.name());
    Fix::new(match supplier {
        Supplier::VisualCppDebug => format!("Use a Release build of {user}: {dll} is not redistributable."),
        Supplier::MinGw => format!("Copy {dll} from the compiler beside {user}, or link with -static."),
        Supplier::Python => format!("Use the Python that has {dll}, or the build of {user} for yours."),
        Supplier::Torch => format!("Run `import torch` first, in the build of PyTorch that has {dll}."),
        Supplier::NvidiaDriver | Supplier::AmdDriver(_) | Supplier::GpuDriver => {
            format!("Install {name}, which has {dll}; without such a GPU, use another build of {user}.")
        }
        Supplier::Cuda(_) | Supplier::Cudnn(_) | Supplier::HipSdk => {
            format!(
                "Install {name}, in the release that {user} was built for, and have its bin folder searched for {dll}."
            )
        }
        _ => format!("Install {name}, which has {dll}."),
    })
}
