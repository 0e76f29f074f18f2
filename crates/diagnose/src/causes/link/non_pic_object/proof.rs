//! The offenders that the link's own files show.

use buildwhy_evidence::link::pic::{DeclaredAt, Offender, WhoIsNotPic};
use buildwhy_evidence::link::site::Part;
use buildwhy_model::{BuildSystem, Event, Finding, ObjectRef, Order, PicOutput, path};

use super::{Basis, Facts};
use crate::Case;
use crate::causes::link::shared::{by_step, system};

pub fn prove(case: &Case) -> Vec<Finding> {
    at_link(case).into_iter().chain(refused_by_meson(case)).collect()
}

fn at_link<'a>(case: &Case<'a>) -> Vec<Finding> {
    let object = |event: &'a Event| match event {
        Event::NotPositionIndependent { object, .. } => Some(object.as_ref()),
        _ => None,
    };
    let prove_step = |(step, clues, objects): (_, Vec<_>, Vec<Option<&ObjectRef>>)| {
        let mut facts = case.world.ask(&WhoIsNotPic { step })?;
        let named: Vec<_> = objects.into_iter().flatten().map(ObjectRef::file_name).collect();
        let is_named = |offender: &Offender| {
            named.contains(&offender.file.name())
                || offender.file.member.as_deref().is_some_and(|member| named.contains(&path::file_name(member)))
        };
        facts.offenders.order_by(|offender| !is_named(offender));
        facts.offenders.first().filter(|first| named.is_empty() || is_named(first))?;
        let kind = Some(if facts.is_shared { PicOutput::SharedLibrary } else { PicOutput::Pie });
        let (environment, output) = (case.environment(), Some(facts.output.path));
        let (basis, system) = (Basis::Files, system(environment));
        Some(Facts { basis, offenders: facts.offenders, output, kind, system, environment }.finding().explaining(clues))
    };
    by_step(case, object).into_iter().filter_map(prove_step).collect()
}

/// Meson refuses such an archive while it configures, so no linker ever sees it.
fn refused_by_meson(case: &Case) -> Option<Finding> {
    let (clue, library) = case.clues().find_map(|clue| match clue.event {
        Event::NotPositionIndependent { object: Some(archive), relocation: None, .. } => {
            Some((clue, path::link_name(&archive.file)))
        }
        _ => None,
    })?;
    let (shown, target) = (format!("lib{library}.a"), Some(library.to_owned()));
    let file = Part { path: shown.clone().into(), shown, member: None, target, is_built_here: true, source: None };
    let facts = Facts {
        basis: Basis::Files,
        offenders: vec![Offender { place: Some(case.world.ask(&DeclaredAt(library))?), ..Offender::new(file) }],
        output: None,
        kind: Some(PicOutput::SharedLibrary),
        system: Some(BuildSystem::Meson),
        environment: case.environment(),
    };
    Some(facts.finding().explaining([clue]))
}
