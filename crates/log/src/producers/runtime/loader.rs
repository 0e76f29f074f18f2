//! glibc's and musl's loaders, dyld, Windows' loader and Wine's, also as Python and other runtimes quote them.

use crate::line::{Line, first_quoted};
use crate::pattern::{Match, first_name, last_name};
use crate::producers::Found;
use crate::window::Window;
use crate::{CodeProblem, Event, Refusal, Symbol, path};

const MOST_CALLERS: usize = 8;
/// Each frame of a traceback takes up to three lines.
const TRACEBACK_LINES: usize = 3 * MOST_CALLERS;

rows!(pub static WORDINGS: Event = |m| {
    "{}: version {} not found" | "{}: version {}' not found" => Event::VersionNotFound {
        version: m.own(1),
        library: m.own(0),
        required_by: m.line.after("(required by ").and_then(|rest| rest.split(')').next()).map(str::to_owned),
    },
    "symbol {}, version {} not defined in file {}" | "symbol {} version {} not defined in file {}"
        => match path::is_shared_library(m.get(1)) {
            // NVIDIA's libraries give all their symbols one version, their own name, so only the symbol tells.
            true => {
                let user = m.line.text.split_once(": symbol ").map(|(before, _)| last_name(before));
                unresolved(&format!("{}, version {}", m.get(0), m.get(1)), user, m)
            }
            false => Event::VersionNotFound { version: m.own(1), library: m.own(2), required_by: None },
        },
    "attributeerror: undefined symbol: {}" => not_exported(m.get(0), None),
    "attributeerror: {}: undefined symbol: {}" => not_exported(m.get(1), m.optional(0)),
    "{}: undefined symbol: {..}" | "{}: undefined symbol {..}"
        => names_a_file(m.get(0)).then(|| unresolved(m.get(1), Some(m.get(0)), m)),
    "^undefined symbol: {}" => m.window.behind(1).find(|line| line.text.ends_with(".so:"))
        .map(|line| unresolved(m.get(0), Some(last_name(&line.text)), m)),
    "^undefined symbol: {} ({})" | "^undefined symbol: {}\t({})" => unresolved(m.get(0), m.optional(1).as_deref(), m),
    "error relocating {}: {}: symbol not found" => unresolved(m.get(1), Some(m.get(0)), m),
    "symbol not found in flat namespace {}" | "symbol not found: {}"
        => unresolved(m.get(0).strip_prefix('_').unwrap_or(m.get(0)), opened(m), m),
    "procedure entry point {} could not be located in the dynamic link library {}"
        => unresolved(m.get(0), Some(m.get(1)), m),
    "to unimplemented function {..}.dll.{}, aborting"
        => unresolved(m.get(1), Some(&windows_program(m, "0xC0000139")), m),
    "dlopen failed: cannot locate symbol {}" => unresolved(m.get(0), None, m),
    "does not define module export function ({})" | "does not define init function ({})"
        | "unable to find an entry point named {}" | "error: function {} not found" => not_exported(m.get(0), None),
    "error: dlsym({..}, {}): symbol not found" => not_exported(m.get(1), None),
    "-1073741511" | "0xc0000139" | "3221225785" => unresolved("", Some(&windows_program(m, "0xC0000139")), m),
    "-1073741515" | "0xc0000135" | "3221225781" => absent(&windows_program(m, "0xC0000135"), true, m),
    "-1073741701" | "0xc000007b" => foreign(Some(windows_program(m, "0xC000007B"))),
    "{}: mach-o, but wrong architecture" => foreign(m.optional(0)),
    "specified procedure could not be found" | "[winerror 127]" | "angegebene prozedur wurde nicht gefunden"
        | "procédure spécifiée est introuvable" | "encontró el proceso especificado"
        | "encontrar o procedimento especificado" | "trovare la procedura specificata"
        | "найдена указанная процедура" | "找不到指定的程序"
        | "指定されたプロシージャが見つかりません" | "지정된 프로시저를 찾을 수 없습니다"
        => unresolved("", windows_module(m).as_deref(), m),

    "{}: invalid elf header" | "{}: file too short" | "{}: only et_dyn and et_exec can be loaded"
        | "{}: cannot dynamically load" | "{}: cannot read file data" | "{}: elf load command{..} not "
        => Event::NotLoadable { file: m.own(0) },
    "not a mach-o file" | "not valid mach-o file" => Event::NotLoadable { file: opened(m)?.to_owned() },
    "{}: wrong elf class: {}" => Event::WrongArchitecture { file: m.optional(0), found: m.optional(1), wanted: None },
    "incompatible architecture (have {}, need {}"
        => Event::WrongArchitecture { file: opened(m).map(str::to_owned), found: m.optional(0), wanted: m.optional(1) },
    "cannot load library {}: error 0xc1" => foreign(m.optional(0)),
    // Every translation keeps the unfilled `%1` and the word Win32.
    "is not a valid win32 application" | "[winerror 193]" | "dll load failed{..}%1{..}win32"
        => foreign(windows_module(m)),
    "{}: cannot execute binary file" | "{}:cannot execute binary file" | "{}: elf file os abi invalid"
        | "{}: exec format error" | "exec format error: {}" | "{}: bad cpu type in executable"
        => foreign(m.optional(0)),

    "{}: cannot enable executable stack" => refused(m, Refusal::ExecutableStack),
    "{}: cannot allocate memory in static tls" | "cannot load any more object with static tls"
        => refused(m, Refusal::StaticTls),
    "{}: failed to map segment" | "{}: cannot restore segment prot" => refused(m, Refusal::CannotMap),
    "{}: cannot execute: required file not found" | "could not start dynamically linked executable: {}"
        | "{}: bad elf interpreter: no such" | "^exec {}: no such file or directory"
        | "exec user process caused{..}no such file" => refused(m, Refusal::NoInterpreter),
    "code signature{..} not valid for use in process" | "code signature invalid"
        => Event::LoaderRefused { file: opened(m).map(str::to_owned), reason: Refusal::CodeSignature },

    "library {} (which is needed by l{..}) not found" => Event::SharedLibraryNotFound {
        library: m.own(0),
        program: Some(m.get(1).trim_matches(['"', '\'']).replace(r"\\", r"\")),
        or_dependency: false,
    },
    "importing dlls for l{..} failed, status c0000135" => absent(m.get(0).trim_matches(['"', '\'']), true, m),
    "{}: cannot open shared object" | "error while loading shared libraries: {}:" | "error loading shared library {}:"
        | "^{} => not found" | "library not loaded: {}" | "proceed because {} was not found"
        | "{} is missing from your computer" | "failed to open {}: cannot open" | "could not satisfy dependency {}"
        | "{}: ne peut ouvrir le fichier d'objet" | "{}: 无法打开共享对象文件"
        | "{}: kann die shared-object-datei nicht"
        | "{}: no se puede abrir el archivo del objeto" | "{}: no se puede abrir el fichero del objeto"
        | "shared object {} not found" | "fatal: {}: open failed: no such" | "dllnotfoundexception: {}"
        | "unable to load any of {}"
        => (m.get(0) != "Unable").then(|| absent(m.get(0).trim_start_matches('{'), false, m)),
    "dlopen failed: library {} not found" | "library {} is not found or cannot be loaded"
        | "could not locate {}. please" | "error: {} not found in the system path"
        | "error: no {} in java.library.path" | "unable to load shared library {}" | "unable to load dll {}"
        | "could not load library {}." | "could not load dynamic library {}" | "failed to load shared library {}"
        | "{}: cannot open shared obj" | "cannot load library {}" | "unable to load library {}"
        | "failed to load library {}" => absent(m.get(0), !m.line.has("not found"), m),
    "unable to load shared object {}" => absent(m.get(0), true, m),
    "package or namespace load failed for" => m.window.ahead(1)
        .find_map(|line| Some(absent(first_quoted(line.after("unable to load shared object")?)?, true, m))),
    "error{..}failed to load {}" | "error{..}could not load {}" | "error{..}unable to load {}"
        | "error{..}cannot load {}" => path::is_shared_library(m.get(1)).then(|| absent(m.get(1), true, m)),
    "dlopen({}, {..}image not found" | "dlopen({}, {..}(no such file)" => absent(m.get(0), false, m),
    "[winerror 126]" | "dll load failed" | "could not find module {} (or one of its"
        | "specified module could not be found" | "loadlibrary failed with error 126"
        => absent(&windows_module(m).unwrap_or("a DLL".into()), true, m),

    // The same messages, where a wrapper or a paste has parted them from their file.
    "exec format error" | "cannot execute binary file" | "wrong elf class" | "bad cpu type" | "no matching manifest for"
        | "no match for platform in manifest{..}not found" | "badimageformatexception" => foreign(None),
    "invalid elf header" => Event::NotLoadable { file: named_library(m)? },
    "cannot open shared object" | "error while loading shared libraries" => absent(&named_library(m)?, false, m),
    "error{..}undefined symbol: {}" => m.line.has_any(&["importerror", "oserror", "dlopen", "lookup error", "load"])
        .then(|| unresolved(m.get(1), None, m)),
    "version 'glibc{..}' not found" | "version glibc{..}' not found" => Event::VersionNotFound {
        version: format!("GLIBC{}", m.get(0)),
        library: named_library(m).unwrap_or("the system's library".into()),
        required_by: None,
    },

    "registered more than once" | "inconsistency in registered commandline" | "error: option {} already exists!"
        | "option already exists!{..}failed" | "pass registered multiple times" => twice("LLVM", Vec::new()),
    "initializing {}, but found {} already initialized" => twice("OpenMP", vec![m.own(0), m.own(1)]),
    "cpu isa level is lower than required"
        => Event::Code(CodeProblem::NeedsCpuFeature { name: "a newer x86-64 level".into(), feature: None }),
    "file already exists in database: {..}error" | "error{..}file already exists in database"
        => twice("Protobuf", Vec::new()),
});

/// Adds the files that a loader's failure came through, innermost first: the module that was being opened, and the
/// scripts of Python's traceback.
pub fn with_callers(found: Found, line: &Line, window: &Window) -> Found {
    let named = match &found.event {
        Event::SharedLibraryNotFound { library: file, .. } | Event::NotLoadable { file } => Some(file.as_str()),
        Event::WrongArchitecture { file, .. } => file.as_deref(),
        Event::SymbolNotFoundAtLoad { .. } | Event::ExportNotFound { .. } | Event::VersionNotFound { .. } => None,
        Event::LoaderRefused { .. } | Event::RuntimeLoadedTwice { .. } => None,
        Event::PythonApiMissing { .. } => return Found { related: frames(window), ..found },
        _ => return found,
    };
    let asker = ["(needed by ", "dlopen("].iter().find_map(|start| line.after(start)?.split([',', ')']).next());
    let above = window.behind(1).find(|line| line.has("load"));
    let quoted = [Some(line), above.as_ref()].into_iter().flatten().filter_map(|line| first_quoted(&line.text));
    let opened = asker.into_iter().chain(quoted.filter(|file| path::is_shared_library(file)));
    let mut related: Vec<String> =
        opened.filter(|file| path::is_absolute(file) && Some(*file) != named).map(str::to_owned).collect();
    related.extend(frames(window));
    Found { related, ..found }
}

/// The files of the Python traceback that this line ends, the innermost first.
pub fn frames(window: &Window) -> Vec<String> {
    let frames = window.raw_behind_in_step().take(TRACEBACK_LINES).take_while(|raw| !raw.has("Traceback ("));
    let scripts =
        frames.filter(|raw| raw.has("File \"")).filter_map(|raw| Some(first_quoted(&raw.line().text)?.to_owned()));
    scripts.filter(|file| !file.starts_with('<')).take(MOST_CALLERS).collect()
}

fn names_a_file(word: &str) -> bool {
    path::file_name(word).contains(|c: char| c != ':') && !word.eq_ignore_ascii_case("error")
}

fn program(found: &Match) -> Option<String> {
    let end =
        [": error while loading", ": symbol lookup error"].iter().find_map(|phrase| found.line.lower.find(phrase));
    let referenced_from =
        || found.window.ahead(2).find_map(|line| line.after("referenced from:").map(|rest| last_name(rest).to_owned()));
    end.map(|end| last_name(&found.line.text[..end]).to_owned()).or_else(referenced_from)
}

fn absent(library: &str, or_dependency: bool, found: &Match) -> Event {
    let library = library.strip_prefix("ERROR:").unwrap_or(library);
    Event::SharedLibraryNotFound { library: library.to_owned(), program: program(found), or_dependency }
}

fn unresolved(printed: &str, library: Option<&str>, found: &Match) -> Event {
    let (name, version) =
        printed.split_once(", version ").map_or((printed, None), |(name, version)| (name, Some(first_name(version))));
    let name = if name.contains("::") { name.trim_matches('\'') } else { first_name(name) };
    let symbol = Symbol { name: name.to_owned(), version: version.map(str::to_owned), imported: false };
    Event::SymbolNotFoundAtLoad { symbol, library: library.map(str::to_owned), program: program(found) }
}

fn not_exported(symbol: &str, library: Option<String>) -> Event {
    Event::ExportNotFound { symbol: symbol.to_owned(), library }
}

fn foreign(file: Option<String>) -> Event {
    Event::WrongArchitecture { file, found: None, wanted: None }
}

/// The file in dyld's `dlopen(FILE, 0x0002)`.
fn opened<'a>(found: &'a Match) -> Option<&'a str> {
    found.line.after("dlopen(")?.split(',').next()
}

fn named_library(found: &Match) -> Option<String> {
    let lines = [found.line.clone()].into_iter().chain(found.window.behind(1)).chain(found.window.ahead(1));
    lines.into_iter().find_map(|line| line.words().rfind(|word| is_module(word)).map(str::to_owned))
}

fn is_module(word: &str) -> bool {
    path::is_shared_library(word) || word.ends_with(".node")
}

fn windows_module(found: &Match) -> Option<String> {
    let imported = found.line.after("while importing ").and_then(|rest| rest.split(':').next());
    let loaded = ["error loading", "could not find module"].iter().find_map(|it| first_quoted(found.line.after(it)?));
    let named = loaded.or(imported).or_else(|| found.line.words().find(|word| is_module(word)));
    // Node.js gives the module on a line of its own.
    let below = || found.window.ahead(1).find(|line| line.text.ends_with(".node")).map(|line| line.text.clone());
    named.map(str::to_owned).or_else(below)
}

/// Windows reports a failure to load as the program's exit code.
fn windows_program(found: &Match, status: &str) -> String {
    let quoted = first_quoted(&found.line.text).and_then(|command| command.split(" -").next());
    let named = quoted.or_else(|| found.line.words().find(|word| path::has_extension(word, &["exe"])));
    format!("{} ({status})", named.map_or("A program", path::file_name))
}

fn refused(found: &Match, reason: Refusal) -> Event {
    Event::LoaderRefused {
        file: found.optional(0).filter(|file| !file.trim_matches([':', ' ', '\'']).is_empty()),
        reason,
    }
}

fn twice(runtime: &str, copies: Vec<String>) -> Event {
    Event::RuntimeLoadedTwice { runtime: runtime.to_owned(), copies }
}
