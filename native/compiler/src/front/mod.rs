//! From class files to SSA, one method at a time.

mod bytecode;
mod classes;
mod descriptor;
mod flow;
mod methods;
mod reader;
mod ssa;

pub use classes::{Classes, Field, Lambda};
pub use descriptor::{Descriptor, JavaType, dotted, simple};
pub use methods::Method;
pub use noak::AccessFlags;
pub use ssa::Body;
