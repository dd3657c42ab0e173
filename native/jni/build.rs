//! Gives the library the checksum of the protocol's definition, as Gradle does for Java.

const PROTOCOL: &str = "../runtime/src/protocol.rs";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed={PROTOCOL}");
    let mut text = std::fs::read(PROTOCOL)?;
    text.retain(|byte| !byte.is_ascii_whitespace());
    println!("cargo::rustc-env=PROTOCOL_CRC={:08x}", crc32fast::hash(&text));
    Ok(())
}
