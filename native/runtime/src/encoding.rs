//! How the protocol's types become bytes. Java's `Encoder` and `Decoder` do the same.
//!
//! A number below 255 or a flag is one byte. Any other number is 255 and then eight bytes,
//! little-endian. A list, a text or an option is its length and
//! then its items, of which bytes take one each. A struct is its fields in order, and an enum is the
//! index of its variant and then that variant's fields. Bytes that do not fit the type cause a panic.

pub trait Message: Sized {
    fn write(&self, out: &mut Vec<u8>);

    /// Takes one value off the front.
    fn read(from: &mut &[u8]) -> Self;

    /// For the items of a list. Bytes have a faster way.
    fn write_all(items: &[Self], out: &mut Vec<u8>) {
        items.iter().for_each(|item| item.write(out));
    }

    fn read_all(from: &mut &[u8], count: usize) -> Vec<Self> {
        assert!(count <= from.len(), "the message ends early");
        (0..count).map(|_| Self::read(from)).collect()
    }

    fn encode(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(256);
        self.write(&mut out);
        out
    }
}

fn take<'a>(from: &mut &'a [u8], bytes: usize) -> &'a [u8] {
    from.split_off(..bytes).expect("the message ends early")
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Message for $type {
            fn write(&self, out: &mut Vec<u8>) {
                let number = *self as u64;
                out.push(number.min(255) as u8);
                if number >= 255 {
                    out.extend(number.to_le_bytes());
                }
            }

            fn read(from: &mut &[u8]) -> Self {
                match take(from, 1)[0] {
                    255 => u64::from_le_bytes(take(from, 8).try_into().expect("eight bytes")) as Self,
                    small => small as Self,
                }
            }
        }
    )*};
}

numbers!(u32, u64, i64, usize);

impl Message for bool {
    fn write(&self, out: &mut Vec<u8>) {
        u64::from(*self).write(out);
    }

    fn read(from: &mut &[u8]) -> Self {
        u64::read(from) != 0
    }
}

impl Message for u8 {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(*self);
    }

    fn read(from: &mut &[u8]) -> Self {
        take(from, 1)[0]
    }

    fn write_all(items: &[Self], out: &mut Vec<u8>) {
        out.extend_from_slice(items);
    }

    fn read_all(from: &mut &[u8], count: usize) -> Vec<Self> {
        take(from, count).to_vec()
    }
}

fn write_list<T: Message>(items: &[T], out: &mut Vec<u8>) {
    items.len().write(out);
    T::write_all(items, out);
}

impl<T: Message> Message for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        write_list(self, out);
    }

    fn read(from: &mut &[u8]) -> Self {
        let count = usize::read(from);
        T::read_all(from, count)
    }
}

impl<T: Message, const N: usize> Message for [T; N] {
    fn write(&self, out: &mut Vec<u8>) {
        write_list(self, out);
    }

    fn read(from: &mut &[u8]) -> Self {
        assert_eq!(usize::read(from), N, "the length of an array");
        std::array::from_fn(|_| T::read(from))
    }
}

impl<T: Message> Message for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        write_list(self.as_slice(), out);
    }

    fn read(from: &mut &[u8]) -> Self {
        bool::read(from).then(|| T::read(from))
    }
}

impl Message for String {
    fn write(&self, out: &mut Vec<u8>) {
        write_list(self.as_bytes(), out);
    }

    fn read(from: &mut &[u8]) -> Self {
        Self::from_utf8_lossy(&Vec::read(from)).into_owned()
    }
}

/// Declares structs and enums, and makes each a [`Message`].
#[macro_export]
macro_rules! messages {
    ($($(#[$meta:meta])* pub $keyword:ident $name:ident { $($body:tt)* })*) => {$(
        $(#[$meta])*
        pub $keyword $name { $($body)* }
        $crate::messages!(@$keyword $name { $($body)* });
    )*};
    (@struct $name:ident { $($(#[$meta:meta])* pub $field:ident: $type:ty,)* }) => {
        impl Message for $name {
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$field.write(out);)*
            }

            fn read(from: &mut &[u8]) -> Self {
                Self { $($field: Message::read(from)),* }
            }
        }
    };
    (@enum $name:ident {$(
        $(#[$meta:meta])*
        $variant:ident $({ $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? })?,
    )*}) => {
        const _: () = {
            enum Index { $($variant),* }

            impl Message for $name {
                fn write(&self, out: &mut Vec<u8>) {
                    match self {$(
                        Self::$variant $({ $($field),* })? => {
                            (Index::$variant as u64).write(out);
                            $($($field.write(out);)*)?
                        }
                    )*}
                }

                fn read(from: &mut &[u8]) -> Self {
                    match u64::read(from) {
                        $(index if index == Index::$variant as u64 => {
                            Self::$variant $({ $($field: Message::read(from)),* })?
                        })*
                        index => panic!("{} has no variant {index}", stringify!($name)),
                    }
                }
            }
        };
    };
}

pub(crate) use messages;
