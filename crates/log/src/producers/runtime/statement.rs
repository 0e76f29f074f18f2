//! Python exceptions that say nothing, read together with the statement that raised them.

use crate::line::{Line, first_quoted};
use crate::window::Window;
use crate::{Event, NoGpuSign, ToolkitPart, Vendor};

/// Enough for a statement, its carets, and one frame of Python's own library below it.
const LINES_TO_STATEMENT: usize = 5;

pub fn read(line: &Line, window: &Window) -> Option<Event> {
    let is_bare_assertion = line.text == "AssertionError";
    let meets_none = line.starts_any(&["typeerror: ", "attributeerror: "]) && line.has("nonetype");
    if !(is_bare_assertion || meets_none || line.starts("keyerror: ")) {
        return None;
    }
    let is_code = |line: &Line| !line.starts_any(&["file '", "^", "~", "raise keyerror"]) && !line.is_blank();
    let statement = window.behind(LINES_TO_STATEMENT).find(is_code)?;
    if line.starts("keyerror: ") {
        let name = first_quoted(&line.text).filter(|_| statement.has("environ["))?;
        return Some(Event::Other { message: format!("KeyError: the environment variable {name} is not set.") });
    }
    let root = |vendor| Event::ToolkitPartNotFound { part: ToolkitPart::Root, vendor };
    // An assertion about the toolkit's version has found its folder.
    let misses_a_folder = meets_none || statement.has("is not none");
    Some(match () {
        () if misses_a_folder && statement.has_any(&["cuda_home", "cuda_dir", "cuda_path"]) => root(Vendor::Nvidia),
        () if misses_a_folder && statement.has_any(&["rocm_home", "rocm_dir", "rocm_path"]) => root(Vendor::Amd),
        () if !is_bare_assertion || !statement.starts("assert") => return None,
        () if statement.lower.ends_with("assert torch.cuda.is_available()") => {
            Event::NoGpu { vendor: None, sign: NoGpuSign::NoneCounted }
        }
        () => Event::Other { message: format!("AssertionError, from `{}`", statement.shown) },
    })
}
