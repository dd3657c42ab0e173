//! The one definition of what the compiler is asked, what it asks of its host, and what it gives.
//!
//! The host numbers classes, and the *places* in which a kernel finds shared data: a parameter, a
//! static field, a constant object, or a field of the object at another place. Objects that cannot
//! be named so, such as an array's elements, travel in one block of bytes, the *pool*.
//!
//! Gradle reads this file to write Java's `Dialogue`, so keep to the forms that are used here.

macro_rules! messages {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, Hash, borsh::BorshSerialize, borsh::BorshDeserialize)]
        $item
    )*};
}

messages! {
    pub struct Request {
        /// The class, name and descriptor of a method. Only a static one that returns nothing
        /// gives code that can run.
        pub owner: ClassName,
        pub name: String,
        pub descriptor: String,
        pub is_static: bool,
        /// It sets this kernel's C names apart from those of others in the same program.
        pub number: u32,
        /// The package of `Item` and `Atomics`, with slashes.
        pub api: String,
        /// False if the range is not the user's own, so that `Item` would tell of another.
        pub allows_item: bool,
        /// Whether its last parameter is the number of its items, and serves at most to end the others.
        pub may_tile: bool,
        /// Whether the kernel may be given only part of an array, and so must check for that.
        pub in_pieces: bool,
        pub target: Target,
    }

    /// The device, and the rules that the code is to follow.
    pub struct Target {
        pub device: String,
        pub has_doubles: bool,
        pub has_subnormals: bool,
        pub has_exact_division: bool,
        /// Whether, for doubles, `fma` and the remainders are exact and zeros keep their signs.
        pub has_exact_doubles: bool,
        pub has_long_atomics: bool,
        pub dies_of_byte_variables: bool,
        pub dies_of_early_exits: bool,
        pub loses_global_ids: bool,
        pub loses_swapped_pointers: bool,
        pub misplaces_barriers: bool,
        pub misuses_vectors: bool,
        pub has_slow_exponentials: bool,
        pub loses_signs: bool,
        pub divides_unasked: bool,
        /// Whether starting an item can take longer than its work, as on a GPU.
        pub wants_tiles: bool,
        pub fast_math: bool,
    }

    pub struct ClassName {
        pub number: u32,
        /// As a class file has it.
        pub name: String,
        /// The same for all the classes of one loader.
        pub loader: u32,
        pub is_throwable: bool,
    }

    pub enum Question {
        /// Gives the `Named` class that a name means in the code of another.
        Resolve { name: String, from: u32 },
        /// Gives a class's `File`, or else what `Lambda` it is.
        Define { number: u32 },
        /// Runs a class's static initialiser, as the first call of it would. Gives a `Flag`.
        Initialise { number: u32 },
        /// Gives a `Flag`.
        Extends { child: u32, parent: u32 },
        /// Gives a `Bits` that can never change, or else `Objects`, of which a primitive has none.
        Visit { origin: Origin },
        /// The elements of the array at a place are used. Gives, as a `Flag`, whether it is pooled.
        Open { place: u32 },
        /// The object at a place is to be pooled. Gives a `Flag`.
        Pool { place: u32 },
        /// Gives the `Objects` in a field of a class's pooled objects, or with none their elements.
        Follow { holder: u32, field: Option<FieldName> },
        /// Gives where a field is `Placed`.
        Locate { field: FieldName },
        /// Gives, as a `Flag`, whether the calls of a method that returns nothing are left out.
        Omits { owner: u32, name: String, descriptor: String },
    }

    /// Who shares a field, or the array in it.
    #[derive(Copy)]
    pub enum Home {
        All,
        Group,
        Item,
    }

    pub struct FieldName {
        pub owner: u32,
        pub name: String,
    }

    pub enum Origin {
        Parameter { index: u32 },
        Global { field: FieldName },
        Member { parent: u32, field: FieldName },
        /// What a static method returns, which a compiler has written for a switch on an enum.
        Table { method: FieldName },
        /// Of an array that a compiler has written, and that never changes.
        Item { parent: u32, index: u32 },
    }

    pub enum Answer {
        Named { found: ClassName },
        File { bytes: Vec<u8> },
        /// The method that it calls, and the descriptors of its fields `arg$1` and so on.
        Lambda { owner: String, name: String, descriptor: String, captured: Vec<String>, interfaces: Vec<ClassName> },
        Flag { value: bool },
        Bits { bits: i64 },
        /// All that the code must be ready for. The host runs it on nothing else.
        Objects { place: u32, found: Vec<Found>, may_be_null: bool },
        /// The length is that of an item's own array.
        Placed { home: Home, length: u32 },
        Unknown { reason: String },
    }

    /// An object of exactly this class. Its *kind* is the class's number plus one, or for an enum's
    /// constant the complement of its place. That of null is zero.
    pub struct Found {
        pub of: ClassName,
        pub constant: Option<Constant>,
    }

    /// One certain object, which has a place of its own.
    pub struct Constant {
        pub place: u32,
        /// Of an array.
        pub length: u32,
        /// A string's text, or the name of an enum's constant.
        pub text: String,
        /// What it stands for, if it is a `Class`.
        pub mirrored: Option<ClassName>,
    }

    #[expect(clippy::large_enum_variant, reason = "it is sent as soon as it is made")]
    pub enum Outcome {
        Translated { translation: Translation },
        /// The frames lead from the cause out to the kernel.
        Refused { reason: String, frames: Vec<Frame> },
    }

    pub struct Translation {
        pub text: String,
        /// The first are the method's own parameters.
        pub inputs: Vec<Input>,
        pub checked: Entry,
        /// The same without the checks that the guard makes, for calls in which that holds.
        pub proven: Option<Entry>,
        /// The proven kernel with fewer items, each of which does several's work. It takes the same
        /// inputs, of which no two may be the same memory, and no offset.
        pub tiled: Option<Tiled>,
        /// For [`crate::guard::judge`].
        pub guard: Vec<u8>,
        pub layouts: Vec<Layout>,
        /// An encoded [`Faults`], which is needed only when an item fails.
        pub faults: Vec<u8>,
        /// How many ints the record of a fault has.
        pub record: u32,
        /// One bit for each dimension of the range that it asks about.
        pub dimensions: u32,
        /// Where the first method that is not Kernelbind's own begins.
        pub start: Option<Frame>,
    }

    /// A kernel in the text, and the indices of the inputs that it takes.
    pub struct Entry {
        pub name: String,
        pub inputs: Vec<u64>,
    }

    /// Each work-group has so many lanes, and does the work of a tile of items.
    pub struct Tiled {
        pub entry: Entry,
        pub lanes: u32,
        pub tile: u32,
    }

    #[derive(Copy)]
    pub enum Role {
        /// The primitive at a place.
        Number,
        Kind,
        /// Where the object at a place lies in the pool, or else a negative number of its own.
        Identity,
        /// The array at a place. Its rows follow each other, and its records are plain structs.
        Buffer,
        /// Of that array, or at a further `level` of its rows.
        Length,
        /// How many of that array's bytes come before those that a piece has, and how many it has.
        Shift,
        Extent,
        Pool,
        /// The guard says how many elements it needs.
        Local,
        /// Local memory for as many elements as the array at a place has.
        Group,
        /// An item's own memory for a field, of so many `bytes` in all. No kernel takes it.
        Own,
        /// Zeros, until an item fails. It then holds the call's number, the item's three ids, two ints
        /// for each of [`VALUES`], and the numbers of the faults, from the cause outwards, among zeros.
        Record,
        /// The call's number, which is not zero.
        Call,
    }

    pub struct Input {
        pub role: Role,
        pub place: u32,
        pub level: u32,
        pub name: String,
        /// Of a number, or of an element.
        pub bytes: u32,
        pub is_read: bool,
        /// For a buffer, the file and line of the access that is least likely to follow from the id.
        pub access: String,
        pub is_written: bool,
        /// Whether an element of it is read and written in one step.
        pub is_atomic: bool,
    }

    /// A pooled object starts at a multiple of 8 with its kind, and is named by that offset. An array
    /// goes on with its length and its elements. The pool starts with eight zeros, for null.
    pub struct Layout {
        pub holder: u32,
        /// Of an object. For an array whose records lie in it, that of one: its kind in eight bytes,
        /// and then a plain struct. For any other array, zero.
        pub bytes: u32,
        pub fields: Vec<Offset>,
        pub is_written: bool,
        /// Whether all that is written is added.
        pub only_adds: bool,
    }

    pub struct Offset {
        pub field: FieldName,
        pub offset: u32,
    }

    pub struct Faults {
        /// They are numbered from one.
        pub faults: Vec<Fault>,
        pub sites: Vec<Link>,
    }

    #[derive(Copy)]
    pub enum Cause {
        /// A call, within which something has failed.
        Call,
        /// The values are the index and the length.
        Index,
        Divisor,
        /// The value is the size.
        Size,
        Null,
        Cast,
        Store,
        /// The value is the index, which lies outside the piece. The subject is the input.
        Share,
        Barrier,
        /// The subject is the class, and the values are those of its fields.
        Thrown,
    }

    pub struct Fault {
        pub cause: Cause,
        pub site: u32,
        pub subject: u32,
        pub text: String,
        pub fields: Vec<FieldName>,
    }

    pub struct Link {
        pub frame: Frame,
        /// The site into which it was inlined, or -1.
        pub caller: i64,
    }

    pub struct Frame {
        pub owner: String,
        pub method: String,
        /// Empty and zero if the class file does not say.
        pub file: String,
        pub line: u32,
        /// The class that a handler here throws in place of what a call has thrown, or empty.
        pub wrapper: String,
    }
}

/// How many numbers a fault can report.
pub const VALUES: usize = 8;
