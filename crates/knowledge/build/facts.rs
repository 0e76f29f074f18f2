//! The tables of tools, standard names, versions and processor features.

use crate::emit::{self, Index};
use crate::rows::{self, Row};

pub fn tools() -> String {
    let rows = rows::read("tools", "programs python perl m4 pip needs_nvidia packages upstream");
    let tool = |row: &Row| {
        let (name, packages, pip, nvidia) =
            (&row.key, emit::packages(row), row.text("pip"), row.is_set("needs_nvidia"));
        format!("Tool {{ name: {name:?}, packages: {packages}, pip: {pip:?}, needs_nvidia: {nvidia} }}")
    };
    [
        emit::slice("TOOLS", "Tool", rows.iter().map(tool)),
        emit::index_of("PROGRAMS", &rows, "programs"),
        emit::index_of("PYTHON_MODULES", &rows, "python"),
        emit::index_of("PERL_MODULES", &rows, "perl"),
        emit::index_of("M4_MACROS", &rows, "m4"),
    ]
    .concat()
}

/// A row is a header. Its `names` are keyed by year: `2011`, or `1998-2017` for a removed name.
pub fn standard() -> String {
    let rows = rows::read("standard", "since c_header libc years");
    let (mut names, mut c_headers) = (Index::default(), Index::default());
    let mut groups = Vec::new();
    let mut cxx_headers = Index::default();
    for row in &rows {
        if let Some(year) = row.number("since") {
            cxx_headers.add([&row.key], year as usize);
        }
        let c_header = row.text("c_header").or(row.is_set("libc").then_some(&row.key));
        c_headers.add(c_header, 0);
        for group in row.children("years", "names") {
            let (since, removed) = match group.key.split_once('-') {
                Some((since, removed)) => (since, format!("Some({removed})")),
                None => (group.key.as_str(), "None".to_owned()),
            };
            let listed = group.list("names");
            let c_header = c_header.filter(|_| !listed.iter().all(|name| name.starts_with("std::")));
            names.add(listed, groups.len());
            groups.push(format!(
                "StandardName {{ header: {:?}, c_header: {c_header:?}, since: {since}, \
                 removed: {removed} }}",
                row.key
            ));
        }
    }
    [
        emit::slice("GROUPS", "StandardName", groups),
        names.define("NAMES"),
        cxx_headers.define("CXX_HEADER_YEARS"),
        c_headers.define("C_HEADERS"),
    ]
    .concat()
}

pub fn versions() -> String {
    let rows = rows::read("api_changes", "project removed added advice names renamed");
    let change = |row: &Row| {
        format!(
            "ApiChange {{ project: {:?}, version: {:?}, removed: {}, advice: {:?}, renamed: &{:?} }}",
            row.required("project"),
            row.text("added").unwrap_or_else(|| row.required("removed")),
            row.text("added").is_none(),
            row.required("advice"),
            row.list("renamed"),
        )
    };
    [
        emit::slice("CHANGES", "ApiChange", rows.iter().map(change)),
        emit::index_of("CHANGED_NAMES", &rows, "names"),
        labels("symbol_versions", "RELEASES"),
    ]
    .concat()
}

pub fn features() -> String {
    labels("cpu_features", "CPU_FLAGS") + &labels("gpu_features", "GPU_FLOORS")
}

/// A table whose answer is the row's key.
fn labels(folder: &str, name: &str) -> String {
    let rows = rows::read(folder, "names");
    format!(
        "{}static {name}: crate::index::Labels = \
         crate::index::Labels {{ index: &{name}_INDEX, labels: {} }};\n",
        emit::index_of(&format!("{name}_INDEX"), &rows, "names"),
        emit::strings(rows.iter().map(|row| &row.key)),
    )
}
