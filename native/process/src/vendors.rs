//! Loads the drivers that the OpenCL loader is about to load, so that their imports can be
//! redirected before it calls them.

use std::ffi::{CString, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::{env, fs};

use crate::library::Library;

/// A driver that fails to load is the loader's to report.
pub fn preload() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let _busy = crate::exit::Busy::enter();
        let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
        for library in libraries(variable, default_folder) {
            let Ok(name) = CString::new(library.into_os_string().into_vec()) else {
                continue;
            };
            // SAFETY: the loader would run the same initialisers, with the same flags.
            if unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_LOCAL) }.is_null()
            {
                log::debug!("cannot preload the driver {name:?}");
            }
        }
    });
}

/// A loader under a prefix of its own, as conda installs it, looks under that prefix.
fn default_folder() -> PathBuf {
    // SAFETY: a loader does nothing until it is called, and the runtime is about to load it too.
    unsafe { libc::dlopen(c"libOpenCL.so.1".as_ptr(), libc::RTLD_LAZY | libc::RTLD_LOCAL) };
    Library::matching(|it| it.is_named("libOpenCL.so"))
        .iter()
        .filter_map(|loader| Some(loader.path().parent()?.join("../etc/OpenCL/vendors")))
        .find(|folder| folder.is_dir())
        .unwrap_or_else(|| "/etc/OpenCL/vendors".into())
}

/// Follows both ocl-icd and the Khronos loader, which alone knows `OCL_ICD_FILENAMES`.
fn libraries(
    variable: impl Fn(&str) -> Option<OsString>,
    default_folder: impl Fn() -> PathBuf,
) -> Vec<PathBuf> {
    let folder = || variable("OPENCL_VENDOR_PATH").map_or_else(&default_folder, PathBuf::from);
    let mut found: Vec<PathBuf> =
        variable("OCL_ICD_FILENAMES").iter().flat_map(env::split_paths).collect();
    match variable("OCL_ICD_VENDORS").map(PathBuf::from) {
        None => found.extend(listed_in(&folder())),
        Some(path) if path.is_dir() => found.extend(listed_in(&path)),
        Some(path) if is_icd(&path) => {
            found.extend(named_by(&folder().join(&path)).or_else(|| named_by(&path)))
        }
        Some(library) => found.push(library),
    }
    found.retain(|library| !library.as_os_str().is_empty());
    found
}

fn listed_in(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter(|file| is_icd(file)).filter_map(|file| named_by(&file)).collect()
}

fn is_icd(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "icd")
}

fn named_by(icd: &Path) -> Option<PathBuf> {
    Some(OsString::from_vec(fs::read(icd).ok()?.trim_ascii().to_vec()).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_drivers_as_the_loaders_do() {
        let folder = env::temp_dir().join(format!("kernelbind-vendors-{}", std::process::id()));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("a.icd"), "liba.so\n").unwrap();
        fs::write(folder.join("empty.icd"), "").unwrap();
        fs::write(folder.join("b.txt"), "libb.so\n").unwrap();
        let here = folder.to_str().unwrap();
        let found = |name: &str, value: &str, default: &str| {
            let variable = |asked: &str| (asked == name).then(|| value.into());
            let names = libraries(variable, || default.into());
            names.iter().map(|it| it.to_str().unwrap()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(found("", "", here), "liba.so");
        assert_eq!(found("", "", "/missing"), "");
        assert_eq!(found("OPENCL_VENDOR_PATH", here, "/missing"), "liba.so");
        assert_eq!(found("OCL_ICD_VENDORS", here, "/missing"), "liba.so");
        assert_eq!(found("OCL_ICD_VENDORS", "a.icd", here), "liba.so");
        assert_eq!(found("OCL_ICD_VENDORS", &format!("{here}/a.icd"), "/missing"), "liba.so");
        assert_eq!(found("OCL_ICD_VENDORS", "libc.so", here), "libc.so");
        assert_eq!(found("OCL_ICD_FILENAMES", "x.so:y.so", here), "x.so y.so liba.so");
        fs::remove_dir_all(folder).unwrap();
    }
}
