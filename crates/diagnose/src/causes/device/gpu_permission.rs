use buildwhy_evidence::host::{DeviceFile, Host};
use buildwhy_model::words::{listed, quoted};
use buildwhy_model::{CauseId, Event, Evidence, Finding, Fix, Remedy, Wrapper};

use super::as_root;
use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, gathered, is_vague};

pub const CAUSE: Cause = Cause {
    explanation: "The GPU's device files exist, but this user may not open them. They belong to the render or video \
        group, and a new membership counts only from the next login. Join the group, or pass it into the \
        container.",
    diagnose,
};

/// The id that a rootless container shows for a group of its host.
const NOBODY: u32 = 65534;

fn join(groups: &str, user: Option<&str>) -> Fix {
    let command = match user {
        Some(user) => Remedy::command(["sudo", "usermod", "-aG", groups, user]),
        None => as_root(format!("usermod -aG {} \"$SUDO_USER\"", quoted(groups))),
    };
    let names = groups.replace(',', " and ");
    Fix::new(format!("Join {names}, then log out and in again. For a service, add its account.")).by(command)
}

fn diagnose(case: &Case) -> Vec<Finding> {
    let denied = gathered(case, |event| match event {
        Event::GpuAccessDenied { device } => Some(device.as_str()),
        _ => None,
    });
    let Some((devices, clues)) = denied else { return Vec::new() };
    let (why, own) = if case.all_clues().any(|clue| *clue.event == Event::InGpuGroup) {
        let why = "although listed in the GPU's group: this session or container does not have that group, or the file \
            belongs to another";
        let compare = format!("compare what `ls -ln {}` and `id` show", quoted(devices[0]));
        (why, Fix::new(format!("Log in again, since a new group counts only from then, and {compare}.")))
    } else {
        ("so the runtime cannot reach the GPU", join("render,video", None))
    };
    let in_container = Fix::new(
        "In a container, add the host's group by number with --group-add; rootless Podman needs `--group-add \
         keep-groups`.",
    );
    let fixes = if case.environment().under(Wrapper::Docker) { [in_container, own] } else { [own, in_container] };
    // A file's mode gives "Permission denied"; this comes from a cgroup's list of devices.
    let confined = clues[0].entry.quote.contains("Operation not permitted").then(|| {
        Fix::new(
            "Have the container or job allow the device: with Docker, `--device /dev/kfd --device /dev/dri` in place \
             of -v; with Slurm, ask for a GPU.",
        )
    });
    let fixes: Vec<Fix> = confined.into_iter().chain(fixes).collect();
    let follows = |event: &Event| {
        is_vague(event) || matches!(event, Event::NoGpu { .. } | Event::NoOpenClPlatform | Event::InGpuGroup)
    };
    let summary = format!("This user may not open {}, {why}.", listed(&devices));
    let finding = Finding::likely(CauseId::GpuPermission, summary).culprits(devices).fixes(fixes);
    vec![finding.causing(around(case, &clues, Reach::NEARBY, follows)).explaining(clues)]
}

/// Why this user, or any other, cannot open a device file that exists.
pub(super) fn of_file(host: &Host, device: &str) -> Option<Finding> {
    let file = DeviceFile::read(host.machine, device)?;
    let (group, in_container) = (&file.group, host.system.in_container);
    let mode = Evidence::file(device, None, format!("has mode {:o} and the group {group}", file.mode));
    let udev = Fix::new(format!("Give {device} the group render and mode 0660 in a udev rule, and join that group."));
    if file.is_usable {
        let summary = format!("Only its owner can open {device}, so other users have no GPU.");
        let settle = "It matters if GPU programs run as another user.";
        let finding = Finding::possible(CauseId::GpuPermission, summary, settle).culprit(device);
        return (!file.is_open_to_all() && !file.is_open_to_group()).then(|| finding.evidence([mode]).fix(udev));
    }
    let fix = if in_container && file.group_id == NOBODY {
        Fix::new("Start this rootless container with --group-add keep-groups, as a host user who may use the GPU.")
    } else if in_container {
        Fix::new(format!("Start the container with --group-add {}.", file.group_id))
    } else if !file.is_open_to_group() {
        udev
    } else if file.user_is_listed {
        Fix::new(format!("Log out and in again: this login began before you joined {group}."))
    } else {
        join(group, file.user.as_deref())
    };
    let summary = format!("This user may not open {device}, which belongs to the group {group}.");
    Some(Finding::proven(CauseId::GpuPermission, summary).culprits([device, group]).evidence([mode]).fix(fix))
}
