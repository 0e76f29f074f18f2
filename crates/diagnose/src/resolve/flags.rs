//! Gets compiler and linker flags into a build from outside, keeping the flags that it has.

use buildwhy_model::{BuildSystem, Flags, Language, Wrapper, path};

use super::front::Front;
use super::plan::Plan;
use super::settings::{cmake_name, compiler_variable, named};

/// What Autoconf compiles with until the user sets the flags.
const AUTOCONF_DEFAULT: &str = "-g -O2";

/// One list of flags, which each build system has a name for.
#[derive(Clone, Copy, PartialEq)]
enum List {
    Compile(Language),
    Link,
    /// They go after the objects.
    Libraries,
}

pub fn apply(plan: &mut Plan, flags: &Flags) {
    let languages = flags.language.map_or(vec![Language::C, Language::Cxx], |language| vec![language]);
    if !flags.remove.is_empty() {
        remove(plan, &flags.remove);
    }
    let is_library = |word: &&String| word.starts_with("-l") || path::is_library(word) && !word.starts_with('-');
    let (libraries, options): (Vec<_>, Vec<_>) = flags.link.iter().partition(is_library);
    let lists = languages.iter().map(|&language| (List::Compile(language), flags.compile.iter().collect()));
    for (list, words) in lists.chain([(List::Link, options), (List::Libraries, libraries)]) {
        if !words.is_empty() && is_in_use(plan, list) {
            add(plan, list, &words.into_iter().map(String::as_str).collect::<Vec<_>>());
        }
    }
}

/// CMake warns of a setting for a language that the project lacks.
fn is_in_use(plan: &Plan, list: List) -> bool {
    let List::Compile(language) = list else { return true };
    let is_generated = plan.front == Front::CMake && plan.tree().is_some_and(|tree| tree.is_generated);
    !is_generated || plan.stored(&format!("CMAKE_{}_FLAGS", cmake_name(language))).is_some()
}

fn add(plan: &mut Plan, list: List, words: &[&str]) {
    let text = words.join(" ");
    let is_packaged = plan.environment.under(Wrapper::Dpkg) && plan.step().is_none();
    match plan.front {
        _ if is_packaged && !matches!(list, List::Libraries | List::Compile(Language::Cuda | Language::Hip)) => {
            add_for_dpkg(plan, list, &text)
        }
        Front::Compiler => words.iter().for_each(|word| plan.pass(word)),
        // Bazel keeps the environment from its compilers.
        Front::Other | Front::Make
            if plan.environment.build_system == Some(BuildSystem::Bazel) && plan.step().is_none() =>
        {
            let option = match list {
                List::Compile(Language::C) => "conlyopt",
                List::Compile(_) => "cxxopt",
                List::Link | List::Libraries => "linkopt",
            };
            let given: Vec<String> =
                words.iter().map(|word| format!("--{option}={word} --host_{option}={word}")).collect();
            plan.ask(format!("Add `{}` to the bazel command.", given.join(" ")));
        }
        Front::CMake => cmake_options(plan, list).iter().for_each(|name| append_option(plan, name, list, &text)),
        Front::Meson => meson_options(plan, list).iter().for_each(|name| append_option(plan, name, list, &text)),
        Front::Make if plan.step().is_some() => add_for_make(plan, list, &text),
        Front::Cargo if !matches!(list, List::Compile(_)) => {
            words.iter().for_each(|word| plan.append_to_variable("RUSTFLAGS", &format!("-Clink-arg={word}")));
        }
        // These put LDFLAGS before the objects, where a linker may drop a library that nothing needs yet.
        Front::Python if list == List::Libraries => {
            plan.append_to_variable("LDFLAGS", &format!("-Wl,--no-as-needed {text}"));
        }
        Front::Configure if is_autoconf_default(plan, list) => {
            plan.append_to_variable(variable(plan, list), &format!("{AUTOCONF_DEFAULT} {text}"));
        }
        _ => plan.append_to_variable(variable(plan, list), &text),
    }
}

fn is_autoconf_default(plan: &Plan, list: List) -> bool {
    matches!(list, List::Compile(Language::C | Language::Cxx)) && plan.variable(variable(plan, list)).is_none()
}

fn variable(plan: &Plan, list: List) -> &'static str {
    let is_autotools = plan.front == Front::Configure || plan.environment.build_system == Some(BuildSystem::Autotools);
    let is_cmake = plan.environment.build_system == Some(BuildSystem::CMake);
    match list {
        List::Compile(Language::C) => "CFLAGS",
        List::Compile(Language::Cxx) => "CXXFLAGS",
        List::Compile(Language::Fortran) if is_autotools && plan.variable("FFLAGS").is_none() => "FCFLAGS",
        List::Compile(Language::Fortran) => "FFLAGS",
        // These compilers read a variable of their own, whatever calls them.
        List::Compile(Language::Cuda) => "NVCC_APPEND_FLAGS",
        List::Compile(Language::Hip) if is_cmake => "HIPFLAGS",
        List::Compile(Language::Hip) => "HIPCC_COMPILE_FLAGS_APPEND",
        List::Link => "LDFLAGS",
        List::Libraries if is_autotools || plan.stored("LIBS").is_some() => "LIBS",
        List::Libraries => "LDLIBS",
    }
}

fn add_for_dpkg(plan: &mut Plan, list: List, text: &str) {
    let name = variable(plan, list);
    if plan.environment.invocation.is_some() {
        plan.append_to_variable(&format!("DEB_{name}_APPEND"), text);
    } else {
        plan.ask(format!("In debian/rules: `export DEB_{name}_MAINT_APPEND = {text}`."));
    }
}

fn linked_languages(plan: &Plan) -> Vec<Language> {
    [Language::C, Language::Cxx].into_iter().filter(|&language| is_in_use(plan, List::Compile(language))).collect()
}

fn cmake_options(plan: &Plan, list: List) -> Vec<String> {
    match list {
        List::Compile(language) => vec![format!("CMAKE_{}_FLAGS", cmake_name(language))],
        List::Link => ["EXE", "SHARED", "MODULE"].map(|kind| format!("CMAKE_{kind}_LINKER_FLAGS")).into(),
        List::Libraries => {
            let names = linked_languages(plan).into_iter().map(cmake_name);
            names.map(|language| format!("CMAKE_{language}_STANDARD_LIBRARIES")).collect()
        }
    }
}

fn meson_options(plan: &Plan, list: List) -> Vec<String> {
    let names: &[&str] = match list {
        List::Compile(Language::C) => &["c_args"],
        List::Compile(Language::Cxx | Language::Hip) => &["cpp_args"],
        List::Compile(Language::Fortran) => &["fortran_args"],
        List::Compile(Language::Cuda) => &["cuda_args"],
        List::Link | List::Libraries => &["c_link_args", "cpp_link_args"],
    };
    let is_set_up = plan.tree().is_some_and(|tree| tree.is_generated);
    names.iter().filter(|name| !is_set_up || plan.stored(name).is_some()).map(|name| (*name).to_owned()).collect()
}

/// The option replaces what the cache or the environment gave, so it repeats that.
fn append_option(plan: &mut Plan, name: &str, list: List, text: &str) {
    let given = plan.step().and_then(|step| step.setting("-D", name));
    let inherited = plan.variable(variable(plan, list)).filter(|_| list != List::Libraries);
    let old = given.or(plan.stored(name)).or(inherited).unwrap_or("");
    // The tree holds Meson's lists with semicolons.
    let old = if plan.front == Front::Meson && given.is_none() { old.replace(';', " ") } else { old.to_owned() };
    if !old.ends_with(text) {
        let value = format!("{old} {text}");
        named(plan, name, value.trim());
    }
}

/// A value on Make's command line replaces the Makefile's, and one in the environment yields to it.
fn add_for_make(plan: &mut Plan, list: List, text: &str) {
    let name = variable(plan, list);
    let is_given = plan.step().is_some_and(|step| step.setting("", name).is_some());
    let is_composed = plan.tree().is_some_and(|tree| tree.composed.iter().any(|known| known == name));
    match (plan.stored(name), list) {
        _ if is_given => plan.append_to_variable(name, text),
        (Some(own), _) if !is_composed => plan.pass_setting("", name, format!("{own} {text}").trim()),
        (Some(_), List::Compile(language @ (Language::C | Language::Cxx))) => {
            let compiler = compiler_variable(language);
            let usual = if language == Language::C { "cc" } else { "g++" };
            let given = plan.step().and_then(|step| step.setting("", compiler));
            let program = given.or(plan.stored(compiler)).or(plan.variable(compiler)).unwrap_or(usual);
            plan.pass_setting("", compiler, &format!("{program} {text}"));
        }
        (Some(_), _) => plan.ask(format!("Add `{text}` to {name} in the Makefile.")),
        (None, _) => plan.append_to_variable(name, text),
    }
}

/// Only what the user passes can be taken out from outside.
fn remove(plan: &mut Plan, unwanted: &[String]) {
    if plan.environment.invocation.is_none() {
        return plan.say(format!("Look for `{}` in the flags that you pass.", plan.shell.line(unwanted)));
    }
    let is_unwanted = |word: &str| unwanted.iter().any(|flag| flag == word);
    let without = |value: &str| {
        let kept: Vec<_> = value.split_whitespace().filter(|word| !is_unwanted(word)).collect();
        (kept.len() < value.split_whitespace().count()).then(|| kept.join(" "))
    };
    if plan.front == Front::Compiler {
        plan.step_mut().into_iter().for_each(|step| step.remove(is_unwanted));
    }
    let languages = [Language::C, Language::Cxx, Language::Fortran, Language::Cuda, Language::Hip];
    for list in languages.map(List::Compile).into_iter().chain([List::Link, List::Libraries]) {
        let name = variable(plan, list);
        if let Some(value) = plan.variable(name).and_then(without) {
            plan.set_variable(name, Some(&value));
        }
        let options = match plan.front {
            Front::CMake => cmake_options(plan, list),
            Front::Meson => meson_options(plan, list),
            _ => Vec::new(),
        };
        for name in options {
            let given = plan.step().and_then(|step| step.setting("-D", &name));
            if let Some(value) = given.or(plan.stored(&name)).and_then(without) {
                named(plan, &name, &value);
            }
        }
    }
}
