//! Symbols whose definition is on the link line, or should have come with it.

use std::path::{Path, PathBuf};

use buildwhy_formats::binary::Lto;
use rustc_hash::FxHashMap;

use super::{Bitcode, Inquiry, Open, Reason};
use crate::link::files::Contents;
use crate::link::folders::{self, parent};
use crate::link::pool::{Pool, link_name};
use crate::link::site::Part;

const MOST_NAMES_SEARCHED: usize = 50_000;

impl Inquiry<'_> {
    pub(super) fn device_code(&mut self) {
        let is_cuda = |_: &Self, open: &Open| match open.missing.name.as_str() {
            name if name.starts_with("__cudaRegisterLinkedBinary") || name.starts_with("__fatbinwrap") => Some(true),
            name if name.starts_with("__hip_fatbin") || name.starts_with("__hip_gpubin_handle") => Some(false),
            _ => None,
        };
        self.settle(is_cuda, |this, cuda, _, user| {
            let compile = this.site.compile(&user.path, user.member.as_deref());
            let is_rdc = |word: &str| word.contains("rdc") || word == "-dc" || word.contains("relocatable-device-code");
            Some(Reason::DeviceLink { cuda, flag: compile.and_then(|job| this.site.flag(job, is_rdc)) })
        });
    }

    pub(super) fn bitcode(&mut self) {
        let model = self.model;
        let mut holders = FxHashMap::default();
        for (position, (_, object)) in model.opaque.iter().enumerate() {
            holders.extend(
                object.symbols.iter().filter(|symbol| symbol.is_definition()).map(|symbol| (&symbol.name, position)),
            );
        }
        let holder_of = |open: &Open| holders.get(&open.missing.name).map(|&position| &model.opaque[position]);
        self.settle(
            |_, open| holder_of(open).map(drop),
            |this, (), group, _| {
                let (unit, object) = holder_of(&group[0])?;
                let (file, member) =
                    (&model.inputs.files[unit.input].path, unit.member.as_ref().map(|(_, name)| name.as_str()));
                let options = ["b_lto", "CMAKE_INTERPROCEDURAL_OPTIMIZATION"].into_iter();
                let is_on = |name: &&str| {
                    this.site
                        .scene
                        .tree
                        .and_then(|tree| tree.setting(name))
                        .is_some_and(|value| ["true", "on", "1"].contains(&&*value.to_lowercase()))
                };
                Some(Reason::Bitcode(Bitcode {
                    holder: this.site.part(file, member),
                    llvm: match object.lto.clone()? {
                        Lto::Gcc => None,
                        Lto::Llvm { version } => Some(version.unwrap_or_default()),
                    },
                    driver: this.site.job.command.program().to_owned(),
                    flag: this
                        .site
                        .compile(file, member)
                        .and_then(|job| this.site.flag(job, |word| word.starts_with("-flto"))),
                    option: options.filter(is_on).map(str::to_owned).next(),
                }))
            },
        );
    }

    /// A library on the line defines it, and the linker did not take it from there.
    pub(super) fn on_the_line(&mut self) {
        let model = self.model;
        let holder = |_: &Self, open: &Open| {
            let own = model
                .inputs
                .files
                .iter()
                .filter(|input| !input.mode.implicit && !model.unreadable.contains(&input.path));
            let holder = own.rev().find(|input| model.files.offers(&input.path, &open.missing.name))?;
            (model.line.order_matters() && open.missing.version.is_none()).then_some((&holder.path, &holder.word))
        };
        self.settle(holder, |this, (path, word), group, user| {
            let library = this.site.part(path, None);
            if let Some(Contents::Archive(index)) = model
                .files
                .contents(path)
                .filter(|contents| matches!(contents, Contents::Archive(index) if index.is_rebuilt))
            {
                let slot = index.members.any()?;
                let is_lto = model
                    .files
                    .member(path, slot, |_, bytes| buildwhy_formats::binary::Object::parse(bytes)?.lto)?
                    .is_some();
                return Some(Reason::NoIndex { library, is_lto });
            }
            let user_input = group.iter().filter_map(|open| open.missing.user.input).max()?;
            let comes_later = model.inputs.files[user_input..].iter().any(|input| input.path == *path);
            (!comes_later).then(|| Reason::TooEarly {
                cycle: this.needs_back(path, user),
                word: word.clone(),
                user_word: model.inputs.files[user_input].word.clone(),
                place: this.site.place_of_library(path),
                library,
            })
        });
    }

    /// Whether the library needs the archive that needs it.
    fn needs_back(&self, library: &Path, user: &Part) -> bool {
        if user.member.is_none() {
            return false;
        }
        let mut model = self.model.clone();
        model.append(library);
        let is_offered = |name: &str| model.files.offers(&user.path, name);
        model.references_of(library).any(is_offered)
    }

    /// A shared library's own dependency was not found, so nothing that it defines was.
    pub(super) fn lost_dependencies(&mut self) {
        let lost = |this: &Self, open: &Open| {
            let mut dependencies =
                this.dependencies.iter().filter(|dependency| dependency.needed_by == open.missing.user.file);
            dependencies.find(|dependency| dependency.path.is_none()).map(|dependency| dependency.name.clone())
        };
        self.settle(lost, |this, name, group, user| {
            let pool = this.site.pool(this.model);
            let found = this.find_file(&pool, &name, parent(&user.path)).or_else(|| this.find_stub(&pool, &name));
            let other_release = this.find_other_release(&pool, &name).map(|file| this.site.part(&file, None));
            let explains = |file: &PathBuf| group.iter().any(|open| this.model.files.offers(file, &open.missing.name));
            found.as_ref().is_none_or(explains).then(|| Reason::LostDependency {
                found: found.map(|file| this.site.part(&file, None)),
                name,
                other_release,
            })
        });
    }

    /// A toolkit ships a stub of each driver library, under the plain name and with the real one's soname.
    fn find_stub(&self, pool: &Pool, soname: &str) -> Option<PathBuf> {
        let (machine, name) = (self.site.scene.machine, format!("lib{}.so", link_name(Path::new(soname))));
        let prefixes = self.site.scene.tree.map(|tree| tree.prefixes(machine)).unwrap_or_default();
        let of_toolkits = prefixes.iter().flat_map(|prefix| folders::of_prefix(machine, prefix));
        let mut stubs = of_toolkits.chain(pool.folders.iter().cloned()).map(|folder| folder.join("stubs").join(&name));
        stubs.find(|file| {
            let object = self.model.files.object(file);
            object.is_some_and(|object| object.shared.as_ref().is_some_and(|it| it.soname.as_deref() == Some(soname)))
        })
    }

    fn find_other_release(&self, pool: &Pool, soname: &str) -> Option<PathBuf> {
        let start = format!("{}.so.", soname.split_once(".so.")?.0);
        let is_release =
            |file: &Path, _| folders::name(file).starts_with(&start) && !folders::name(file).starts_with(soname);
        let files =
            pool.folders.iter().flat_map(|folder| folders::walk(self.site.scene.machine, folder, 1, is_release));
        files.filter(|file| pool.fits(self.model.files, file)).min_by_key(|file| folders::name(file).len())
    }

    fn find_file(&self, pool: &Pool, name: &str, beside: &Path) -> Option<PathBuf> {
        let machine = self.site.scene.machine;
        let homes = pool.candidates.iter().map(|library| parent(&library.path));
        let folders = buildwhy_model::words::distinct(
            [beside].into_iter().chain(pool.folders.iter().map(PathBuf::as_path)).chain(homes),
        );
        let is_it = |file: &PathBuf| machine.is_file(file) && pool.fits(self.model.files, file);
        folders.into_iter().map(|folder| folder.join(name)).find(is_it).or_else(|| {
            let is_named =
                |file: &Path, kind| kind == buildwhy_model::machine::FileKind::Directory || folders::name(file) == name;
            folders::walk(machine, &machine.current_dir(), MOST_NAMES_SEARCHED, is_named).into_iter().find(is_it)
        })
    }
}
