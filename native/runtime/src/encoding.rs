//! How the protocol's types become bytes: in `borsh`'s format, which Java's `Encoder` and `Decoder`
//! follow.
//!
//! A number has its own size, and is little-endian. A list or a text is its length in four bytes and
//! then its items, and an array has no length. An option is a flag and then any value. A struct is
//! its fields in order, and an enum is the index of its variant in one byte and then that one's fields.

use borsh::{BorshDeserialize, BorshSerialize};

pub trait Message: BorshSerialize + BorshDeserialize {
    fn encode(&self) -> Vec<u8> {
        borsh::to_vec(self).expect("no list has 2^32 items")
    }

    /// None if the bytes do not start with a value of this type.
    fn decode(mut bytes: &[u8]) -> Option<Self> {
        Self::deserialize(&mut bytes).ok()
    }
}

impl<T: BorshSerialize + BorshDeserialize> Message for T {}

/// Declares structs and enums, and makes each a [`Message`].
#[macro_export]
macro_rules! messages {
    ($($item:item)*) => {$(
        #[derive(borsh::BorshSerialize, borsh::BorshDeserialize)]
        $item
    )*};
}

pub(crate) use messages;
