//! Reasons in a user's terms for what is refused deep within a library, where the cause that was
//! found and its remedy are about code that the user cannot change.

use crate::protocol::Frame;

const LIBRARIES: [&str; 6] = ["java.", "javax.", "jdk.", "sun.", "kotlin.", "scala."];
const ATOMICS: [&str; 2] =
    ["java.util.concurrent.atomic.AtomicInteger", "java.util.concurrent.atomic.AtomicLong"];
const COLLECTIONS: [&str; 7] = ["List", "Map", "Set", "Deque", "Queue", "Vector", "Hashtable"];
/// How the names of the methods that make or change a collection start.
const CHANGES: [&str; 11] = [
    "<init>", "noneOf", "add", "put", "set", "offer", "poll", "remove", "clear", "compute", "merge",
];

/// The frames are from the cause outwards.
pub fn reason(frames: &[Frame]) -> Option<String> {
    let inside = frames.iter().take_while(|it| starts_with_any(&it.owner, &LIBRARIES));
    let inside: Vec<_> = inside.collect();
    let (called, advice) = (inside.last()?, inside.iter().rev().find_map(|it| advice(it))?);
    let class = called.owner.rsplit('.').next()?;
    let called = match called.method.as_str() {
        "<init>" => format!("new {class}"),
        // Kotlin's functions lie in classes that its users never see.
        function if class.ends_with("Kt") => function.into(),
        method => format!("{class}.{method}"),
    };
    Some(format!("{called} does not translate: {advice}"))
}

fn advice(Frame { owner, method, .. }: &Frame) -> Option<&'static str> {
    let is_in = |packages: &[&str]| starts_with_any(owner, packages);
    let is_collection = is_in(&["java.util."]) && COLLECTIONS.iter().any(|it| owner.ends_with(it));
    Some(if is_in(&["java.util.stream.", "kotlin.sequences."]) {
        "a kernel cannot use a stream or a sequence. Write a loop."
    } else if is_in(&["java.util.concurrent."]) && !is_in(&ATOMICS) {
        "of java.util.concurrent, a kernel can use only AtomicInteger, AtomicLong and their arrays. \
         Use those, Atomics on an array, or Parallel's sum or reduce. To read a map, pass a \
         HashMap."
    } else if is_in(&["java.math."]) {
        "a kernel has no numbers of unbounded size. Use long or double."
    } else if is_collection && starts_with_any(method, &CHANGES)
        || is_in(&["scala.collection.mutable."])
    {
        "a kernel can read a collection, but cannot fill or change one, as map and filter do too. \
         Make it before the kernel, or use a loop and an array whose length has a bound."
    } else {
        return None;
    })
}

fn starts_with_any(name: &str, starts: &[&str]) -> bool {
    starts.iter().any(|it| name.starts_with(it))
}
