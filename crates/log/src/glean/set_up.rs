//! Signs of the platform, the build system and whatever wraps it.

use super::Gleaned;
use crate::line::{Line, occurrences};
use crate::pattern::Match;
use crate::{BuildSystem, Environment, Platform, Vendor, Wrapper};

pub enum Sign {
    Platform(Platform),
    System(BuildSystem),
    Vendor(Vendor),
    Wrapper(Wrapper),
    BuildDir(String),
    Gpu(String),
    Project(String),
    Cpu(String),
    /// The triple that Autoconf builds for, which it names after the machine that builds.
    BuiltFor(String),
}

const CONDA: &[&str] = &["conda", "miniconda", "anaconda", "miniforge", "mambaforge", "micromamba"];

rows!(pub static SIGNS: Sign as Gleaned = Gleaned::Sign, |m| {
    "/nix/store/" | "nixos" => Sign::Wrapper(Wrapper::Nix),
    "conda" | "miniforge" | "mamba" => has_word(m, CONDA).then_some(Sign::Wrapper(Wrapper::Conda)),
    "spack-stage" | "/spack/" => Sign::Wrapper(Wrapper::Spack),
    // A crate has that name too.
    "vcpkg/" | "vcpkg\\" | "vcpkg_installed" | "vcpkg install" | "vcpkg.cmake" | "vcpkg_cmake" | "vcpkg_execute"
        | "vcpkg_build" | "vcpkg-cmake" | "vcpkg-manifest"
        => (!m.line.shows(" PATH=") && !is_advice(m.line)).then_some(Sign::Wrapper(Wrapper::Vcpkg)),
    "site-packages" | "dist-packages" | "building wheel" | "pip install" | "pip-install-"
        => Sign::Wrapper(Wrapper::Pip),
    "building wheel" | "building editable" | "metadata-generation-failed" | "subprocess-exited-with-error"
        | "the build backend returned" | "failed to build wheel"
        | "failed to download and build" => Sign::Wrapper(Wrapper::WheelBuild),
    "failed to build {..}==" | "failed to build {} when" | "/pip-install-" | "\\pip-install-"
        => Sign::Wrapper(Wrapper::WheelBuild),
    "pip-build-env" | "/builds-v0/" | "getting requirements to build" | "'--use-pep517'" | "\\builds-v0\\"
        => Sign::Wrapper(Wrapper::IsolatedBuild),
    "/builds-v0/" | "\\builds-v0\\" | "uv pip install" | "uv sync" | "the build backend returned"
        | "call to '{}' failed (exit"
        | "failed to download and build" => Sign::Wrapper(Wrapper::Uv),
    "/builds-v0/" | "\\builds-v0\\" | "the build backend returned" => Sign::Wrapper(Wrapper::Pip),
    "/.cargo/" | "custom build command" | "could not compile '" | ".rlib" | "rust-lld" | "cargo:"
        => Sign::Wrapper(Wrapper::Cargo),
    "gyp err!" | "node-gyp" | "release/obj.target/" => Sign::Wrapper(Wrapper::NodeGyp),
    "installing *source* package" | "compilation failed for package" | "/makeconf:" => Sign::Wrapper(Wrapper::R),
    "rpmbuild" | "rpm-tmp" | "/builddir/build/" => Sign::Wrapper(Wrapper::Rpmbuild),
    "dpkg-buildpackage" | "debian/rules" | "dh_auto" | "<<pkgbuilddir>>" | "^sbuild (" => Sign::Wrapper(Wrapper::Dpkg),
    "makepkg" | "occurred in build()" | "/.cache/yay/" | "/.cache/paru/" => Sign::Wrapper(Wrapper::Makepkg),
    "/portage/" => Sign::Wrapper(Wrapper::Portage),
    "^dkms make.log" | "^cc [m] " => Sign::Wrapper(Wrapper::KernelModule),
    "dockerfile" | "failed to solve" | "docker run" => Sign::Wrapper(Wrapper::Docker),
    "colcon" | "starting >>>" | "/opt/ros/" => Sign::Wrapper(Wrapper::Colcon),
    "ament_" => has_word(m, &["ament"]).then_some(Sign::Wrapper(Wrapper::Colcon)),
    "/torch/" | "\\torch\\" | "pytorch" | "torch_cuda_arch_list" | "torch_use_cuda_dsa" | "torch_use_hip_dsa"
        | "kernel errors might be asynchronously" | "torch.acceleratorerror"
        => Sign::Wrapper(Wrapper::PyTorch),
    "python_embeded" => Sign::Wrapper(Wrapper::EmbeddedPython),
    "wsl environment" | "/usr/lib/wsl" | "-wsl2" => Sign::Wrapper(Wrapper::Wsl),

    "/portage/" => Sign::Platform(Platform::Gentoo),
    "makepkg" | "arch linux" | "archlinux" | "pacman -" | "/.cache/yay/" | "occurred in build()"
        => Sign::Platform(Platform::Arch),
    "-suse-linux" | "opensuse" => Sign::Platform(Platform::Suse),
    "redhat" | "fedora" | "rpm-tmp" | "gcc-toolset" | "/usr/lib64/python" => Sign::Platform(Platform::Fedora),
    "alpine-linux" | "ld-musl" | "error relocating " => Sign::Platform(Platform::Alpine),
    "/x86_64-linux-gnu" | "/aarch64-linux-gnu" | "ubuntu" | "debian" | "dist-packages" | "apt-get "
        => Sign::Platform(Platform::Debian),
    "apple-darwin" | "/opt/homebrew" | ".dylib" | "macosx" | "/library/developer" | "symbols for architecture "
        | "not found for architecture " | "appleclang" | "ld: library not found for" | "ld: library '"
        | "ld: framework " | "mach-o file" | ": image not found" | "^/users/"
        | "| darwin | " | "/library/frameworks/" => Sign::Platform(Platform::MacOs),
    // Clusters have a /users in lower case.
    "'/users/" | "-i/users/" | "from /users/" | "path /users/"
        => m.line.text.contains("/Users/").then_some(Sign::Platform(Platform::MacOs)),
    "xcode" => has_word(m, &["xcode", "xcodebuild"]).then_some(Sign::Platform(Platform::MacOs)),
    "program files" | ".vcxproj" | ".exe " | "error lnk" | "lld-link" | "[winerror" | "dll load failed"
        | "identification is msvc" | "process_begin: createprocess" | "as an internal or external command"
        | ": error 0x7e" | "0xc0000005" | "windows fatal exception"
        | "selecting windows sdk" | "/etc/x64/makeconf" | "the name of a cmdlet" | "^rc pass 1:"
        => Sign::Platform(Platform::Windows),

    "cmakefiles" | "cmakelists" | "compiler identification" | "] linking c" | "] building c"
        => Sign::System(BuildSystem::CMake),
    // Meson looks for CMake whenever pkg-config lacks a dependency.
    "cmake " => (!m.line.starts_any(&["found cmake:", "did not find cmake"]))
        .then_some(Sign::System(BuildSystem::CMake)),
    "meson" => has_word(m, &["meson", "mesonpy", "mesonbuild"]).then_some(Sign::System(BuildSystem::Meson)),
    "] linking target" | ".p/" => Sign::System(BuildSystem::Meson),
    "bazel" => Sign::System(BuildSystem::Bazel),
    "configure: " | "libtool" | "config.status" | "autoreconf" => Sign::System(BuildSystem::Autotools),
    ".vcxproj" => Sign::System(BuildSystem::MsBuild),
    "custom build command" | "could not compile '" | ".rlib" => Sign::System(BuildSystem::Cargo),
    "setup.py" | "build_ext" | "build/temp." | "cpp_extension" => Sign::System(BuildSystem::Setuptools),
    "makefile" | "make: " | "make[" => Sign::System(BuildSystem::Make),

    "rocm" => has_word(m, &["rocm", "rocminfo", "librocm"]).then_some(Sign::Vendor(Vendor::Amd)),
    "hipcc" | "running hipify" | "c103hip" | "amdgpu" | "amdhip" | "gfx1" | "gfx9" | "radeon" | "hip error"
        | "hiperror" | "hip device" | "/hipify/" | "hip failure" | "invalid kernel file"
        | "torch_hip" | ".hip.cpp"
        | "'__hip_" | "^hipgetlasterror(" | "^hipmemcpy" | "^hipstream" | "^hipsetdevice(" | "^hipmalloc"
        | "hipblas_status" | "miopenstatus" | "hsa_status" | "by gpu node-" | "rocblas error"
        => Sign::Vendor(Vendor::Amd),
    "nvcc" | "/cuda-1" | "/local/cuda" | "nvidia" | "geforce" | "cudart" | "cuda error" | "cublas_status"
        | "cudaerror" | "cuda_error_" | "cudnn_status" | "error [cuda]" | "detected in the compilation of"
        => Sign::Vendor(Vendor::Nvidia),

    "build files have been written to: {..}" | "^build dir: {..}" | "^ninja: entering directory {}"
        => Sign::BuildDir(m.own(0)),
    "^marketing name: {..}" => rocminfo_agent(m).map(Sign::Gpu),
    "device {}: {..}, gfx{}" => Sign::Gpu(format!("gfx{}", m.get(2))),
    "device 0: {..}, compute" => Sign::Gpu(m.own(0)),

    "building wheel for {}" | "building editable for {}" | "^project name: {}" | "buildpackage: info: source package {}"
        | "buildpackage: source package {}" => Sign::Project(m.own(0)),
    "custom build command for {}" => m.get(0).split(' ').next().map(|name| Sign::Project(name.into())),
    "error: could not compile {}" => Sign::Project(m.own(0)),
    "failed to build {}" | "failed to download and build {}" | "failed to fetch wheel: {}"
        => m.line.has("==").then(|| Sign::Project(m.get(0).split("==").next().unwrap_or("").into())),
    "^machine architecture: {}" | "^building target platforms: {}" | "^build machine cpu family: {}"
        => Sign::Cpu(cpu_of(m.get(0)).to_owned()),
    // Where config.guess fails, its path and its complaint stand in the answer's place.
    "^checking build system type... {}" => (!m.get(0).contains('/')).then(|| Sign::Cpu(cpu_of(m.get(0)).to_owned())),
    "^checking host system type... {}" => Sign::BuiltFor(m.own(0)),
});

pub fn note(sign: Sign, line: &Line, environment: &mut Environment) {
    match sign {
        Sign::Platform(_) if is_advice(line) => {}
        // openSUSE builds with rpmbuild too, which is taken for Fedora until more is known.
        Sign::Platform(Platform::Suse) if environment.platform == Some(Platform::Fedora) => {
            environment.platform = Some(Platform::Suse);
        }
        Sign::Platform(Platform::Windows) if lists_other_systems_folders(line) => {}
        Sign::Platform(platform) => environment.platform = environment.platform.or(Some(platform)),
        Sign::System(_) if is_package_listing(line) => {}
        // The generator says more than the Make or wrapper that runs it.
        Sign::System(system) => environment.build_system = environment.build_system.max(Some(system)),
        // A summary lists what it has looked for.
        Sign::Vendor(_) if line.has_any(&[": (not found)", ": (none)"]) => {}
        // ROCm builds mention CUDA all the time; the reverse is rare.
        Sign::Vendor(_) if environment.vendor == Some(Vendor::Amd) => {}
        Sign::Vendor(vendor) => environment.vendor = Some(vendor),
        Sign::Wrapper(wrapper) => _ = environment.wrappers.insert(wrapper),
        Sign::BuildDir(folder) => super::push_new(&mut environment.build_dirs, folder),
        Sign::Gpu(gpu) => super::push_new(&mut environment.gpus, gpu),
        Sign::Project(name) => environment.project = Some(name.to_lowercase()),
        Sign::Cpu(cpu) => environment.cpu = Some(cpu),
        Sign::BuiltFor(triple) => {
            let is_foreign = environment.cpu.as_deref().is_some_and(|own| own != cpu_of(&triple));
            environment.cross_target = is_foreign.then_some(triple);
        }
    }
}

/// Too short a sign for the table.
pub fn note_drive(line: &Line, environment: &mut Environment) {
    let text = line.lower.as_bytes();
    let is_drive = |colon: usize| match text.get(colon + 1) {
        Some(b'\\') => ends_in_drive(&line.lower[..colon]),
        Some(b'/') => starts_at_drive(line.text.as_bytes(), colon),
        _ => false,
    };
    if environment.platform.is_none()
        && memchr::memchr_iter(b':', text).any(is_drive)
        && !lists_other_systems_folders(line)
    {
        environment.platform = Some(Platform::Windows);
    }
}

/// A script's hint on what to install names systems that it does not run on.
fn is_advice(line: &Line) -> bool {
    let names = |words: &[&str]| u8::from(line.has_any(words));
    let families =
        names(&["ubuntu", "debian"]) + names(&["fedora", "centos", "rhel"]) + names(&["arch linux", "macos"]);
    families > 1
        || line.has_any(&["for example", "e.g.", ", etc)", "try install", "no vcpkg"])
        || line.starts_any(&["* deb:", "* rpm:", "* brew:", "on "])
}

/// A portable build script shows every folder that it would try.
fn lists_other_systems_folders(line: &Line) -> bool {
    line.has_any(&["'/usr/", "'/opt/"]) && line.has("', '")
}

/// That a tool is installed does not show that the build uses it.
fn is_package_listing(line: &Line) -> bool {
    line.starts_any(&["package versions:", "get:", "selecting prev", "setting up ", "unpacking "])
}

/// Words are runs of letters, so that `miniconda3` has one and `secondary` has none.
fn has_word(found: &Match, words: &[&str]) -> bool {
    let text = found.line.lower.as_bytes();
    let is_letter = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphabetic);
    words
        .iter()
        .any(|word| occurrences(text, word).any(|at| !is_letter(at.wrapping_sub(1)) && !is_letter(at + word.len())))
}

/// `C:\`, and not the end of `failed:\n`.
fn ends_in_drive(before: &str) -> bool {
    let before = before.strip_suffix(|c: char| c.is_ascii_alphabetic());
    before.is_some_and(|rest| !rest.ends_with(char::is_alphabetic) || rest.ends_with("-i") || rest.ends_with("/i"))
}

/// `C:/src`, and not a part of a list of folders such as `/opt/c:/usr`.
fn starts_at_drive(text: &[u8], colon: usize) -> bool {
    let is_letter =
        matches!(text[..colon], [b'C'..=b'F'] | [.., b' ' | b'\t' | b'\'' | b'(' | b',' | b';', b'C'..=b'F']);
    is_letter && text.get(colon + 2).is_some_and(|next| !matches!(next, b'/' | b' '))
}

fn rocminfo_agent(found: &Match) -> Option<String> {
    let mut lines = found.window.behind(3);
    lines.find_map(|line| line.after("name:").filter(|name| name.starts_with("gfx")).map(str::to_owned))
}

/// Of a triple, or of Debian's name for an architecture.
fn cpu_of(name: &str) -> &str {
    match name.split('-').next().unwrap_or(name) {
        "amd64" => "x86_64",
        "arm64" => "aarch64",
        "ppc64el" => "ppc64le",
        cpu => cpu,
    }
}
