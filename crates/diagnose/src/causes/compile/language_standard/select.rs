//! Fixes that change how a language is compiled. Each is offered as an edit of the build files and as a setting.

use buildwhy_model::{BuildSystem, Change, Fix, Language, Platform, Remedy, Setting};

use crate::Case;
use crate::causes::compile::origin::{Origin, What};
use crate::causes::compile::reading::{Compile, Lead};
use crate::causes::compile::repair::builds_downloads;

pub struct Selector {
    pub origin: Option<Origin>,
    compile: Compile,
    /// The project's build files are the user's to edit.
    may_edit: bool,
    may_be_msvc: bool,
    /// MSVC gave the error, and no build system is known that would spell a standard for it.
    is_plain_msvc: bool,
}

/// MSVC has a switch only for C++14 to C++20.
fn msvc_year(year: &str) -> &str {
    if year > "20" { "latest" } else { year.max("14") }
}

impl Selector {
    pub fn new(case: &Case, lead: &Lead) -> Self {
        let origin = Origin::of(case, lead.clue, What::Standard);
        let may_be_msvc = case.environment().platform == Some(Platform::Windows);
        let is_spelt = matches!(case.environment().build_system, Some(BuildSystem::CMake | BuildSystem::Meson));
        let is_plain_msvc = lead.clue.entry.quote.contains("error C") && !is_spelt;
        let may_edit = !builds_downloads(case.environment());
        Self { origin, compile: lead.compile.clone(), may_edit, may_be_msvc, is_plain_msvc }
    }

    /// The standard with GNU's extensions, unless the build is strict, since compilers have them by default.
    pub fn in_dialect(&self, standard: &str) -> String {
        let is_strict = self.compile.standard().is_some_and(|used| used.starts_with('c'));
        match standard.strip_prefix('c').filter(|_| !is_strict) {
            Some(rest) => format!("gnu{rest}"),
            None => standard.to_owned(),
        }
    }

    /// `remark` continues the sentence "Compile as -std=…".
    pub fn standard(&self, standard: &str, remark: &str) -> Vec<Fix> {
        let language = match self.compile.language {
            Some(language @ (Language::Cuda | Language::Hip | Language::Fortran)) => language,
            _ if standard == "legacy" => Language::Fortran,
            _ if standard.contains("++") => Language::Cxx,
            _ => Language::C,
        };
        let edit = self.editable().map(|origin| {
            let place = origin.source().unwrap_or_else(|| "the build files".to_owned());
            Fix::new(format!("Ask for -std={standard} in {place}{remark}."))
                .by(Change::Standard { object: origin.output.clone(), standard: standard.to_owned() })
        });
        let setting =
            self.held_option(standard).unwrap_or(Setting::Standard { language, standard: standard.to_owned() }.into());
        let year = standard.split_once("++").map(|(_, year)| year).filter(|year| self.may_be_msvc && *year != "98");
        // cl ignores -std=, and appends _CL_ to every command.
        let by_variable = year.filter(|_| self.is_plain_msvc && language == Language::Cxx);
        let setting =
            by_variable.map_or(setting, |year| Remedy::variable("_CL_", format!("/std:c++{}", msvc_year(year))));
        let for_msvc = year.map_or(String::new(), |year| format!(" (MSVC: /std:c++{})", msvc_year(year)));
        edit.into_iter()
            .chain([Fix::new(format!("Compile as -std={standard}{for_msvc}{remark}.")).by(setting)])
            .collect()
    }

    /// A `-std` among an option's flags would come after a standard that is set otherwise, or be undone by it.
    fn held_option(&self, standard: &str) -> Option<Remedy> {
        let origin = self.origin.as_ref()?;
        let present = format!("-std={}", origin.word.as_ref()?);
        origin.option.as_ref().filter(|(_, value)| value.contains(&present))?;
        origin.option_with(|item| Some(if item == present { format!("-std={standard}") } else { item.to_owned() }))
    }

    /// Flags that make the compiler accept the code, where `loss` says what that gives up.
    pub fn lenience(&self, flags: &[String], loss: &str) -> Vec<Fix> {
        let spelt = flags.join(" ");
        let edit = self.editable().map(|origin| {
            Fix::workaround(format!("Add {spelt} to the build files; {loss}."))
                .by(Change::CompileAllWith { object: origin.output.clone(), flags: flags.to_vec() })
        });
        let setting = Fix::workaround(format!("Compile with {spelt}; {loss}."));
        edit.into_iter().chain([setting.by(Remedy::compile_flags(self.compile.language, flags))]).collect()
    }

    fn editable(&self) -> Option<&Origin> {
        self.origin.as_ref().filter(|_| self.may_edit)
    }
}
