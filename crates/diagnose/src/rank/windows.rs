//! Most advice about GPU toolkits is written for Linux. This keeps its paths and tools from a reader on Windows.

use buildwhy_model::words::listed;
use buildwhy_model::{Fix, Remedy};

const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

pub fn reword(fix: &mut Fix) {
    let minds_the_system = ["Windows", "Linux", "WSL"].iter().any(|name| fix.summary.contains(name));
    if !minds_the_system {
        fix.summary = fix.summary.replace("`rocminfo | grep gfx`", "`hipInfo`").replace("`rocminfo`", "`hipInfo`");
        if fix.summary.contains(LIBRARY_PATH) {
            fix.summary += " On Windows, it is the folders in PATH that count.";
        }
    }
    let Remedy::Variable { set, prepend } = &fix.remedy else { return };
    let mut folders: Vec<&str> = Vec::new();
    for (name, value) in set.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))).chain(prepend) {
        if value.starts_with("/usr/local/cuda") || value.starts_with("/opt/rocm") {
            folders.push(name);
        }
    }
    if folders.is_empty() && !set.contains_key(LIBRARY_PATH) {
        return;
    }
    if !folders.is_empty() {
        fix.summary += &format!(" For {}, take the toolkit's place under Program Files.", listed(folders));
    }
    fix.remedy = Remedy::Manual;
    fix.also.retain(|other| !matches!(other, Remedy::Variable { .. }));
}
