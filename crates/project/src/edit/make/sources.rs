//! Lists of sources and objects.

use std::path::{Path, PathBuf};

use buildwhy_model::path::{self, file_name};
use buildwhy_model::words::distinct;

use super::{Edit, Editor, write};
use crate::project::relative;
use crate::tree::make::Recipe;
use crate::tree::make::Site;

const MOST_RECIPES: usize = 32;

/// A written word that stands for one compiled source.
struct Entry<'a> {
    site: Site<'a>,
    source: PathBuf,
}

impl<'a> Editor<'a> {
    /// The written words behind the inputs of an output.
    fn inputs(&self, recipe: &Recipe<'a>) -> Vec<(Site<'a>, String)> {
        let mut pieces = recipe.unit.expand(recipe.prerequisites.iter().copied(), &[]);
        pieces.extend(recipe.pieces());
        pieces.retain(|piece| path::is_object(&piece.text) || path::is_source(&piece.text));
        let mut inputs: Vec<_> =
            pieces.into_iter().filter_map(|piece| Some((*piece.trail.last()?, piece.text))).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        inputs.retain(|(site, text)| seen.insert((&site.file.path, site.span(), path::stem(text).to_owned())));
        inputs
    }

    fn entries(&self, recipe: &Recipe<'a>) -> Vec<Entry<'a>> {
        let sources: Vec<&Path> = self.tree.jobs.iter().flat_map(|job| &job.inputs).map(PathBuf::as_path).collect();
        let sources: Vec<_> =
            distinct(sources).into_iter().filter(|it| path::is_source(&it.to_string_lossy())).collect();
        let entry = |(site, text): (Site<'a>, String)| {
            let stem = path::stem(&text);
            let same = sources.iter().filter(|source| path::stem(&source.to_string_lossy()) == stem);
            let source =
                same.max_by_key(|source| source.parent().is_some_and(|folder| folder.ends_with(path::parent(&text))));
            let guess = || crate::tree::resolve(recipe.unit.folder(), &text);
            site.text().contains(stem).then(|| Entry { site, source: source.map_or_else(guess, |it| it.to_path_buf()) })
        };
        self.inputs(recipe).into_iter().filter_map(entry).collect()
    }

    /// The recipes of the output, and of the project's libraries that it links.
    fn recipes_behind(&self, output: &Path) -> Vec<Recipe<'a>> {
        let inputs = self.tree.job_making(output).into_iter().flat_map(|job| &job.inputs);
        let libraries = inputs.filter(|input| path::is_library(&input.to_string_lossy())).map(PathBuf::as_path);
        let recipes = [output].into_iter().chain(libraries).filter_map(|file| self.recipe(file));
        let mut recipes: Vec<Recipe> = recipes.filter(Recipe::is_known).collect();
        // The log may not show how a library was made, and its rule may be a chain of symbolic links.
        let (mut seen, mut next) = (rustc_hash::FxHashSet::default(), 0);
        while let Some(recipe) = recipes.get(next).filter(|_| next < MOST_RECIPES) {
            let needs = recipe.unit.expand(recipe.prerequisites.iter().copied(), &[]).into_iter();
            let libraries = needs.filter(|need| path::is_library(&need.text) && seen.insert(need.text.clone()));
            let more: Vec<_> = libraries.map(|need| Recipe::new(recipe.unit, Path::new(&need.text))).collect();
            recipes.extend(more.into_iter().filter(Recipe::is_known));
            next += 1;
        }
        recipes
    }

    pub(super) fn add_source(&self, output: &Path, user: &Path, source: &Path) -> Vec<Edit<'a>> {
        let library = self.recipe(user).filter(|_| path::is_library(&user.to_string_lossy()));
        let mut edits = Vec::new();
        let homes = self.recipes_behind(output).into_iter().take(if user == output { 1 } else { usize::MAX });
        for recipe in library.into_iter().chain(homes) {
            let mut entries = self.entries(&recipe);
            let is_named = entries.iter().any(|entry| entry.source == source);
            let has_neighbours = entries.iter().any(|entry| entry.source.parent() == source.parent());
            entries.retain(|entry| !has_neighbours || entry.source.parent() == source.parent());
            let lists = entries.chunk_by(|a, b| a.site.is_beside(b.site));
            // The longest list is the least likely to belong to one platform or feature.
            let mut lists: Vec<_> = lists.collect();
            lists.sort_by_key(|list| std::cmp::Reverse(list.len()));
            let mut additions = lists.iter().filter_map(|list| listed_in(list, source));
            let Some(mut edit) = additions.next() else { continue };
            // A recipe that spells its objects out needs the new one as a prerequisite too.
            if recipe.line.first().is_some_and(|word| lists.iter().any(|list| list[0].site.is_beside(*word))) {
                edit.splices = additions.fold(edit.splices, |all, it| all.and(it.splices));
            }
            // Of targets that share a folder, the largest is the likeliest home.
            let size = distinct(entries.iter().map(|entry| &entry.source)).len();
            edits.push(((!is_named, !has_neighbours, std::cmp::Reverse(size)), edit));
        }
        edits.sort_by_key(|(rank, _)| *rank);
        edits.into_iter().map(|(_, edit)| edit).collect()
    }

    pub(super) fn drop_source(&self, output: &Path, sources: &[PathBuf]) -> Vec<Edit<'a>> {
        let recipes = self.recipes_behind(output);
        let mut edits = Vec::new();
        for (source, recipe) in sources.iter().flat_map(|source| recipes.iter().map(move |recipe| (source, recipe))) {
            let what = format!("Stop linking {}", self.tree.shown(source));
            let entries = self.entries(recipe).into_iter().filter(|entry| entry.source == *source);
            edits.extend(entries.map(|entry| Edit::at(entry.site, write::remove(entry.site), what.clone())));
            let way = relative(source, recipe.unit.folder()).to_string_lossy().into_owned();
            let pattern = format!("{}*", way.strip_suffix(file_name(&way)).unwrap_or_default());
            for (site, _) in self.inputs(recipe).into_iter().filter(|(site, _)| site.text().starts_with("$(wildcard")) {
                let globs = buildwhy_formats::make::words(site.text(), "$(wildcard".len()..site.text().len() - 1);
                let has_variable = site.text().matches('$').count() > 1;
                if has_variable || globs.into_iter().any(|glob| site.text()[glob].starts_with(&pattern)) {
                    let text = format!("$(filter-out {way},{})", site.text());
                    edits.push(Edit::at(site, write::replace(site, &text), what.clone()));
                }
            }
        }
        edits
    }
}

/// Adds the source in alphabetical place, spelled as its neighbour is: as an object, with or without a folder.
fn listed_in<'a>(list: &[Entry<'a>], source: &Path) -> Option<Edit<'a>> {
    if list.iter().any(|entry| entry.source == source) {
        return None;
    }
    let previous = list.iter().filter(|entry| entry.source.as_path() < source).max_by_key(|entry| &entry.source);
    let Entry { site, source: model } = previous.or(list.first())?;
    let (text, stem) = (site.text(), source.file_stem()?.to_str()?);
    let (prefix, suffix) =
        text.rsplit_once(model.file_stem()?.to_str()?).filter(|(prefix, _)| !prefix.contains("$(patsubst"))?;
    let suffix = if path::is_source(text) { format!(".{}", source.extension()?.to_str()?) } else { suffix.to_owned() };
    let mut folder = PathBuf::from(prefix);
    for step in relative(source.parent()?, model.parent()?).iter() {
        let is_up = step == "..";
        if !(is_up && folder.file_name().is_some_and(|name| !name.to_string_lossy().contains('$')) && folder.pop()) {
            folder.push(step);
        }
    }
    let prefix = if source.parent() == model.parent() {
        prefix.to_owned()
    } else {
        folder.join("").to_string_lossy().into_owned()
    };
    let word = format!("{prefix}{stem}{suffix}");
    let place = if previous.is_some() { write::after } else { write::before };
    super::is_plain(&format!("{stem}{}", source.parent()?.file_name()?.to_str()?))
        .then(|| Edit::at(*site, place(*site, &word), format!("Add {word}")))
}
