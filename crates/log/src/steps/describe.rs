//! What a step's first error tells of the step: its command, its target, and whether it is a probe.

use super::{Group, Stage};
use crate::line::{Line, decode};
use crate::lookback::{compile_command, link_command, names_probe, quoted_command};
use crate::producers::Found;
use crate::window::{Raw, Window, first_of_runs};
use crate::{Command, Event};

pub fn describe_step(group: &mut Group, found: &Found, line: &Line, window: &Window) {
    if matches!(group.stage, Stage::Compile | Stage::Link)
        || matches!(found.event, Event::Other { .. }) && !found.is_decisive
    {
        let previous = window.raw_behind_in_step().filter(|raw| !raw.bytes.is_empty()).take(4);
        // A probe has ended once its files are removed.
        let previous = previous.take_while(|raw| !raw.has("removing: "));
        // One of Ninja's commands tells as much as a run of them.
        let previous = first_of_runs(previous, Raw::is_counted_command);
        let is_test = |raw: Raw| names_probe(&decode(raw.bytes)) || raw.has("configure:") && raw.has("$? = ");
        group.is_probe |= names_probe(&line.text) || previous.into_iter().any(is_test);
    }
    if group.step.command.is_some() {
        return;
    }
    group.step.command = match group.stage {
        Stage::Link => link_command(&mut group.step, window),
        Stage::Compile => compile_command(found, window).or_else(|| quoted_command(window)),
        Stage::Configure | Stage::Other => None,
    };
    let output = group.step.command.as_ref().and_then(Command::output);
    group.is_probe |= output.is_some_and(names_probe);
    group.step.target = group.step.target.take().or(output.map(str::to_owned));
}
