use buildwhy_model::command::tool_name;
use buildwhy_model::{CauseId, Clue, Environment, Event, Finding, Fix, Platform, Setting, Wrapper, path};

use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, gathered, is_collateral};

pub const CAUSE: Cause = Cause {
    explanation: "A compiler or linker could not allocate memory, or the system killed it for using too much. Each \
        parallel job can take gigabytes, GPU and template-heavy code most of all. Run fewer jobs, or give the machine \
        or container more memory.",
    diagnose,
};

/// The programs that compiler drivers start.
const BACK_ENDS: &[&str] =
    &["cc1", "cc1plus", "lto1", "f951", "cicc", "ptxas", "cudafe++", "llc", "opt", "rustc", "collect2"];
/// A killed compiler's driver complains just before the news, and the build tool after it.
const AFTERMATH: Reach = Reach { before: 5, after: 40 };

fn diagnose(case: &Case) -> Vec<Finding> {
    [of_the_gpu(case), of_the_machine(case)].into_iter().flatten().collect()
}

fn of_the_gpu(case: &Case) -> Option<Finding> {
    let (_, clues) = gathered(case, |event| (*event == Event::GpuOutOfMemory).then_some(()))?;
    let finding = Finding::likely(CauseId::OutOfMemory, "The GPU ran out of memory; that is no fault of the build.")
        .culprit("GPU memory")
        .fix(Fix::new(
            "Use a smaller model, batch, context or image, or keep part of the model on the CPU, and stop \
            other programs that hold GPU memory. If the log's total is far below your card's, it runs on another GPU, \
            such as the CPU's own: choose the card with CUDA_VISIBLE_DEVICES or HIP_VISIBLE_DEVICES.",
        ));
    Some(finding.causing(around(case, &clues, Reach::ADJACENT, is_collateral)).explaining(clues))
}

fn of_the_machine(case: &Case) -> Option<Finding> {
    let (programs, clues) = gathered(case, |event| match event {
        Event::Killed { program } | Event::OutOfMemory { program } => Some(program.as_deref()),
        _ => None,
    })?;
    let environment = case.environment();
    let in_step = clues.iter().find_map(|clue| clue.command()).filter(|command| command.is_toolchain());
    let program =
        programs.into_iter().flatten().next().or(in_step.map(|command| command.program())).map(path::file_name);
    let is_building = program.is_some_and(|name| BACK_ENDS.contains(&name) || tool_name(name).is_some())
        || clues
            .iter()
            .filter_map(|clue| clue.step.target.as_deref())
            .any(|file| path::is_object(file) || path::is_library(file));
    let is_stated = clues.iter().any(|clue| matches!(clue.event, Event::OutOfMemory { .. }));
    let who = program.unwrap_or("A process");
    let summary = match is_stated {
        true => format!("{who} ran out of memory."),
        false => format!("{who} was killed, as the system does to its largest process when memory runs out."),
    };
    let is_drivers = clues[0].entry.quote.contains("unable to execute command");
    let is_build =
        is_building || is_drivers || environment.build_system.is_some() || environment.under(Wrapper::WheelBuild);
    let mut finding = Finding::likely(CauseId::OutOfMemory, summary)
        .culprit(program.unwrap_or("memory"))
        .fixes(is_build.then(|| fewer_jobs(environment)).into_iter().flatten())
        .fix(more_memory(environment))
        .fixes(is_building.then(|| lighter_step(who, &clues)));
    if !is_stated && !is_building {
        finding = finding.doubted(
            "A timeout or a person can kill a process too; `sudo dmesg | grep -i 'out of memory'` shows \
                whether the kernel did.",
        );
    }
    // The assembler complains about `{standard input}`, of which the killed compiler wrote half.
    let errors = around(case, &clues, Reach::ADJACENT, |event| matches!(event, Event::Code(_)));
    let cut_input = errors.into_iter().filter(|clue| clue.file().is_some_and(|file| file.ends_with('}')));
    Some(finding.causing(cut_input).causing(around(case, &clues, AFTERMATH, is_collateral)).explaining(clues))
}

fn fewer_jobs(environment: &Environment) -> Vec<Fix> {
    const WHY: &str = "allow each 2 GB, and 8 GB or more for GPU kernels";
    let own_way =
        [(Wrapper::Nix, "`--cores 2 --max-jobs 1`"), (Wrapper::Colcon, "MAKEFLAGS=-j2 and `--executor sequential`")];
    if let Some((_, how)) = own_way.iter().find(|(wrapper, _)| environment.under(*wrapper)) {
        return vec![Fix::new(format!("Run fewer jobs at once, with {how}; {WHY}."))];
    }
    let two = Fix::new(format!("Run fewer jobs at once; {WHY}.")).by(Setting::Jobs { count: 2 });
    let one =
        environment.invocation.as_ref().map(|_| Fix::new("Run one job at a time.").by(Setting::Jobs { count: 1 }));
    [two].into_iter().chain(one).collect()
}

fn more_memory(environment: &Environment) -> Fix {
    Fix::new(match () {
        () if environment.under(Wrapper::Wsl) => "Give WSL more memory or swap in .wslconfig.",
        () if environment.under(Wrapper::Docker) => {
            "Raise the memory limit of the container or of Docker's virtual machine."
        }
        () if environment.platform == Some(Platform::Windows) => {
            "Close other programs, enlarge the paging file, or give it less to hold at once."
        }
        () => {
            "Add memory or swap, raise the limit of the container or job (ulimit -v), or give it less to hold at once."
        }
    })
}

fn lighter_step(program: &str, clues: &[Clue]) -> Fix {
    let is_linking = clues.iter().any(|clue| clue.step.linker.is_some())
        || program.starts_with("ld")
        || ["lld", "lto1"].contains(&program);
    Fix::new(match is_linking {
        true => "If one link is too much, build without debug information or link-time optimisation, or link with lld.",
        false => {
            "If one file is too much, compile it for fewer GPU targets, with less optimisation or without \
            debug information."
        }
    })
}
