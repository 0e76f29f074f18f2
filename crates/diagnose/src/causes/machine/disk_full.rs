use buildwhy_model::{CauseId, Event, Finding, Fix, Platform, Remedy, Wrapper, path};

use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, gathered, is_collateral};

pub const CAUSE: Cause = Cause {
    explanation: "A file could not be written because its file system or quota is full. Compilers write large files \
        to the temporary folder, which is often smaller than the build's own disk. Free some space, or point TMPDIR \
        at a larger disk.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    let full = gathered(case, |event| match event {
        Event::DiskFull { path } => Some(path.as_deref()),
        _ => None,
    });
    let Some((files, clues)) = full else { return Vec::new() };
    let environment = case.environment();
    let file = files.into_iter().flatten().next();
    let temporary = file.and_then(|file| {
        ["/tmp", "/var/tmp"].into_iter().find(|root| file.strip_prefix(root).is_some_and(|rest| rest.starts_with('/')))
    });
    let folder = temporary.or(file.map(path::parent)).filter(|folder| !folder.is_empty());
    let summary = match file {
        Some(file) => format!("The disk or quota that holds {file} is full."),
        None => "A disk or quota that the build writes to is full.".to_owned(),
    };
    let free = format!(
        "Free some space on the disk of {}; inodes (`df -i`) and quotas can run out too.",
        folder.unwrap_or("the build, of the temporary folder and of the caches in ~/.cache")
    );
    let mut fixes = vec![Fix::new(free)];
    if environment.platform != Some(Platform::Windows) {
        // A quota is mostly the home folder's.
        let is_pips = file.is_none()
            && clues[0].entry.quote.contains("Could not install packages")
            && !clues[0].entry.mentions("quota");
        let temporary = temporary.or(is_pips.then_some("/tmp"));
        // /var/tmp is on a disk where /tmp is in memory.
        let on_disk = (temporary == Some("/tmp")).then(|| Remedy::variable("TMPDIR", "/var/tmp"));
        let elsewhere =
            Fix::new("Keep temporary files on a larger disk, by naming a folder there in TMPDIR.").by_any(on_disk);
        fixes.insert(usize::from(temporary.is_none()), elsewhere);
    }
    let prune = "See what Docker's images and build cache take (`docker system df`), and prune them.";
    fixes.extend(environment.under(Wrapper::Docker).then(|| Fix::new(prune)));
    // Files cut short by the full disk are then reported as damaged.
    let follows = |event: &Event| {
        is_collateral(event)
            || matches!(
                event,
                Event::UnreadableObject { .. } | Event::NotLoadable { .. } | Event::DownloadFailed { .. }
            )
    };
    let finding =
        Finding::likely(CauseId::DiskFull, summary).culprit(folder.or(file).unwrap_or("disk space")).fixes(fixes);
    vec![finding.causing(around(case, &clues, Reach::NEARBY, follows)).explaining(clues)]
}
