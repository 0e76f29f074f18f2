use buildwhy_evidence::host::{GccInstall, GpuSetup};
use buildwhy_evidence::packages::is_run_with_m32;
use buildwhy_knowledge as knowledge;
use buildwhy_model::{
    CauseId, Clue, Environment, Event, Evidence, Finding, Fix, Flags, Language, Platform, Remedy, Vendor, Version,
    Wanted, path,
};

use crate::Case;
use crate::causes::Cause;
use crate::causes::device::toolkits;

/// The first Clang that has `--gcc-install-dir`.
const CHOOSES_GCC_SINCE: u32 = 16;

pub const CAUSE: Cause = Cause {
    explanation: "The compiler cannot find the headers or the library of the C++ standard library. Clang, ROCm's \
        too, borrows them from the newest GCC it sees, and that GCC may be installed without its C++ part. \
        Install the libstdc++ development package for that GCC, or point clang at another with \
        --gcc-install-dir.",
    diagnose,
};

/// A header that every C++ library has had for a decade cannot be missing alone.
pub(super) fn claims(clue: Clue, header: &str) -> bool {
    let is_c = clue.file().is_some_and(|file| file.ends_with(".c"));
    let is_from_clang_wrapper =
        clue.file().is_some_and(|file| file.contains("__clang_") || file.contains("cuda_wrappers"));
    (knowledge::cxx_header_since(header).is_some_and(|year| year <= 2011) && !is_c)
        || header == "bits/c++config.h"
        || (is_from_clang_wrapper && !header.contains('.'))
}

fn diagnose(case: &Case) -> Vec<Finding> {
    let absent: Vec<(Clue, &str)> = case
        .clues()
        .filter_map(|clue| match clue.event {
            Event::HeaderNotFound { header } if claims(clue, header) => Some((clue, header.as_str())),
            Event::LibraryNotFound { name, .. }
                if matches!(name.strip_prefix("-l").unwrap_or_else(|| path::link_name(name)), "stdc++" | "c++") =>
            {
                Some((clue, name.as_str()))
            }
            _ => None,
        })
        .collect();
    let Some(&(first, name)) = absent.first() else { return Vec::new() };
    let (environment, setup) = (case.environment(), toolkits::setup(case, first));
    let wants_libcxx = name == "-lc++" || first.command().is_some_and(|command| command.has("-stdlib=libc++"));
    let selected = environment.version("selected-gcc").map(Version::major);
    let is_clang =
        environment.version("clang").is_some() || environment.vendor == Some(Vendor::Amd) || selected.is_some();
    let is_32_bit = first.command().map_or(is_run_with_m32(environment), |command| command.has("-m32"));
    // The library's other headers were found, so only those for this target are missing.
    let release = first.file().and_then(|file| file.strip_prefix("/usr/include/c++/")?.split('/').next());
    let may_be_32_bit = name == "bits/c++config.h" && release.is_some() && first.command().is_none();
    let release = release.and_then(|folder| folder.parse().ok()).or(setup.gcc_installs.first().map(|gcc| gcc.major));
    let likely = |why: &str| {
        let summary = format!("The compiler does not find the C++ standard library ({name}).{why}");
        Finding::likely(CauseId::MissingCxxStdlib, summary)
    };
    let finding = match (environment.platform, setup.gcc_installs.first()) {
        (Some(Platform::MacOs), _) => likely("").fixes([
            Fix::new(
                "Reinstall the command line tools, whose C++ headers an update can leave broken: delete \
                 /Library/Developer/CommandLineTools with sudo, and then run `xcode-select --install`.",
            ),
            Fix::new("Set SDKROOT to the SDK that `xcrun --show-sdk-path` prints."),
        ]),
        (Some(Platform::Windows), _) => likely("").fix(Fix::new(
            "Install Visual Studio's \"Desktop development with C++\" workload, and build from its developer prompt.",
        )),
        _ if wants_libcxx => likely("").fixes(libcxx(environment)),
        _ if is_32_bit && matches!(first.event, Event::HeaderNotFound { .. }) || may_be_32_bit => {
            likely(" Each architecture needs its own copy.")
                .fixes([install_multilib(environment, release), look_at_flags()])
        }
        (_, Some(newest)) if is_clang && !newest.has_cxx_headers => {
            let complete = setup.gcc_installs.iter().find(|gcc| gcc.has_cxx_headers);
            let choose = complete.and_then(|gcc| use_gcc_install(environment, &setup, first, gcc));
            newest_is_bare(environment, newest, choose)
        }
        (_, Some(newest)) if newest.has_cxx_headers => likely(&format!(" GCC {}'s is installed.", newest.major))
            .fixes(is_clang.then(|| use_gcc_install(environment, &setup, first, newest)).flatten())
            .fix(look_at_flags()),
        _ if is_clang => likely(" Clang takes it from the newest GCC folder, even one without C++ files.").fixes([
            install_libstdcxx(environment, selected),
            Fix::new("Name a complete GCC's folder under /usr/lib/gcc in --gcc-install-dir (Clang 16 and later)."),
            look_at_flags(),
        ]),
        _ => likely("").fixes([install_libstdcxx(environment, selected), look_at_flags()]),
    };
    let clues: Vec<Clue> = absent.iter().map(|(clue, _)| *clue).collect();
    let follows = |clue: &Clue| matches!(clue.event, Event::Code(_) | Event::HeaderNotFound { .. });
    let finding = finding.culprits(absent.iter().map(|(_, name)| name)).causing(case.beside(first).filter(follows));
    vec![finding.causing(toolkits::consequences(case, &clues)).explaining(clues)]
}

fn is_debian_like(environment: &Environment) -> bool {
    matches!(environment.platform, None | Some(Platform::Debian))
}

fn libcxx(environment: &Environment) -> [Fix; 2] {
    let packages = Wanted::Packages(vec!["libc++-dev".into(), "libc++abi-dev".into()]);
    let without = Flags { remove: vec!["-stdlib=libc++".into()], ..Flags::default() };
    [
        Fix::new("Install libc++ for this Clang (libc++-dev and libc++abi-dev; Fedora: libcxx-devel).")
            .by_any(is_debian_like(environment).then_some(packages)),
        Fix::workaround("Drop -stdlib=libc++, and so use GCC's library in its place.").by(without),
    ]
}

fn install_libstdcxx(environment: &Environment, major: Option<u32>) -> Fix {
    match major {
        Some(major) if is_debian_like(environment) => {
            let package = format!("libstdc++-{major}-dev");
            Fix::new(format!("Install the C++ library of GCC {major}, which Clang selects: {package}."))
                .by(Wanted::Packages(vec![package]))
        }
        Some(major) => Fix::new(format!("Install the libstdc++ headers of GCC {major}, which come with its g++.")),
        None => Fix::new(
            "Install the libstdc++ headers of the newest GCC that `ls /usr/lib/gcc/*/` shows: for GCC 14, \
             libstdc++-14-dev (Fedora: libstdc++-devel).",
        ),
    }
}

fn install_multilib(environment: &Environment, major: Option<u32>) -> Fix {
    let own = major.map_or("g++-multilib".to_owned(), |major| format!("g++-{major}-multilib"));
    let packages = match environment.platform {
        None | Some(Platform::Debian) => vec![own, "gcc-multilib".into()],
        Some(Platform::Fedora) => vec!["libstdc++-devel.i686".into(), "glibc-devel.i686".into()],
        _ => return Fix::new("For -m32, install the 32-bit development packages of libstdc++ and the C library."),
    };
    Fix::new(format!("For -m32, install {}.", packages.join(" and "))).by(Wanted::Packages(packages))
}

fn look_at_flags() -> Fix {
    Fix::new(
        "With libstdc++ installed, look for -nostdinc++, a wrong --sysroot, or an -isystem for /usr/include or the \
         compiler's own folder, which changes the order that #include_next needs.",
    )
}

/// Has Clang take its C++ library from this GCC. `None` for a Clang that is too old to be told.
pub(super) fn use_gcc_install(
    environment: &Environment,
    setup: &GpuSetup,
    clue: Clue,
    gcc: &GccInstall,
) -> Option<Fix> {
    let major = setup.clang.as_ref().map(|clang| clang.major).or(environment.version("clang").map(Version::major));
    let language = if toolkits::is_hip_language(environment, clue) { Language::Hip } else { Language::Cxx };
    major.is_none_or(|major| major >= CHOOSES_GCC_SINCE).then(|| choose_gcc(gcc, language))
}

fn choose_gcc(gcc: &GccInstall, language: Language) -> Fix {
    Fix::new(format!("Have Clang take its C++ library from GCC {}, with --gcc-install-dir.", gcc.major))
        .by(Remedy::compile_flags(Some(language), [format!("--gcc-install-dir={}", gcc.folder)]))
}

fn newest_is_bare(environment: &Environment, newest: &GccInstall, choose: Option<Fix>) -> Finding {
    let major = newest.major;
    let summary = format!("Clang picks the newest GCC install, {major}, which has no C++ headers such as <cmath>.");
    Finding::proven(CauseId::MissingCxxStdlib, summary)
        .culprit(format!("GCC {major}"))
        .evidence([Evidence::file(&newest.folder, None, "has no C++ headers beside it")])
        .fix(install_libstdcxx(environment, Some(major)))
        .fixes(choose)
}

/// For `doctor`: the GCC that HIP's Clang will pick has no C++ library. `installs` has the newest first.
pub fn for_hip(environment: &Environment, installs: &[GccInstall], rocm: Option<&Version>) -> Option<Finding> {
    let newest = installs.first().filter(|newest| !newest.has_cxx_headers)?;
    // ROCm 5.5 was the first with Clang 16.
    let can_choose = rocm.is_none_or(|release| release.is(">=5.5"));
    let complete = installs.iter().find(|gcc| gcc.has_cxx_headers).filter(|_| can_choose);
    Some(newest_is_bare(environment, newest, complete.map(|gcc| choose_gcc(gcc, Language::Hip))))
}
