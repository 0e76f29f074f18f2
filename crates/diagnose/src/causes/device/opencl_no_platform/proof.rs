//! Proves the fault from the drivers that the failed program's loader tried.

use buildwhy_evidence::gpu::opencl::{OpenClDrivers, Tried};
use buildwhy_model::{Confidence, Event, Finding};

use super::{of_driver, of_registry};
use crate::Case;
use crate::causes::load::{failed_run, quoting};

pub fn prove(case: &Case) -> Option<Finding> {
    let clues = || case.clues().filter(|clue| *clue.event == Event::NoOpenClPlatform);
    let finding = match case.world.ask(&OpenClDrivers { run: failed_run(case, clues().next()?, None, None) })? {
        Tried::Registry { registry, certain: true } => of_registry(&registry),
        Tried::Registry { registry, certain: false } => {
            Finding { confidence: Confidence::Likely, ..of_registry(&registry) }
        }
        Tried::Nearby(driver) => of_driver(&driver)?.doubted(
            "Nothing shows that the program read this file. Run it with OCL_ICD_DEBUG=7 and OCL_ICD_ENABLE_TRACE=1.",
        ),
    };
    Some(quoting(finding, clues()))
}
