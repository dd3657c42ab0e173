//! The dynamic loader, run as a program of its own.

use std::env;
use std::ffi::OsString;
use std::io::{Error, Result};
use std::process::Command;

use elf::{abi, string_table::StringTable};

use crate::library::Library;

/// Runs the file that is given as the next argument, which finds libraries where this process does.
pub fn command() -> Result<Command> {
    let loader = Library::matching(|it| it.is_named("ld-")).into_iter().next();
    let mut command =
        Command::new(loader.ok_or(Error::other("no dynamic loader was found"))?.path());
    if let Some(mut folders) = program_folders() {
        // The option takes the variable's place. An empty entry would mean the current folder.
        if let Some(more) = env::var_os("LD_LIBRARY_PATH").filter(|it| !it.is_empty()) {
            folders.extend([":".into(), more]);
        }
        command.arg("--library-path").arg(folders);
    }
    Ok(command)
}

/// The folders that the program names for all its libraries. A JDK from conda finds OpenCL so.
fn program_folders() -> Option<OsString> {
    let program = Library::matching(|_| true).into_iter().next()?.pin()?;
    let strings = StringTable::new(program.table(abi::DT_STRTAB)?);
    let folders = strings.get(program.dynamic(abi::DT_RPATH)?).ok()?;
    let file = env::current_exe().ok()?;
    let origin = file.parent()?.to_str()?;
    Some(folders.replace("${ORIGIN}", origin).replace("$ORIGIN", origin).into())
}
