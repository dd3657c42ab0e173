//! A command with its facts, which a test adjusts and then has planned.

use kernelbind_runtime::plan::{self, Avoid, Facts, Home, KernelFacts, Plan, Run, Stages, Step};
use kernelbind_runtime::settings::{HeapConfig, Pins};
use kernelbind_runtime::{
    Access, Action, Argument, Claimant, Command, DeviceKind, Element, Error, KernelInfo, Launch,
    Memory, Mode, Operand, Options, Place, Properties, Quirk, Range, Result, Share, Split,
};

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;
pub const GIB: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Machine {
    Cpu,
    Integrated,
    /// A GPU on a bus, whose driver can map and page-lock host memory.
    Discrete,
}

pub const MACHINES: [Machine; 3] = [Machine::Cpu, Machine::Integrated, Machine::Discrete];

pub struct Case {
    pub command: Command,
    pub homes: Vec<Home>,
    pub machine: Machine,
    pub device: Properties,
    pub kernel: KernelInfo,
    pub heap: HeapConfig,
    pub room: (usize, usize),
    pub avoid: Avoid,
    pub may_block: bool,
    pub is_pure: bool,
    pub latest_nanos: u64,
    pub pinned_pace: u64,
    pub may_use_groups: bool,
    pub alignment: usize,
}

impl Case {
    /// A direct launch with no operands yet.
    pub fn on(machine: Machine, range: Range) -> Self {
        let launch =
            Launch { binding: 1, kernel: 0, range, arguments: vec![], epilogue: None, split: None };
        let command = Command {
            mode: Mode::Direct,
            options: Options::default(),
            claimant: Claimant { budget: 16 * GIB, ..Claimant::default() },
            number: 0,
            after: vec![],
            operands: vec![],
            action: Action::Run { launch },
        };
        let kernel = KernelInfo {
            name: "work".into(),
            arguments: vec![],
            max_work_group_size: 256,
            local_memory: 0,
            private_memory: 0,
            preferred_multiple: 1,
            required_local: [0; 3],
            has_globals: false,
        };
        Self {
            command,
            homes: vec![],
            machine,
            device: properties(machine),
            kernel,
            heap: HeapConfig { pins: Pins::Free, pins_copy: false, registrable: false },
            room: (16 * GIB, 0),
            avoid: Avoid::default(),
            may_block: true,
            is_pure: true,
            latest_nanos: 0,
            pinned_pace: 0,
            may_use_groups: false,
            alignment: 4,
        }
    }

    pub fn with(mut self, home: Home, access: Access, bytes: usize) -> Self {
        let index = self.homes.len();
        let (element, identity) = (Element::Float, index as u64 + 1);
        let place =
            Place::Managed { index, element, offset: 0, whole: true, identity, indirect: false };
        let memory = match home {
            Home::Caller | Home::Held(_) | Home::Nowhere => Memory::Caller { slot: index, place },
            Home::Scratch => Memory::Scratch {},
            _ => Memory::Allocation { key: identity, offset: 0 },
        };
        let operand = Operand {
            memory,
            bytes,
            access,
            argument: index,
            stride: 4,
            constant: false,
            share: None,
            written: None,
        };
        self.command.operands.push(operand);
        self.homes.push(home);
        self.launch().arguments.push(Argument::Memory { operand: index });
        self
    }

    /// Adds an operand of which each step has so many bytes, and marks the launch.
    pub fn with_split(mut self, home: Home, access: Access, bytes: usize, halo: u64) -> Self {
        let launch = self.launch();
        let steps = match launch
            .split
            .get_or_insert(Split {
                tiles: 0,
                is_safe: false,
                is_marked: true,
                step_cost: 0,
                peers: vec![],
            })
            .tiles
        {
            0 => launch.range.global[launch.range.dimensions - 1],
            tiles => tiles,
        };
        self = self.with(home, access, steps as usize * bytes);
        self.command.operands.last_mut().unwrap().share =
            Some(Share { bytes, halo, margin: 0, tail: -1 });
        self
    }

    /// Makes the launch that of a generated kernel.
    pub fn in_tiles(mut self, tiles: u64) -> Self {
        self.launch().split = Some(Split {
            tiles,
            is_safe: false,
            is_marked: tiles == 0,
            step_cost: 0,
            peers: vec![],
        });
        self
    }

    pub fn within(mut self, budget: usize) -> Self {
        (self.command.claimant.budget, self.room) = (budget, (budget, 0));
        self
    }

    pub fn but(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn launch(&mut self) -> &mut Launch {
        let Action::Run { launch } = &mut self.command.action else { panic!("it is no launch") };
        launch
    }

    fn facts(&self) -> Facts<'_> {
        let kernel = KernelFacts {
            info: &self.kernel,
            epilogue_group: 0,
            alignment: self.alignment,
            is_pure: self.is_pure,
            may_use_groups: self.may_use_groups,
            may_ask_size: true,
            latest_nanos: self.latest_nanos,
            pinned_pace: self.pinned_pace,
            suits_mapped_memory: true,
            suits_combining: true,
            largest_group: 0,
        };
        Facts {
            device: &self.device,
            coherent: self.machine == Machine::Cpu,
            maps: self.machine != Machine::Integrated,
            heap: self.heap,
            may_block: self.may_block,
            room: self.room,
            homes: &self.homes,
            kernel: self.command.launch().map(|_| kernel),
            devices: 1,
            helps_with: None,
            avoid: self.avoid.clone(),
        }
    }

    pub fn try_plan(&self) -> Result<Plan> {
        plan::plan(&self.command, &self.facts())
    }

    pub fn plan(&self) -> Plan {
        self.try_plan().unwrap()
    }

    /// All that would be done if nothing failed, with the pieces and what is done under pins.
    pub fn steps(&self) -> Vec<Step> {
        let (Plan { mut steps, pieces, .. }, facts) = (self.plan(), self.facts());
        if let Some(pieces) = pieces {
            let (mut stages, mut numbers) = (Stages::new(&self.command, &facts, &pieces), 0..);
            if pieces.in_a_burst {
                steps.extend(stages.burst().unwrap());
            } else {
                while let Some(round) = stages.next(|| numbers.next().unwrap()).unwrap() {
                    steps.extend(round);
                }
            }
            steps.extend(pieces.ending.clone());
        }
        let opened = |step| if let Step::Pinned { steps, .. } = step { steps } else { vec![step] };
        steps.into_iter().flat_map(opened).collect()
    }

    pub fn runs(&self) -> Vec<Run> {
        let run = |step| if let Step::Launch(run) = step { Some(run) } else { None };
        self.steps().into_iter().filter_map(run).collect()
    }

    #[track_caller]
    pub fn is_refused(&self, words: &str) {
        match self.try_plan() {
            Err(Error::Invalid(message)) => assert!(message.contains(words), "{message}"),
            other => panic!("{:?} in place of \"{words}\"", other.map(|plan| plan.steps)),
        }
    }
}

pub fn range(sizes: &[u64]) -> Range {
    let global = std::array::from_fn(|d| sizes.get(d).copied().unwrap_or(1));
    Range { dimensions: sizes.len(), global, ..Range::of(0) }
}

/// The bytes that go up, and those that come down.
pub fn traffic(steps: &[Step]) -> (usize, usize) {
    steps.iter().fold((0, 0), |(up, down), step| match step {
        Step::Upload(it) => (up + it.bytes, down),
        Step::Fetch(it) => (up, down + it.bytes),
        _ => (up, down),
    })
}

fn properties(machine: Machine) -> Properties {
    Properties {
        name: format!("the {machine:?}"),
        vendor: String::new(),
        version: String::new(),
        driver_version: String::new(),
        platform: String::new(),
        platform_vendor: String::new(),
        platform_version: String::new(),
        extensions: String::new(),
        kind: if machine == Machine::Cpu { DeviceKind::Cpu } else { DeviceKind::Gpu },
        compute_units: 8,
        max_work_group_size: 1024,
        max_work_item_sizes: [1024, 1024, 64],
        global_memory: 16 << 30,
        local_memory: 48 << 10,
        constant_memory: 64 << 10,
        max_allocation: 4 << 30,
        alignment: 128,
        images: true,
        unified_memory: machine != Machine::Discrete,
        subnormals: true,
        exact_division: true,
        pci_address: u64::MAX,
        quirks: match machine {
            Machine::Cpu => vec![Quirk::NarrowGroupIds, Quirk::CompilesEachLocalSize],
            Machine::Integrated => vec![Quirk::NarrowRanges],
            Machine::Discrete => vec![Quirk::NarrowRanges, Quirk::LocksHostMemory],
        },
    }
}
