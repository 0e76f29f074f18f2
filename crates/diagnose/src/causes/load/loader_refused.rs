use buildwhy_evidence::load::{Binary, Refused, StackEditor};
use buildwhy_model::words::quoted;
use buildwhy_model::{CauseId, Confidence, Environment, Event, Finding, Fix, Refusal, Remedy, Wanted, Wrapper, path};

use super::origin::Origin;
use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{after_failed_start, grouped};

pub const CAUSE: Cause = Cause {
    explanation: "The file exists, but the system will not load it as it is. It asks for an executable stack or more \
        static thread-local storage than is left, lies on a noexec mount, lacks a valid signature, or \
        names an interpreter that is absent. Each has its own cure, and none of them is a search path.",
    diagnose,
};

const TUNABLES: &str = "GLIBC_TUNABLES";

fn diagnose(case: &Case) -> Vec<Finding> {
    let groups = grouped(case, |clue| match clue.event {
        Event::LoaderRefused { file, reason } => Some((file.as_deref(), *reason)),
        _ => None,
    });
    let findings = groups.into_iter().map(|((file, reason), clues)| {
        let finding = match reason {
            Refusal::ExecutableStack => executable_stack(file, None, None, case.environment()),
            Refusal::StaticTls => static_tls(file),
            Refusal::CannotMap => cannot_map(file),
            Refusal::NoInterpreter => no_interpreter(file, None, case.environment()),
            Refusal::CodeSignature => code_signature(file),
        };
        finding.causing(after_failed_start(case, &clues)).explaining(clues)
    });
    findings.collect()
}

pub(super) fn shown(refused: &Refused, environment: &Environment) -> Finding {
    let finding = match refused {
        Refused::NoInterpreter { program, interpreter, .. } => {
            no_interpreter(Some(&program.shown), Some(interpreter), environment)
        }
        Refused::ExecutableStack { library, editor } => {
            executable_stack(Some(library.text()), Some(library), *editor, environment)
        }
    };
    Finding { confidence: Confidence::Proven, ..finding }
}

fn refused(file: Option<&str>, why: &str) -> Finding {
    let name = file.map(path::file_name);
    Finding::likely(CauseId::LoaderRefused, format!("{} {why}", name.unwrap_or("A binary"))).culprits(name)
}

/// A command needs the file's place, and the loader often gives only its name.
fn whole_path(file: Option<&str>) -> Option<&str> {
    file.filter(|file| file.starts_with(['/', '.']))
}

fn executable_stack(
    file: Option<&str>,
    library: Option<&Binary>,
    editor: Option<StackEditor>,
    environment: &Environment,
) -> Finding {
    let origin = Origin::of(file, &[]);
    let maker = library.map_or(file.map_or("it", path::file_name).to_owned(), Binary::maker);
    let change = library.and_then(|library| library.with_link_flag("-Wl,-z,noexecstack"));
    let is_own = change.is_some();
    let relink = Fix::new(match is_own {
        true => format!("Link {maker} with -Wl,-z,noexecstack. Mostly an assembly file without .note.GNU-stack asks."),
        false => format!("Take a newer build of {}, or link {maker} with -Wl,-z,noexecstack.", origin.name()),
    });
    let known = environment.has("patchelf", ">=0.18").then_some(StackEditor::Patchelf);
    let clear = clear_stack_request(whole_path(file), editor.or(known));
    let mut fixes = vec![relink.by_any(change), clear];
    fixes.rotate_left(usize::from(!is_own));
    let allow = Fix::workaround("Give the whole process an executable stack, which weakens its protection.")
        .by(Remedy::variable(TUNABLES, "glibc.rtld.execstack=2"));
    fixes.extend((!environment.has("glibc", "<2.41")).then_some(allow));
    let why = "asks for an executable stack, which glibc 2.41 and later, SELinux and WSL 1 refuse to a library that \
        is loaded at run time.";
    refused(file, why).fixes(fixes)
}

fn clear_stack_request(file: Option<&str>, editor: Option<StackEditor>) -> Fix {
    let plain = "Clear the request in the file; few libraries really run code on the stack.";
    let Some((file, editor)) = file.zip(editor) else {
        return Fix::new(format!(
            "If the file is a package's, take its newest release. {plain} `patchelf --clear-execstack` does that from \
             0.18 on, and so does `execstack -c`."
        ));
    };
    match editor {
        StackEditor::Patchelf => Fix::new(plain).by(Remedy::command(["patchelf", "--clear-execstack", file])),
        StackEditor::Execstack => Fix::new(plain).by(Remedy::command(["execstack", "-c", file])),
        StackEditor::ByteAt(offset) => {
            let write = format!(r#"printf "\006" | dd of={} bs=1 seek={offset} conv=notrunc"#, quoted(file));
            Fix::new(format!("{plain} No tool here can, so this sets the stack's flags to read and write."))
                .by(Remedy::command(["sh", "-c", &write]))
        }
    }
}

fn static_tls(file: Option<&str>) -> Finding {
    let preload = file.map(|file| Remedy::variable("LD_PRELOAD", file));
    refused(file, "needs static thread-local storage, and the libraries loaded before it have used up the reserve.")
        .fix(Fix::new("Load it at start with LD_PRELOAD, or import its module first.").by_any(preload))
        .fix(
            Fix::new("Enlarge the reserve (glibc 2.32 and later).")
                .by(Remedy::variable(TUNABLES, "glibc.rtld.optional_static_tls=65536")),
        )
        .fix(Fix::new("If you build it, drop -ftls-model=initial-exec."))
}

fn cannot_map(file: Option<&str>) -> Finding {
    let is_temporary = file.is_some_and(|file| file.starts_with("/tmp/") || file.starts_with("/var/tmp/"));
    let elsewhere = match is_temporary {
        true => "Have it unpacked where execution is allowed: set TMPDIR to a folder in your home.",
        false => "Move it to a file system that allows execution, or mount this one without noexec.",
    };
    refused(file, "cannot be mapped for execution: its file system is mounted noexec, or a memory limit is reached.")
        .fix(Fix::new(elsewhere))
        .fix(Fix::new("If `findmnt -T` on the file shows no noexec, raise the limit that `ulimit -v` shows."))
}

/// `interpreter` is `None` where only the log tells.
fn no_interpreter(file: Option<&str>, interpreter: Option<&str>, environment: &Environment) -> Finding {
    let name = file.map_or("it", path::file_name);
    let relink = Fix::new(format!(
        "Use a build of {name} for this system's C library and word size, or a static one (for Go, CGO_ENABLED=0)."
    ));
    let on_nix = environment.under(Wrapper::Nix).then(|| {
        Fix::new(format!(
            "NixOS has no loader at the usual path: enable nix-ld, or package {name} with autoPatchelfHook."
        ))
    });
    let Some(interpreter) = interpreter else {
        return refused(file, "cannot start, because the interpreter that it names is not on this system.")
            .fixes(on_nix)
            .fix(Fix::new(
                "For a script, correct its #! line and remove any Windows line endings. For a compiled program, run it \
                 on the kind of system that built it (not Alpine or scratch, if that had glibc), or link it \
                 statically.",
            ))
            .fix(relink);
    };
    let loader = path::file_name(interpreter);
    let owner = if loader.starts_with("ld-musl") { "musl" } else { "the C library that it was built for" };
    let install = Fix::new(format!("Install {owner}, which has {loader}."))
        .by(Wanted::File(interpreter.trim_start_matches('/').to_owned()));
    refused(file, &format!("asks for the interpreter {interpreter}, which does not exist, so it cannot start."))
        .culprit(interpreter)
        .fixes(on_nix)
        .fixes([install, relink])
}

fn code_signature(file: Option<&str>) -> Finding {
    let sign = whole_path(file).map(|file| Remedy::command(["codesign", "--force", "--sign", "-", file]));
    refused(file, "is refused by macOS: its code signature is missing, or does not match the file or the program.")
        .fix(Fix::new("Sign it again with codesign, after the last change to it.").by_any(sign))
}
