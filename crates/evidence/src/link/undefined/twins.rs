//! Symbols that exist on the line under a name that differs only by ABI, linkage or signature.

use std::path::PathBuf;

use buildwhy_formats::binary::each_export;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Difference, Inquiry, Open, Reason, Twin};
use crate::link::files::{Contents, Files, key};
use crate::link::names::{Name, each_identifier};
use crate::link::pool::behind;
use crate::link::site::{Flag, Part};
use crate::link::sources::Mentions;

/// A common word such as `get` is in countless names, and each must be demangled.
const MOST_DEMANGLED: usize = 50_000;
const OLD_STRING_ABI: &str = "-D_GLIBCXX_USE_CXX11_ABI=0";

#[derive(Clone)]
pub(super) struct Namesake {
    pub symbol: String,
    pub name: Name,
    pub file: PathBuf,
}

/// A name without what two twins may differ in.
fn family(name: &Name) -> String {
    let (scopes, last) = name.qualified.rsplit_once("::").unwrap_or(("", &name.qualified));
    let scopes: String = scopes.chars().filter(|c| !c.is_ascii_digit() && *c != '_').collect();
    format!("{scopes}::{}", stem(last).to_ascii_lowercase())
}

/// Without Fortran's underscore or a release's number, as in ICU's `u_init_72`.
fn stem(identifier: &str) -> &str {
    let numbered =
        identifier.rsplit_once('_').filter(|(_, end)| end.len() <= 3 && end.bytes().all(|byte| byte.is_ascii_digit()));
    numbered.map_or(identifier, |(stem, _)| stem)
}

/// The definitions in these files that are of one family with one of the names.
pub(super) fn namesakes(files: &Files, libraries: &[PathBuf], names: &[&Name]) -> Vec<Namesake> {
    let keys: FxHashSet<_> =
        names.iter().flat_map(|name| [key(stem(name.key())), key(stem(name.key()).to_ascii_lowercase())]).collect();
    let families: FxHashSet<_> = names.iter().map(|name| family(name)).collect();
    let (mut found, mut demangled) = (Vec::new(), 0);
    for file in libraries.iter().filter(|_| !names.is_empty()).filter_map(|library| behind(files, library)) {
        let Some(bytes) = files.bytes(&file) else { continue };
        each_export(&bytes, |symbol| {
            let mut has_key = false;
            each_identifier(symbol, |word| {
                has_key |= std::str::from_utf8(word).is_ok_and(|word| keys.contains(&key(stem(word))))
            });
            if has_key && demangled < MOST_DEMANGLED {
                demangled += 1;
                let symbol = String::from_utf8_lossy(symbol).into_owned();
                let name = Name::new(&symbol);
                found.extend(families.contains(&family(&name)).then(|| Namesake { symbol, name, file: file.clone() }));
            }
        });
    }
    found
}

fn difference(open: &Open, twin: &Namesake) -> Option<Difference> {
    let (wanted, found) = (&open.name, &twin.name);
    let sides = |mark: &str| Some(wanted.readable.contains(mark)).filter(|has| *has != found.readable.contains(mark));
    let is_same_shape = wanted.parameters == found.parameters && wanted.is_class_data == found.is_class_data;
    let has_old_types = |name: &Name| {
        ["std::string", "std::basic_string", "std::list", "std::basic_"].iter().any(|old| name.readable.contains(old))
    };
    if open.missing.name.strip_prefix("__imp_") == Some(&twin.symbol) {
        return Some(Difference::DllImport);
    }
    if wanted.readable == found.readable {
        return None;
    }
    if wanted.qualified != found.qualified {
        let bare = |name: &Name| name.qualified.trim_end_matches('_').to_ascii_lowercase();
        let has_number = |name: &Name| name.qualified.contains(|c: char| c.is_ascii_digit());
        let is_fortran = !found.is_cxx
            && bare(wanted) == bare(found)
            && wanted.qualified.ends_with('_') != found.qualified.ends_with('_');
        let is_release =
            is_same_shape && (has_number(wanted) || has_number(found)) && stem(wanted.key()) == stem(found.key());
        return is_fortran.then_some(Difference::Underscore).or(is_release.then_some(Difference::Release));
    }
    if wanted.is_cxx != found.is_cxx {
        return (!wanted.is_class_data && !found.is_class_data)
            .then_some(Difference::Linkage { user_is_cxx: wanted.is_cxx });
    }
    if let Some(user_has_libcxx) = sides("std::__1::")
        .filter(|_| is_same_shape && wanted.readable.contains("std::") && found.readable.contains("std::"))
    {
        return Some(Difference::StandardLibrary { user_has_libcxx });
    }
    let differs_in_tag = wanted.readable.replace("[abi:cxx11]", "") == found.readable.replace("[abi:cxx11]", "");
    match sides("cxx11") {
        Some(is_new) if is_same_shape && (differs_in_tag || has_old_types(if is_new { found } else { wanted })) => {
            Some(Difference::StringAbi { user_is_old: !is_new })
        }
        _ => (!wanted.is_class_data && !found.is_class_data && !wanted.is_instantiation())
            .then_some(Difference::Signature),
    }
}

pub(super) type Twins = FxHashMap<String, (Difference, Namesake)>;

impl Inquiry<'_> {
    /// Each open symbol's closest twin on the line.
    pub(super) fn find_twins(&self) -> Twins {
        let own = self.model.inputs.files.iter().filter(|input| !input.mode.implicit);
        let libraries = buildwhy_model::words::distinct(own.map(|input| input.path.clone()));
        let names: Vec<_> = self.open.iter().map(|open| &open.name).collect();
        let mut families: FxHashMap<String, Vec<Namesake>> = FxHashMap::default();
        for namesake in namesakes(self.model.files, &libraries, &names) {
            families.entry(family(&namesake.name)).or_default().push(namesake);
        }
        let closest = |open: &Open| {
            let twins =
                families.get(&family(&open.name))?.iter().filter_map(|twin| Some((difference(open, twin)?, twin)));
            let (difference, twin) =
                twins.min_by_key(|(difference, twin)| (*difference, twin.name.parameters != open.name.parameters))?;
            Some((open.missing.name.clone(), (difference, twin.clone())))
        };
        self.open.iter().filter_map(closest).collect()
    }

    /// Another signature may be an honest overload, so it is tried only when little else is left.
    pub(super) fn twins(&mut self, twins: &Twins, by_signature: bool) {
        let kind = |this: &Self, open: &Open| {
            let (difference, twin) = twins.get(&open.missing.name)?;
            let is_overload = || this.site.maker(&twin.file).is_some() && this.declares_overloads(open);
            let accepts =
                if *difference == Difference::Signature { by_signature && !is_overload() } else { !by_signature };
            accepts.then_some((*difference, &twin.file))
        };
        self.settle(kind, |this, (difference, file), group, user| {
            let twin = &twins[&group[0].missing.name].1;
            let member = match this.model.files.contents(file)? {
                Contents::Archive(index) => {
                    this.model.files.member(file, index.members.defining(key(&twin.symbol))?, |name, _| name.to_owned())
                }
                _ => None,
            };
            let holder = this.site.part(file, member.as_deref());
            let is_in_header =
                matches!(difference, Difference::Linkage { .. } | Difference::Signature | Difference::Underscore);
            let declaration = is_in_header
                .then(|| {
                    this.mentions()
                        .of_any_overload(&group[0].name)
                        .filter(|found| !found.entity.is_definition)
                        .min_by_key(|found| !found.is_in_header())
                })
                .flatten();
            if let Some(stale) = declaration
                .filter(|_| difference == Difference::Signature)
                .and_then(|header| this.stale(header, &[user, &holder]))
            {
                return Some(stale);
            }
            Some(Reason::Twin(Twin {
                flag: this.flag_behind(difference, user, &holder),
                declaration: declaration.map(|mention| mention.place(this.site.scene)),
                twin: buildwhy_model::words::shorten(&twin.name.readable, 200),
                difference,
                holder,
            }))
        });
    }

    fn declares_overloads(&self, open: &Open) -> bool {
        let mentions: &Mentions = self.mentions();
        let declared: Vec<_> = mentions
            .of_any_overload(&open.name)
            .filter(|found| found.is_in_header() || !found.entity.is_definition)
            .collect();
        declared.windows(2).any(|pair| pair[0].file == pair[1].file)
    }

    fn flag_behind(&self, difference: Difference, user: &Part, holder: &Part) -> Option<Flag> {
        let (side, word) = match difference {
            Difference::StringAbi { user_is_old } => (if user_is_old { user } else { holder }, OLD_STRING_ABI),
            Difference::StandardLibrary { user_has_libcxx } => {
                (if user_has_libcxx { user } else { holder }, "-stdlib=libc++")
            }
            _ => return None,
        };
        let first_compile = || self.site.compiles_of(self.site.maker(&side.path)?).first().copied();
        let own_link = || side.source.is_some().then_some(&*self.site.job);
        let job = self.site.compile(&side.path, side.member.as_deref()).or_else(first_compile).or_else(own_link)?;
        self.site.flag(job, |found| found == word)
    }
}
