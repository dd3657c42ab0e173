//! The account of driver objects. An object is alive while the application holds a reference to
//! it; references that the driver holds for itself are not counted.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::cl::{self, Handle, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Context,
    Queue,
    Program,
    Kernel,
    Buffer,
    SubBuffer,
    Image,
    Sampler,
    Event,
    /// A mapped region. It is counted on its buffer or image.
    Map,
}

impl Kind {
    const NAMES: [(Kind, &str); 10] = [
        (Kind::Context, "context"),
        (Kind::Queue, "queue"),
        (Kind::Program, "program"),
        (Kind::Kernel, "kernel"),
        (Kind::Buffer, "buffer"),
        (Kind::SubBuffer, "sub_buffer"),
        (Kind::Image, "image"),
        (Kind::Sampler, "sampler"),
        (Kind::Event, "event"),
        (Kind::Map, "map"),
    ];

    pub fn named(name: &str) -> Option<Kind> {
        Self::NAMES.iter().find(|it| it.1 == name).map(|it| it.0)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// The status for a bad handle. Kinds that share one share a C type, as `cl_mem`s do.
    pub fn invalid(self) -> Status {
        match self {
            Kind::Context => cl::INVALID_CONTEXT,
            Kind::Queue => cl::INVALID_COMMAND_QUEUE,
            Kind::Program => cl::INVALID_PROGRAM,
            Kind::Kernel => cl::INVALID_KERNEL,
            Kind::Buffer | Kind::SubBuffer | Kind::Image | Kind::Map => cl::INVALID_MEM_OBJECT,
            Kind::Sampler => cl::INVALID_SAMPLER,
            Kind::Event => cl::INVALID_EVENT,
        }
    }

    fn is_argument(self) -> bool {
        matches!(self, Kind::Buffer | Kind::SubBuffer | Kind::Image | Kind::Sampler)
    }
}

/// An object that a call names, and what the call takes it for.
pub type Use = (Kind, Handle);

pub struct Object {
    pub kind: Kind,
    pub maker: &'static str,
    /// Tells it from earlier objects at the same address.
    pub serial: u64,
    pub references: u32,
    /// What it was made from: a context, a program, a queue or a parent buffer.
    pub parent: Handle,
    /// What every call on it fails with, once its device is lost.
    pub lost: Option<Status>,
    /// The error that an event's command ends with.
    pub error: Option<Status>,
    pub bytes: u64,
    /// Whether the bytes count against the device's memory yet.
    pub resident: bool,
    pub maps: Vec<usize>,
    /// A kernel's memory and sampler arguments by index, each with its serial.
    pub arguments: BTreeMap<u32, (Handle, u64)>,
    /// How many faults there had been when it was last mapped.
    pub faults_at_map: u64,
    /// Reported as a leak already.
    pub forgiven: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub created: u64,
    pub retained: u64,
    pub released: u64,
}

/// How many dead memory objects and samplers are remembered.
const GRAVES: usize = 256;
/// How many misuses are kept as text.
const EXAMPLES: usize = 20;

#[derive(Default)]
pub struct Ledger {
    pub objects: HashMap<Handle, Object>,
    pub tallies: [Tally; Kind::NAMES.len()],
    pub misuses: u64,
    pub examples: Vec<String>,
    /// The bytes of all resident objects.
    pub memory: u64,
    pub peak_memory: u64,
    /// A kernel argument is untyped, so only these tell a dead object from a number.
    graves: VecDeque<Handle>,
    serials: u64,
}

impl Ledger {
    pub fn add(
        &mut self,
        maker: &'static str,
        kind: Kind,
        handle: Handle,
        parent: Handle,
    ) -> &mut Object {
        self.tallies[kind as usize].created += 1;
        self.serials += 1;
        if kind.is_argument() {
            self.graves.retain(|&grave| grave != handle);
        }
        let object = Object {
            kind,
            maker,
            serial: self.serials,
            references: 0,
            parent,
            lost: self.objects.get(&parent).and_then(|parent| parent.lost),
            error: None,
            bytes: 0,
            resident: false,
            maps: Vec::new(),
            arguments: BTreeMap::new(),
            faults_at_map: 0,
            forgiven: false,
        };
        // A driver may hand out one object twice.
        let object = self.objects.entry(handle).or_insert(object);
        object.references += 1;
        object
    }

    /// Finds a live object, or notes the misuse.
    pub fn find(&mut self, function: &str, (kind, handle): Use) -> Result<&mut Object, Status> {
        let found = self.objects.get(&handle);
        if found.is_none_or(|it| it.kind.invalid() != kind.invalid()) {
            self.misuse(format!(
                "{function} was given {handle:#x}, which is no live {}",
                kind.name()
            ));
            return Err(kind.invalid());
        }
        self.objects.get_mut(&handle).ok_or(kind.invalid())
    }

    pub fn retain(&mut self, handle: Handle) {
        if let Some(object) = self.objects.get_mut(&handle) {
            object.references += 1;
            self.tallies[object.kind as usize].retained += 1;
        }
    }

    /// Gives up one reference. A fault since the last map excuses releasing what is still mapped.
    pub fn release(&mut self, handle: Handle, faults: u64) {
        let Some(object) = self.objects.get_mut(&handle) else {
            return;
        };
        self.tallies[object.kind as usize].released += 1;
        object.references -= 1;
        if object.references > 0 {
            return;
        }
        let Some(object) = self.objects.remove(&handle) else {
            return;
        };
        if object.resident {
            self.memory -= object.bytes;
        }
        if object.kind.is_argument() {
            self.graves.truncate(GRAVES - 1);
            self.graves.push_front(handle);
        }
        if !object.maps.is_empty() && object.faults_at_map == faults {
            self.misuse(format!(
                "the {} {handle:#x} was released while mapped",
                object.kind.name()
            ));
        }
    }

    /// Charges an object, or a sub-buffer's parent, to the device's memory.
    pub fn make_resident(&mut self, handle: Handle, capacity: Option<u64>) -> Result<(), Status> {
        let owner = self
            .objects
            .get(&handle)
            .filter(|it| it.kind == Kind::SubBuffer)
            .map_or(handle, |it| it.parent);
        if let Some(object) = self.objects.get_mut(&owner).filter(|it| !it.resident && it.bytes > 0)
        {
            if capacity.is_some_and(|capacity| self.memory + object.bytes > capacity) {
                return Err(cl::MEM_OBJECT_ALLOCATION_FAILURE);
            }
            object.resident = true;
            self.memory += object.bytes;
            self.peak_memory = self.peak_memory.max(self.memory);
        }
        Ok(())
    }

    /// Notes the value of a kernel's argument, if it is as wide as a handle.
    pub fn set_argument(
        &mut self,
        kernel: Handle,
        index: u32,
        value: Option<Handle>,
    ) -> Result<(), Status> {
        let live = value.and_then(|handle| {
            let object = self.objects.get(&handle).filter(|it| it.kind.is_argument())?;
            Some((handle, object.serial))
        });
        if let Some(dead) = value.filter(|it| live.is_none() && self.graves.contains(it)) {
            self.misuse(format!(
                "clSetKernelArg was given the released object {dead:#x} as argument {index}"
            ));
            return Err(cl::INVALID_MEM_OBJECT);
        }
        if let Some(kernel) = self.objects.get_mut(&kernel) {
            match live {
                Some(argument) => kernel.arguments.insert(index, argument),
                None => kernel.arguments.remove(&index),
            };
        }
        Ok(())
    }

    /// The objects that launching `kernel` would use. A kernel does not keep them alive.
    pub fn arguments(&mut self, kernel: Handle) -> Result<Vec<Handle>, Status> {
        let Some(arguments) = self.objects.get(&kernel).map(|it| &it.arguments) else {
            return Ok(Vec::new());
        };
        let is_dead = |(handle, serial): &(Handle, u64)| {
            self.objects.get(handle).is_none_or(|it| it.serial != *serial)
        };
        if let Some((index, _)) = arguments.iter().find(|it| is_dead(it.1)) {
            self.misuse(format!(
                "a kernel was launched after its argument {index} had been released"
            ));
            return Err(cl::INVALID_MEM_OBJECT);
        }
        Ok(arguments.values().map(|it| it.0).collect())
    }

    pub fn map(&mut self, memory: Handle, pointer: usize, faults: u64) {
        if let Some(object) = self.objects.get_mut(&memory) {
            object.maps.push(pointer);
            object.faults_at_map = faults;
            self.tallies[Kind::Map as usize].created += 1;
        }
    }

    pub fn unmap(&mut self, memory: Handle, pointer: usize) {
        if let Some(object) = self.objects.get_mut(&memory)
            && let Some(at) = object.maps.iter().position(|&it| it == pointer)
        {
            object.maps.swap_remove(at);
            self.tallies[Kind::Map as usize].released += 1;
        }
    }

    pub fn misuse(&mut self, what: String) {
        self.misuses += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.push(what);
        }
    }

    /// How many objects are alive, by kind and by the function that made them.
    pub fn held(&self) -> BTreeMap<(Kind, &'static str), u64> {
        let mut held = BTreeMap::new();
        for object in self.objects.values().filter(|it| !it.forgiven) {
            *held.entry((object.kind, object.maker)).or_default() += 1;
            if !object.maps.is_empty() {
                *held.entry((Kind::Map, object.maker)).or_default() += object.maps.len() as u64;
            }
        }
        held
    }
}
