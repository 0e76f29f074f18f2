//! The definitions in Fortran and assembly sources.

use buildwhy_model::words::is_word_character;

use super::Entity;

/// Fortran's procedures and modules, under the names that gfortran gives them.
pub fn fortran_outline(text: &str) -> Vec<Entity> {
    let (mut entities, mut module, mut in_interface) = (Vec::new(), None, false);
    for (line, code) in (1..).zip(text.to_ascii_lowercase().lines()) {
        let words: Vec<_> = code
            .split('!')
            .take(1)
            .flat_map(|code| code.split(|c| !is_word_character(c)))
            .filter(|word| !word.is_empty())
            .collect();
        let procedure = words.windows(2).find(|pair| matches!(pair[0], "subroutine" | "function")).map(|pair| pair[1]);
        match words[..] {
            ["end", "interface", ..] => in_interface = false,
            ["end", "module", ..] => module = None,
            ["interface", ..] => in_interface = true,
            ["module", name] => module = Some(name.to_owned()),
            ["end" | "c", ..] => {}
            _ if in_interface => {}
            _ => entities.extend(procedure.map(|name| {
                let name = match &module {
                    _ if words.contains(&"bind") => name.to_owned(),
                    Some(module) => format!("__{module}_MOD_{name}"),
                    None => format!("{name}_"),
                };
                Entity { name, line, is_definition: true, ..Entity::default() }
            })),
        }
    }
    entities
}

/// The labels that an assembly file makes global.
pub fn assembly_outline(text: &str) -> Vec<Entity> {
    let global = |(line, code): (u64, &str)| {
        let mut words = code.split(|c| !is_word_character(c)).filter(|word| !word.is_empty());
        matches!(words.next()?, "globl" | "global" | "ENTRY" | "PUBLIC").then_some(())?;
        Some(Entity { name: words.next()?.to_owned(), line, is_definition: true, ..Entity::default() })
    };
    (1..).zip(text.lines()).filter_map(global).collect()
}
