//! Reads a command from the words that Java's `Command` wrote.
//!
//! Every number here has its twin in that class. Words that are out of step cause a panic.

use crate::tables::{self, ALLOCATIONS};
use kernelbind_runtime::{
    Access, Argument, Command, Element, Launch, Memory, Operand, Options, Place, Range, Region,
    Result, SamplerMode, Slice, Way,
};

const WAYS: [Way; 6] =
    [Way::InPlace, Way::Shared, Way::Mapped, Way::Staged, Way::Chunked, Way::Registered];
const ACCESSES: [Access; 3] = [Access::In, Access::Out, Access::InOut];
const ELEMENTS: [Element; 8] = [
    Element::Boolean,
    Element::Byte,
    Element::Char,
    Element::Short,
    Element::Int,
    Element::Long,
    Element::Float,
    Element::Double,
];

/// A negative index means none.
pub fn way(index: i64) -> Option<Way> {
    usize::try_from(index).ok().map(|index| WAYS[index])
}

/// # Safety
/// The regions that the words describe must satisfy [`Region::new`].
pub unsafe fn command(words: &[i64]) -> Result<(Command<'_>, Options)> {
    let mut words = Words(words);
    let options = Options {
        way: way(words.next()),
        checked: words.flag(),
        traced: words.flag(),
        thread: words.next() as u64,
    };
    let command = match words.next() {
        0 => Command::Launch(words.launch()?),
        1 => Command::Write { to: words.slice()?, from: words.region().1 },
        2 => Command::Read { from: words.slice()?, to: words.region().1 },
        3 => Command::Fill { to: words.slice()?, pattern: words.bytes() },
        4 => Command::Copy { from: words.slice()?, to: words.slice()? },
        other => panic!("no command has the number {other}"),
    };
    Ok((command, options))
}

struct Words<'a>(&'a [i64]);

impl<'a> Words<'a> {
    fn take(&mut self, count: usize) -> &'a [i64] {
        self.0.split_off(..count).expect("the command ends early")
    }

    fn next(&mut self) -> i64 {
        self.take(1)[0]
    }

    fn size(&mut self) -> usize {
        self.next().try_into().expect("a size is not negative")
    }

    fn flag(&mut self) -> bool {
        self.next() != 0
    }

    fn triple(&mut self) -> [u64; 3] {
        std::array::from_fn(|_| self.size() as u64)
    }

    fn bytes(&mut self) -> &'a [u8] {
        let length = self.size();
        let words = self.take(length.div_ceil(8));
        // SAFETY: the words hold at least this many bytes, all initialised.
        unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), length) }
    }

    fn launch(&mut self) -> Result<Launch<'a>> {
        let (binding, kernel, number) =
            (tables::binding(self.next())?, self.size(), self.next() as u64);
        let range = Range {
            dimensions: self.size(),
            global: self.triple(),
            local: Some(self.triple()).filter(|local| local[0] != 0),
            offset: self.triple(),
            rounded_up: self.flag(),
        };
        let arguments = (0..self.size()).map(|_| self.argument()).collect();
        let operands = (0..self.size()).map(|_| self.operand()).collect::<Result<_>>()?;
        Ok(Launch { binding, kernel, number, range, operands, arguments })
    }

    fn argument(&mut self) -> Argument<'a> {
        match self.next() {
            0 => Argument::Bytes(self.bytes()),
            1 => Argument::Local(self.size()),
            2 => Argument::Operand(self.size()),
            _ => Argument::Sampler(SamplerMode {
                normalized: self.flag(),
                addressing: self.size() as u32,
                filter: self.size() as u32,
            }),
        }
    }

    fn operand(&mut self) -> Result<Operand> {
        let (access, argument, stride) = (ACCESSES[self.size()], self.size(), self.size());
        let memory = if self.flag() {
            Memory::Allocation(self.slice()?)
        } else {
            let (slot, region) = self.region();
            Memory::Region { slot, region }
        };
        Ok(Operand { memory, access, argument, stride })
    }

    fn slice(&mut self) -> Result<Slice> {
        Slice::new(ALLOCATIONS.get(self.next() as u64)?, self.size(), self.size())
    }

    /// With its slot, which for an array is also its index among the call's objects.
    fn region(&mut self) -> (usize, Region) {
        let (slot, start, bytes) = (self.size(), self.next() as usize, self.size());
        let place = match usize::try_from(self.next()) {
            Err(_) => Place::Native { address: start },
            Ok(element) => Place::Managed {
                index: slot,
                element: ELEMENTS[element],
                offset: start,
                whole: self.flag(),
                identity: self.next() as u64,
            },
        };
        // SAFETY: promised by the caller of `command`, the only maker of `Words`.
        (slot, unsafe { Region::new(place, bytes) })
    }
}
