//! Spells a setting for the build system, and for the front end that wraps it.

use buildwhy_model::{BuildSystem, Flags, Language, Setting, Vendor};

use super::front::Front;
use super::plan::Plan;
use super::{RuledOut, flags, gpu_targets};

pub fn apply(plan: &mut Plan, setting: &Setting) -> Result<(), RuledOut> {
    let is_pasted = plan.environment.invocation.is_none();
    match setting {
        Setting::Named { name, value } => named(plan, name, value),
        Setting::Unset { name } => unset(plan, name),
        // A paste may show only the CMake that pip ran.
        Setting::Argument { word } if word == "--no-build-isolation" && plan.front != Front::Python && is_pasted => {
            plan.ask(format!("Add `{word}` to the pip command."))
        }
        Setting::Argument { word } => plan.pass(word),
        Setting::Compiler { language, program } => compiler(plan, *language, program),
        Setting::CudaHostCompiler { program } => cuda_host_compiler(plan, program),
        Setting::GpuTargets { vendor: Vendor::Amd, targets } => gpu_targets::amd(plan, targets),
        Setting::GpuTargets { vendor: Vendor::Nvidia, targets } => gpu_targets::nvidia(plan, targets),
        Setting::Prefix { folder } => prefix(plan, folder),
        Setting::Standard { language, standard } => self::standard(plan, *language, standard),
        Setting::Jobs { count } => jobs(plan, *count),
    }
    Ok(())
}

/// The build system that reads the options, which pip and uv only pass on.
pub fn backend(plan: &Plan) -> Front {
    match (plan.front, plan.environment.build_system) {
        (Front::Python, Some(BuildSystem::CMake)) => Front::CMake,
        (Front::Python, Some(BuildSystem::Meson)) => Front::Meson,
        (front, _) => front,
    }
}

pub fn named(plan: &mut Plan, name: &str, value: &str) {
    let is_cmakes = name.starts_with("CMAKE_");
    match (plan.front, backend(plan)) {
        (Front::Python, Front::Meson) => plan.pass(&format!("--config-settings=setup-args=-D{name}={value}")),
        (Front::Python, backend) if backend == Front::CMake || is_cmakes => {
            let old = plan.variable("CMAKE_ARGS").unwrap_or("").to_owned();
            if old.contains(&format!("-D{name}=")) {
                unset(plan, name);
            }
            plan.append_to_variable("CMAKE_ARGS", &plan.shell.word(&format!("-D{name}={value}")));
        }
        (Front::CMake | Front::Meson, _) => plan.pass_setting("-D", name, value),
        (Front::Configure, _) => plan.pass_setting("", name, value),
        (Front::Make, _) if plan.step().is_some() => plan.pass_setting("", name, value),
        // Of the tools behind a bare log or a Makefile, CMake is the one that most projects take options with.
        (Front::Make | Front::Other, _) if plan.environment.invocation.is_none() => {
            let word = plan.shell.word(&format!("{name}={value}"));
            let elsewhere = if is_cmakes { String::new() } else { format!(", or `{word}` where the build has none") };
            plan.ask(format!("Add `-D{word}` to the cmake command that configures the build{elsewhere}."));
        }
        _ => plan.set_variable(name, Some(value)),
    }
}

fn unset(plan: &mut Plan, name: &str) {
    let is_given = |word: &str| word.strip_prefix("-D").and_then(|word| word.split(['=', ':']).next()) == Some(name);
    match plan.front {
        Front::CMake => {
            plan.step_mut().into_iter().for_each(|step| step.unset("-D", name));
            plan.pass(&format!("-U{name}"));
        }
        Front::Python if plan.variable("CMAKE_ARGS").is_some_and(|words| words.split(' ').any(is_given)) => {
            let words = plan.variable("CMAKE_ARGS").unwrap_or("").split(' ').filter(|word| !is_given(word));
            plan.set_variable("CMAKE_ARGS", Some(&words.collect::<Vec<_>>().join(" ")));
        }
        Front::Python if plan.environment.invocation.is_none() => plan.ask(format!("Take -D{name} out of CMAKE_ARGS.")),
        _ if plan.environment.invocation.is_none() => {}
        _ => {
            for step in plan.steps_mut() {
                step.unset("-D", name);
                step.remove(|word| word == name);
            }
            plan.set_variable(name, None);
            plan.steps_mut().iter_mut().for_each(|step| step.unset("", name));
        }
    }
}

/// As in `CMAKE_CXX_COMPILER`.
pub fn cmake_name(language: Language) -> &'static str {
    match language {
        Language::C => "C",
        Language::Cxx => "CXX",
        Language::Fortran => "Fortran",
        Language::Cuda => "CUDA",
        Language::Hip => "HIP",
    }
}

pub fn compiler_variable(language: Language) -> &'static str {
    match language {
        Language::C => "CC",
        Language::Cxx => "CXX",
        Language::Fortran => "FC",
        Language::Cuda => "CUDACXX",
        Language::Hip => "HIPCXX",
    }
}

fn compiler(plan: &mut Plan, language: Language, program: &str) {
    let variable = compiler_variable(language);
    match plan.front {
        Front::CMake => {
            named(plan, &format!("CMAKE_{}_COMPILER", cmake_name(language)), program);
            plan.start_afresh();
        }
        Front::Compiler => plan.step_mut().into_iter().for_each(|step| step.replace_program(program)),
        // A Makefile's own value wins over the environment's.
        Front::Make => plan.pass_setting("", variable, program),
        Front::Meson => {
            plan.set_variable(variable, Some(program));
            plan.start_afresh();
        }
        _ => plan.set_variable(variable, Some(program)),
    }
}

fn cuda_host_compiler(plan: &mut Plan, program: &str) {
    match (plan.front, backend(plan)) {
        (Front::CMake, _) => {
            named(plan, "CMAKE_CUDA_HOST_COMPILER", program);
            plan.start_afresh();
            // The variable wins over the option.
            if plan.variable("CUDAHOSTCXX").is_some() {
                plan.set_variable("CUDAHOSTCXX", Some(program));
            }
        }
        (_, Front::CMake) => plan.set_variable("CUDAHOSTCXX", Some(program)),
        (Front::Compiler, _) => plan.pass(&format!("-ccbin={program}")),
        // The last -ccbin counts, so this also wins over the one that a build passes.
        _ => plan.append_to_variable("NVCC_APPEND_FLAGS", &format!("-ccbin={program}")),
    }
}

fn prefix(plan: &mut Plan, folder: &str) {
    match (plan.front, backend(plan)) {
        (Front::CMake, _) => {
            let given = plan.step().and_then(|step| step.setting("-D", "CMAKE_PREFIX_PATH"));
            let old = given.or(plan.stored("CMAKE_PREFIX_PATH")).unwrap_or("").split(';');
            let others = old.filter(|known| !known.is_empty() && *known != folder);
            let all = std::iter::once(folder).chain(others).collect::<Vec<_>>().join(";");
            named(plan, "CMAKE_PREFIX_PATH", &all);
        }
        (_, Front::CMake) => plan.prepend_to_variable("CMAKE_PREFIX_PATH", folder),
        _ => {
            plan.prepend_to_variable("PKG_CONFIG_PATH", &format!("{folder}/lib/pkgconfig"));
            let link = vec![format!("-L{folder}/lib"), format!("-Wl,-rpath,{folder}/lib")];
            flags::apply(plan, &Flags { compile: vec![format!("-I{folder}/include")], link, ..Flags::default() });
        }
    }
}

fn standard(plan: &mut Plan, language: Language, standard: &str) {
    let year = standard.trim_start_matches(|c: char| !c.is_ascii_digit());
    match (backend(plan), language) {
        (Front::Meson, Language::C) => named(plan, "c_std", standard),
        (Front::Meson, Language::Cxx) => named(plan, "cpp_std", standard),
        (Front::CMake, _) if language != Language::Fortran && !year.is_empty() => {
            let year = if year == "89" { "90" } else { year };
            named(plan, &format!("CMAKE_{}_STANDARD", cmake_name(language)), year);
        }
        _ => {
            let compile = vec![format!("-std={standard}")];
            flags::apply(plan, &Flags { language: Some(language), compile, ..Flags::default() });
        }
    }
}

fn jobs(plan: &mut Plan, count: u32) {
    let count = count.to_string();
    let mut is_in_command = false;
    for step in plan.steps_mut() {
        if matches!(step.program(), "make" | "gmake" | "ninja") || step.has("--build") {
            let is_count = |word: &str| word.parse::<u32>().is_ok() || word.starts_with("$(");
            step.remove(|word| word.starts_with("-j") || word.starts_with("--parallel") || is_count(word));
            step.add(&format!("-j{count}"));
            is_in_command = true;
        }
    }
    match (plan.front, backend(plan)) {
        _ if is_in_command => {}
        (Front::Python, Front::CMake) => {
            plan.set_variable("CMAKE_BUILD_PARALLEL_LEVEL", Some(&count));
            plan.set_variable("MAX_JOBS", Some(&count));
        }
        (Front::Python, _) => plan.set_variable("MAX_JOBS", Some(&count)),
        (Front::Cargo, _) => plan.set_variable("CARGO_BUILD_JOBS", Some(&count)),
        _ => plan.ask(format!("Give the build command `-j{count}`, in place of any other -j.")),
    }
}
