//! Asks which drivers the failed program's loader tried.

use buildwhy_project::world::{Question, Scene, recorded_as};
use serde::{Deserialize, Serialize};

use super::{Driver, Registry};
use crate::load::{FailedRun, Invocation, Places, Setting, Source};

const MOST_NEARBY_FILES: usize = 16;

#[derive(Serialize)]
pub struct OpenClDrivers {
    pub run: FailedRun,
}

#[derive(Serialize, Deserialize)]
pub enum Tried {
    /// None of these drivers loads. It is `certain` when the program is known to have read them.
    Registry { registry: Box<Registry>, certain: bool },
    /// The registered drivers load, and this file near the project does not.
    Nearby(Box<Driver>),
}

impl Question for OpenClDrivers {
    recorded_as!("opencl-drivers");
    type Reply = Tried;

    fn answer(&self, scene: &Scene) -> Option<Tried> {
        FailedRun::is_from(scene).then_some(())?;
        let (machine, mut places) = (scene.machine, Places::new(scene));
        let invocation = Invocation::read(machine);
        let latest = |name: &str| invocation.values(machine, &self.run.traced, name).into_iter().next();
        places.loader.library_path = latest("LD_LIBRARY_PATH").map(|setting| setting.value).unwrap_or_default();
        let registry = Registry::read(&places, latest);
        if !registry.has_working_driver() {
            let certain = match registry.setting.as_ref().map(|setting| &setting.source) {
                Some(Source::Trace) => true,
                // Had the script's line not run, the program would have found the usual drivers.
                Some(Source::Script(_)) => {
                    Registry::read(&places, |name| Setting::inherited(machine, name)).has_working_driver()
                }
                _ => machine.saw_it_run(),
            };
            return Some(Tried::Registry { registry: Box::new(registry), certain });
        }
        let mut nearby =
            places.nearby().icd_files.iter().take(MOST_NEARBY_FILES).map(|file| Driver::of_file(&places, file));
        nearby.find(|driver| !driver.loads()).map(|driver| Tried::Nearby(Box::new(driver)))
    }
}
