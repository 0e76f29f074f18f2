use crate::causes::Cause;

pub const CAUSE: Cause = Cause {
    explanation: "The program was built or installed without a part that is now needed: a native extension, a backend \
        or an optional feature. Builds often leave one out in silence when its compiler or library is absent. Build \
        it again with that part turned on, or install a build that has it.",
    // Each is one project's own message, and so a rule or a demand.
    diagnose: |_| Vec::new(),
};
