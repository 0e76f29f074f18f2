//! The macros with which a library's headers export its symbols.

use std::path::{Path, PathBuf};

use buildwhy_model::Command;
use buildwhy_model::words::is_word_character;
use buildwhy_project::project::{Place, shown};
use buildwhy_project::world::Scene;
use serde::{Deserialize, Serialize};

use super::lexer::{Conditions, Token, tokens};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportMacro {
    pub name: String,
    /// The macro that must be defined for it to export, and that the compile lacks.
    pub switch: Option<String>,
    pub place: Place,
}

/// Every definition of a macro that exports on this platform, judged against one compile of the library.
pub fn export_macros(scene: &Scene, headers: &[PathBuf], compile: &Command, is_windows: bool) -> Vec<ExportMacro> {
    let attribute = if is_windows { "dllexport" } else { "visibility" };
    let mut macros = Vec::new();
    for header in headers.iter().filter(|file| super::is_header(file)) {
        if let Some(text) = scene.machine.text(header).filter(|text| text.contains(attribute)) {
            read(scene, header, &text, attribute, compile, &mut macros);
        }
    }
    macros
}

fn read(scene: &Scene, header: &Path, text: &str, attribute: &str, compile: &Command, macros: &mut Vec<ExportMacro>) {
    let is_set = |name: &str| compile.values("-D").any(|value| value.split('=').next() == Some(name));
    let mut conditions = Conditions::default();
    for (line, token) in tokens(text) {
        let Token::Directive(directive, rest) = token else { continue };
        conditions.follow(line, directive, rest);
        let (name, value) = rest.split_at(rest.find(|c| !is_word_character(c)).unwrap_or(rest.len()));
        let exports = value.contains(attribute) && !value.contains("hidden")
            || macros.iter().any(|known| known.name == value.trim());
        if directive == "define" && exports {
            // Names with a leading underscore are the compiler's to define.
            let wanted = conditions.innermost_first().map(|open| open.wanted_macros());
            let mut unmet = wanted.filter(|names| !names.iter().any(|name| is_set(name))).flatten();
            let switch = unmet.find(|name| !name.starts_with('_') && *name != "WIN32").map(str::to_owned);
            let text = switch.as_ref().map_or(format!("{name} exports a symbol"), |switch| {
                format!("{name} exports only where {switch} is defined")
            });
            let place = Place { path: shown(header, &scene.machine.current_dir()), line, text };
            macros.push(ExportMacro { name: name.to_owned(), switch, place });
        }
    }
}
