//! Plans a command as steps. Every decision about a call is taken here, by pure functions of the
//! command and of [`Facts`], with no driver in reach.

mod arrays;
mod facts;
mod guards;
mod launch;
mod moves;
mod pieces;
mod range;
mod rounds;
mod step;
mod trial;

pub use facts::{Avoid, Doubt, Facts, Home, KernelFacts};
pub use guards::{Filling, GUARD, Guards};
pub(crate) use launch::SMALL;
pub(crate) use moves::can_be_pinned;
pub use moves::{Delivery, deliver};
pub use pieces::Pieces;
pub use rounds::{CARRIED, Stages, Variant};
pub use step::*;

use crate::error::Result;
use crate::protocol::{Action, Command, Way};

#[derive(Default)]
pub struct Plan {
    /// They begin with every [`Step::Reserve`].
    pub steps: Vec<Step>,
    /// What follows the steps, if the command runs in pieces.
    pub pieces: Option<Box<Pieces>>,
    /// What follows the steps if they fail.
    pub undo: Vec<Step>,
    /// For each operand in the caller's memory, how it moves.
    pub ways: Vec<Option<Way>>,
    /// The wrapper through which the kernel runs, if any.
    pub wrapper: Option<Variant>,
    /// Whether it is a call on a little of the caller's memory, of which many make a crowd.
    pub is_small: bool,
    /// Whether it may share a wait with other threads' calls, at the risk of being run twice.
    pub may_combine: bool,
    /// Whether it relies on a user's marks, and so must not be followed while they are in doubt.
    pub needs_trust: bool,
    /// Whether it only tries those marks, after which the command is planned again.
    pub is_trial: bool,
    /// Why it does not run in pieces, although it is marked.
    pub obstacle: Option<&'static str>,
}

impl Plan {
    /// The memory that it reserves.
    pub fn bytes(&self) -> usize {
        let reserved =
            |step: &Step| if let Step::Reserve { bytes, .. } = step { Some(*bytes) } else { None };
        self.steps.iter().map_while(reserved).fold(0, usize::saturating_add)
    }
}

pub fn plan(command: &Command, facts: &Facts) -> Result<Plan> {
    let mut planner = Planner {
        command,
        facts,
        plan: Plan::default(),
        reserves: 0,
        sites: command.operands.len(),
    };
    match &command.action {
        Action::Run { launch } => planner.launch(launch)?,
        Action::Copy { rect } => planner.copy(rect.as_ref())?,
        Action::Fill { pattern } => planner.fill(pattern)?,
        Action::Lend {} => planner.lend()?,
    }
    Ok(planner.plan)
}

struct Planner<'a> {
    command: &'a Command,
    facts: &'a Facts<'a>,
    plan: Plan,
    reserves: usize,
    sites: usize,
}

impl Planner<'_> {
    /// Gives an operand's own site a buffer.
    fn reserve(&mut self, site: usize, location: Location, bytes: usize) -> At {
        self.plan.steps.insert(self.reserves, Step::Reserve { site, location, bytes });
        self.reserves += 1;
        At::start_of(site)
    }

    /// A further site, with a buffer whose contents are undefined.
    fn scratch(&mut self, location: Location, bytes: usize) -> At {
        self.sites += 1;
        self.reserve(self.sites - 1, location, bytes)
    }
}
