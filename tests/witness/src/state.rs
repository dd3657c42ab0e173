//! All that the witness knows, behind one lock that is never held across a call to the driver.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crate::cl::{self, Handle, Status};
use crate::disguise::Disguise;
use crate::faults::{self, Faults, Refusal};
use crate::ledger::{Ledger, Use};

#[derive(Default)]
pub struct Traffic {
    pub up: u64,
    pub down: u64,
    pub copied: u64,
    pub mapped: u64,
}

#[derive(Default)]
pub struct State {
    pub ledger: Ledger,
    pub faults: Faults,
    pub disguise: Disguise,
    pub calls: BTreeMap<&'static str, u64>,
    pub commands: u64,
    pub traffic: Traffic,
    /// These two are never reset.
    pub calls_ever: u64,
    pub faults_ever: u64,
    /// The first function to be failed since the faults were cleared.
    pub failed: Option<&'static str>,
}

pub fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(|| {
        let mut state = State::default();
        if let Err(problem) = state.configure(&std::env::var("WITNESS").unwrap_or_default()) {
            eprintln!("The variable WITNESS is wrong: {problem}");
            std::process::abort();
        }
        Mutex::new(state)
    });
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl State {
    /// Counts a call and decides whether it reaches the driver.
    pub fn admit(&mut self, function: &'static str, uses: &[Use]) -> Result<(), Refusal> {
        self.inspect(function, uses)?.map_or(Ok(()), Err)
    }

    /// Counts a call. It is an error if it names a dead object, and otherwise may meet a fault.
    pub fn inspect(
        &mut self,
        function: &'static str,
        uses: &[Use],
    ) -> Result<Option<Refusal>, Status> {
        *self.calls.entry(function).or_default() += 1;
        self.calls_ever += 1;
        if self.faults.hangs == Some(function) {
            std::thread::sleep(std::time::Duration::MAX);
        }
        if let Some(loss) = faults::pull(&mut self.faults.losses, function) {
            self.lose_device(loss.status);
            self.note_fault(function);
        }
        let mut lost = None;
        for &used in uses {
            lost = lost.or(self.ledger.find(function, used)?.lost);
        }
        let planned = faults::pull(&mut self.faults.calls, function);
        let release = self.faults.releases.filter(|_| function.starts_with("clRelease"));
        let refusal = lost
            .map(|status| Refusal { status, lasting: true })
            .or(planned)
            .or(release.map(Refusal::from));
        if refusal.is_some() {
            self.note_fault(function);
        }
        Ok(refusal)
    }

    /// Counts a command, and gives the error that it is to end with.
    pub fn doom(&mut self, function: &'static str, waits_for: &[Handle]) -> Option<Status> {
        self.commands += 1;
        if let Some(refusal) = faults::pull(&mut self.faults.commands, function) {
            self.note_fault(function);
            return Some(refusal.status);
        }
        self.any_failed(waits_for).then_some(cl::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    }

    pub fn any_failed(&self, events: &[Handle]) -> bool {
        events.iter().any(|&event| self.error_of(event).is_some())
    }

    pub fn error_of(&self, event: Handle) -> Option<Status> {
        self.ledger.objects.get(&event)?.error
    }

    /// Charges an object to the device's memory, unless that has been done.
    pub fn touch(&mut self, function: &'static str, memory: Handle) -> Result<(), Status> {
        self.ledger
            .make_resident(memory, self.faults.capacity)
            .inspect_err(|_| self.note_fault(function))
    }

    pub fn lose_device(&mut self, status: Status) {
        self.faults_ever += 1;
        for object in self.ledger.objects.values_mut() {
            object.lost.get_or_insert(status);
        }
    }

    fn note_fault(&mut self, function: &'static str) {
        self.faults_ever += 1;
        self.failed.get_or_insert(function);
    }
}
