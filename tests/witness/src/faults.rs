//! Which calls and commands are to fail.

use crate::cl::Status;

/// A call that does not succeed.
#[derive(Clone, Copy)]
pub struct Refusal {
    pub status: Status,
    /// The device is as good as dead, so nothing runs on it once a wait has returned.
    pub lasting: bool,
}

impl From<Status> for Refusal {
    fn from(status: Status) -> Refusal {
        Refusal { status, lasting: false }
    }
}

/// Fails the Nth call from now, and perhaps all after it.
pub struct Trigger {
    /// How many more calls pass. `None` once a passing fault has fired.
    pub passes: Option<u64>,
    pub refusal: Refusal,
    /// Calls to other functions neither count nor fail.
    pub function: Option<&'static str>,
}

impl Trigger {
    fn pull(&mut self, function: &str) -> Option<Refusal> {
        if self.function.is_some_and(|only| only != function) {
            return None;
        }
        let passes = self.passes?;
        self.passes = passes.checked_sub(1).or(self.refusal.lasting.then_some(0));
        (passes == 0).then_some(self.refusal)
    }
}

#[derive(Default)]
pub struct Faults {
    /// Calls that return an error.
    pub calls: Vec<Trigger>,
    /// Commands that are accepted, and whose event then ends with an error.
    pub commands: Vec<Trigger>,
    /// Calls at which the device is lost.
    pub losses: Vec<Trigger>,
    /// The function that never returns.
    pub hangs: Option<&'static str>,
    /// What every release reports.
    pub releases: Option<Status>,
    /// The device's memory.
    pub capacity: Option<u64>,
    /// Whether memory is charged at first use, and not at creation.
    pub lazy: bool,
}

/// Counts a call against every trigger, and gives the first that fires.
pub fn pull(triggers: &mut [Trigger], function: &str) -> Option<Refusal> {
    let mut first = None;
    for trigger in triggers {
        first = first.or(trigger.pull(function));
    }
    first
}
