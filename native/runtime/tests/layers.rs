//! Reads the `crate::` and `super::` paths in the runtime's sources, and refuses an import from a
//! higher layer, a circle of modules, or an import through a re-export that could hide either.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// From the bottom up. The files outside any folder lie below them all.
const LAYERS: [&str; 7] = ["plan", "cl", "memory", "queue", "context", "transfer", "job"];

/// Source text by module, such as `job::split`. A folder's `mod.rs` has the folder's name.
type Sources = BTreeMap<String, String>;

fn read(folder: &Path, module: &str, sources: &mut Sources) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = match path.file_stem().unwrap().to_str().unwrap() {
            "lib" => continue,
            "mod" => module.to_owned(),
            stem => format!("{module}::{stem}").trim_start_matches(':').to_owned(),
        };
        if path.is_dir() {
            read(&path, &name, sources);
        } else {
            sources.insert(name, std::fs::read_to_string(path).unwrap());
        }
    }
}

/// Takes a path from the start of `text`, and spells out its `{…}` groups.
fn take_paths(text: &mut &str) -> Vec<String> {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap_or(text.len());
    let (head, mut paths) = (&text[..end], Vec::new());
    *text = &text[end..];
    if !head.ends_with("::") || !text.starts_with('{') {
        return vec![head.to_owned()];
    }
    while !text.starts_with('}') {
        *text = text[1..].trim_start();
        paths.extend(take_paths(text).iter().map(|tail| format!("{head}{tail}")));
        *text = &text[text.find([',', '}']).unwrap()..];
    }
    *text = &text[1..];
    paths
}

/// The modules that `module` names, unit tests apart. The crate's root is the empty name.
fn imports(module: &str, sources: &Sources) -> BTreeSet<String> {
    let code = sources[module].split("mod tests {").next().unwrap();
    let code: String =
        code.lines().flat_map(|line| [line.split("//").next().unwrap(), " "]).collect();
    let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
    // A macro that calls itself names the root.
    let starts = starts.filter(|(at, _)| !code[..*at].ends_with('$'));
    let starts = starts.filter(|(at, _)| !code[..*at].ends_with("::"));
    let resolve = |path: String| {
        let mut parts: Vec<_> = module.split("::").collect();
        for part in path.split("::") {
            match part {
                "crate" => parts.clear(),
                "super" => _ = parts.pop(),
                name => parts.push(name),
            }
        }
        while !sources.contains_key(&parts.join("::")) && parts.pop().is_some() {}
        parts.join("::")
    };
    let paths = starts.flat_map(|(at, _)| take_paths(&mut &code[at..]));
    // The planner's files share one `Planner`, and there is no layer below to hide behind it.
    let is_own = |other: &str| other == module || other == "plan" && module.starts_with("plan::");
    paths.map(resolve).filter(|it| !is_own(it)).collect()
}

fn faults(sources: &Sources) -> Vec<String> {
    let layer = |module: &str| LAYERS.iter().position(|&it| module.split("::").next() == Some(it));
    let graph: BTreeMap<_, _> = sources.keys().map(|it| (it, imports(it, sources))).collect();
    let mut faults = Vec::new();
    for (&module, used) in &graph {
        if module.contains("::") && layer(module).is_none() {
            faults.push(format!("{module} is in no layer"));
        }
        for other in used {
            if other.is_empty() || module.starts_with(&format!("{other}::")) {
                faults.push(format!("{module} imports through a parent"));
            } else if layer(other) > layer(module) {
                faults.push(format!("{module} imports {other} from above"));
            }
        }
        let (mut reached, mut next) = (BTreeSet::new(), Vec::from_iter(used));
        while let Some(other) = next.pop() {
            if reached.insert(other) {
                next.extend(graph.get(other).into_iter().flatten());
            }
        }
        if reached.contains(module) {
            faults.push(format!("{module} is in a circle"));
        }
    }
    faults
}

fn runtime() -> Sources {
    let mut sources = Sources::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut sources);
    sources
}

#[test]
fn each_module_uses_only_those_below_it() {
    let sources = runtime();
    assert!(imports("job::schedule", &sources).contains("plan"));
    assert_eq!(faults(&sources), [""; 0]);
}

#[test]
fn the_planner_and_the_ledger_reach_no_driver_clock_lock_or_setting() {
    let sources = runtime();
    let is_pure = |module: &str| matches!(module.split("::").next(), Some("plan" | "ledger"));
    for (module, code) in sources.iter().filter(|(module, _)| is_pure(module)) {
        for other in imports(module, &sources).iter().filter(|other| !is_pure(other)) {
            let is_data = ["error", "protocol", "settings", "thresholds"].contains(&other.as_str());
            assert!(is_data, "{module} imports {other}");
        }
        let outside =
            ["cl3", "opencl_sys", "kernelbind_process", "parking_lot", "std::sync", "std::time"];
        for word in outside.into_iter().chain(["unsafe", "heap_config", "linger"]) {
            assert!(!code.contains(word), "{module} names {word}");
        }
    }
}

#[test]
fn each_kind_of_fault_is_found() {
    let sources = [
        ("cl::a", "use crate::{error::Error,\n job::{self, b::B as C}};"),
        ("error", "// crate::job::b\nuse crate::Job;"),
        ("extra::e", ""),
        ("job", "mod b;"),
        ("job::b", "use super::c::{self, C};"),
        ("job::c", "fn f() { crate::job::b::g(super::H) }"),
    ];
    let expected = [
        "cl::a imports job from above",
        "cl::a imports job::b from above",
        "error imports through a parent",
        "extra::e is in no layer",
        "job::b is in a circle",
        "job::c imports through a parent",
        "job::c is in a circle",
    ];
    assert_eq!(faults(&sources.map(|(name, text)| (name.into(), text.into())).into()), expected);
}
