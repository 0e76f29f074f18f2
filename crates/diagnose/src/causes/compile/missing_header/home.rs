//! Where a missing header really is, and whose it is.

use std::path::{Path, PathBuf};

use buildwhy_model::Order;
use buildwhy_model::machine::Machine;
use buildwhy_model::path;
use buildwhy_model::words::distinct;
use buildwhy_project::edit;
use buildwhy_project::project::{BuildFile, Place, Project};
use buildwhy_project::tree::{Job, JobKind, Origin, System, Tree, files_under, shared_depth};
use buildwhy_project::world::{Question, Scene, recorded_as};
use serde::{Deserialize, Serialize};

use super::prefix::{include_folders, is_cross};
use crate::causes::configure::step_name::StepName;

const MAX_FOLDERS: usize = 5000;
const MAX_COPIES: usize = 4;

#[derive(Serialize)]
pub(super) struct HeaderHome {
    pub step: StepName,
    pub header: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Home {
    pub object: PathBuf,
    pub target: String,
    /// Where the failing target's dependencies are listed.
    pub place: Option<Place>,
    pub is_cmake: bool,
    pub found: Found,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Found {
    /// The folders that have it, the likeliest first, each also as a report shows it.
    InFolders { folders: Vec<(PathBuf, String)>, owner: Option<Owner>, is_installed: bool },
    /// A step makes it in a searched folder, and nothing orders that step first.
    Generated { path: PathBuf, file: String, maker: Option<String> },
    /// A searched folder has it, in other letter case.
    InOtherCase(String),
}

/// The target whose header it is.
#[derive(Serialize, Deserialize)]
pub(super) struct Owner {
    pub target: String,
    pub is_linked: bool,
    /// A library whose own header includes it, and where that library's dependencies are listed.
    pub through: Option<(String, Option<Place>)>,
    pub place: Option<Place>,
}

impl Question for HeaderHome {
    recorded_as!("header-home");
    type Reply = Home;

    fn answer(&self, scene: &Scene) -> Option<Home> {
        let (tree, machine, project) = (scene.tree?, scene.machine, Project::of(scene)?);
        let job = self.step.job(scene).filter(|job| !job.command.words.is_empty())?;
        let includer = self.step.file.as_deref().map(|file| job.resolve(file));
        let mut searched = job.include_dirs();
        searched.extend(includer.as_deref().and_then(Path::parent).map(Path::to_owned));
        let made = searched.iter().map(|folder| folder.join(&self.header)).find(|file| edit::is_generated(scene, file));
        let found = if let Some(path) = made {
            let maker = tree.job_making(&path).and_then(|maker| maker.target.clone());
            Found::Generated { file: project.shown(&path), path, maker }
        } else if let Some(file) = searched.iter().find_map(|folder| in_other_case(machine, folder, &self.header)) {
            Found::InOtherCase(project.shown(&file))
        } else {
            let near = includer.as_deref().or(job.source())?;
            let (mut folders, is_installed) = self.folders(scene, tree, job, near)?;
            folders.truncate(MAX_COPIES);
            let own =
                || owner_of(tree, &project, job, &folders[0]).or_else(|| interface_owning(&project, near, &folders[0]));
            let mut owner = (!is_installed).then(own).flatten();
            if let Some(owner) = &mut owner {
                let user = near.parent().and_then(|home| owner_of(tree, &project, job, home)).map(|user| user.target);
                let user = user.filter(|user| *user != owner.target && job.source() != Some(near));
                owner.through = user.map(|user| (user.clone(), project.libraries_of(&user)));
            }
            let folders = folders
                .into_iter()
                .map(|folder| {
                    (folder.clone(), Some(project.shown(&folder)).filter(|way| !way.is_empty()).unwrap_or(".".into()))
                })
                .collect();
            Found::InFolders { folders, owner, is_installed }
        };
        let place = project.libraries_of(job.label());
        Some(Home {
            object: job.output.clone(),
            target: job.label().to_owned(),
            place,
            is_cmake: tree.system == System::CMake,
            found,
        })
    }
}

impl HeaderHome {
    /// The folders from which the `#include` would find it, and whether they lie outside the project.
    fn folders(&self, scene: &Scene, tree: &Tree, job: &Job, near: &Path) -> Option<(Vec<PathBuf>, bool)> {
        let (machine, header) = (scene.machine, Path::new(&self.header));
        let has_it =
            |folder: &PathBuf| machine.is_file(&folder.join(header)) || tree.job_making(&folder.join(header)).is_some();
        let is_outside = |folder: &Path| !folder.starts_with(&tree.source_dir) && !folder.starts_with(&tree.build_dir);
        let searched = job.include_dirs();
        if searched.iter().any(has_it) {
            return None;
        }
        let of_others = || distinct(tree.jobs.iter().flat_map(Job::include_dirs)).into_iter().filter(has_it).collect();
        let in_project = || {
            let files = distinct([&tree.source_dir, &tree.build_dir])
                .into_iter()
                .flat_map(|root| files_under(machine, root, MAX_FOLDERS));
            let folder_of = |file: PathBuf| Some(file.ancestors().nth(header.iter().count())?.to_owned());
            // Stand-ins for other platforms and for tests are not the header that was meant.
            let is_stand_in = |folder: &PathBuf| {
                let own_part = folder.iter().skip(shared_depth(folder, near));
                own_part.map(|part| part.to_string_lossy().to_ascii_lowercase()).any(|part| {
                    ["win", "msvc", "mock", "stub", "fake", "compat", "android", "xcode"]
                        .iter()
                        .any(|word| part.starts_with(word))
                })
            };
            distinct(
                files.filter(|file| file.ends_with(header)).filter_map(folder_of).filter(|folder| !is_stand_in(folder)),
            )
        };
        let in_prefixes = || {
            tree.prefixes(machine)
                .iter()
                .flat_map(|prefix| include_folders(machine, prefix, &self.header, is_cross(&job.command)))
                .filter(has_it)
                .take(1)
                .collect()
        };
        let searches: [&dyn Fn() -> Vec<PathBuf>; 3] = [&of_others, &in_project, &in_prefixes];
        let mut folders = searches.iter().map(|search| search()).find(|folders| !folders.is_empty())?;
        // Nearly every project has a config.h, and another's is no use.
        let is_common = ["config.h", "version.h", "export.h"].contains(&self.header.as_str());
        folders.retain(|folder| !is_common || tree.origin(folder) == tree.origin(near));
        folders.order_by(|folder| std::cmp::Reverse(shared_depth(folder, near)));
        let is_installed = is_outside(folders.first()?) && tree.origin(&folders[0]) == Origin::Prebuilt;
        Some((folders, is_installed))
    }
}

fn in_other_case(machine: &dyn Machine, folder: &Path, header: &str) -> Option<PathBuf> {
    let step = |folder: PathBuf, part: &str| {
        let names = machine.list(&folder).present()?;
        Some(folder.join(names.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(part))?.0))
    };
    header.split('/').try_fold(folder.to_owned(), step).filter(|file| *file != folder.join(header))
}

/// The library whose sources lie nearest to the folder, if they lie nearer than the job's own.
fn owner_of(tree: &Tree, project: &Project, job: &Job, folder: &Path) -> Option<Owner> {
    let closeness = |job: &Job| job.source().map_or(0, |source| shared_depth(source, folder));
    let is_library = |product: &&Job| product.kind == JobKind::Archive || path::is_shared_library(product.name());
    let compiles = tree.jobs.iter().filter(is_library).filter_map(|product| tree.makers_of(product).next());
    let others = compiles.filter(|other| other.target.is_some() && other.target != job.target);
    let nearest = others
        .max_by_key(|other| (closeness(other), other.include_dirs().iter().any(|searched| searched == folder)))?;
    let uses_it = nearest.include_dirs().iter().any(|searched| searched == folder);
    let target = nearest
        .target
        .clone()
        .filter(|_| closeness(nearest) > closeness(job) || uses_it && closeness(nearest) == closeness(job))?;
    let product = tree.product_of(job.label())?;
    let is_linked = tree.makers_of(product).any(|input| input.target.as_ref() == Some(&target));
    Some(Owner { place: project.target(&target), target, is_linked, through: None })
}

/// The header-only library that the nearest build file above the folder declares.
fn interface_owning(project: &Project, near: &Path, folder: &Path) -> Option<Owner> {
    let is_above =
        |file: &&BuildFile| file.path.parent().is_some_and(|home| folder.starts_with(home) && !near.starts_with(home));
    let file = project.files().iter().filter(is_above).max_by_key(|file| file.path.iter().count())?;
    file.text.match_indices("add_library(").find_map(|(at, call)| {
        let mut words = file.text[at + call.len()..].split(|c: char| c.is_whitespace() || c == ')');
        let target = words.next().filter(|name| !name.contains('$') && words.next() == Some("INTERFACE"))?;
        Some(Owner { target: target.to_owned(), is_linked: false, through: None, place: Some(project.place(file, at)) })
    })
}
