//! Gives the library the checksum of the protocol's definition, as Gradle does for Java.
//! On Linux it also gets an entry point, since it is the program of an isolated device's helper.

const PROTOCOLS: [&str; 2] = ["../runtime/src/protocol.rs", "../compiler/src/protocol.rs"];

fn main() -> std::io::Result<()> {
    let mut text = Vec::new();
    for protocol in PROTOCOLS {
        println!("cargo::rerun-if-changed={protocol}");
        text.extend(std::fs::read(protocol)?);
    }
    text.retain(|byte| !byte.is_ascii_whitespace());
    println!("cargo::rustc-env=PROTOCOL_CRC={:08x}", crc32fast::hash(&text));
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-e,kernelbind_helper");
    }
    Ok(())
}
