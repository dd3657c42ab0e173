//! Mends what NVIDIA's compiler writes for a kernel that has no parameters.
//!
//! With `-cl-kernel-arg-info` it lists each property of a kernel's parameters, and its own
//! assembler then refuses a list that is empty. The failed program still gives its text.

const SECTION: &str = ".metadata_section {";
const END: &str = "} // end of .metadata_section";

/// The text without what it says of the parameters of kernels that have none, if it says anything.
pub(super) fn without_empty_lists(ptx: &[u8]) -> Option<Vec<u8>> {
    let (code, rest) = std::str::from_utf8(ptx).ok()?.rsplit_once(SECTION)?;
    let (section, tail) = rest.split_once(END)?;
    let entries: Vec<_> =
        section.split("\n.metadata ").skip(1).map(parse).collect::<Option<_>>()?;
    let kept: Vec<_> = entries.iter().filter(|(_, items)| !is_about_nothing(items)).collect();
    if kept.len() == entries.len() {
        return None;
    }
    // Entries refer to each other by number, and the numbers have no gaps.
    let renumbered = |item: &&str| match item.strip_prefix(".metadata_index ") {
        Some(old) => {
            kept.iter().position(|entry| entry.0 == old).map(|new| format!(".metadata_index {new}"))
        }
        None => Some(item.to_string()),
    };
    let mut section = String::new();
    for (number, (_, items)) in kept.iter().enumerate() {
        let items: Vec<_> = items.iter().map(renumbered).collect::<Option<_>>()?;
        section += &format!("\n.metadata {number} {{\n\t{}\n}}", items.join(",\n\t"));
    }
    if !section.is_empty() {
        section = format!("{SECTION}{section}\n{END}");
    }
    Some([code, &section, tail].concat().into_bytes())
}

/// An entry's number and items.
fn parse(entry: &str) -> Option<(&str, Vec<&str>)> {
    let (number, items) = entry.trim_end().strip_suffix('}')?.split_once(" {")?;
    Some((number, items.split(",\n").map(str::trim).collect()))
}

fn is_about_nothing(items: &[&str]) -> bool {
    match items {
        [list] => list.starts_with("\"cl_kernel_arg_"),
        ["\"cl_kernel_arg_info\"", _, count, ..] => *count == ".b32 0",
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::{END, SECTION, without_empty_lists};

    /// The text for kernels with these numbers of parameters, each with one list.
    fn ptx(kernels: &[(&str, usize)]) -> Vec<u8> {
        let mut text = format!("code\n{SECTION}");
        for (index, (name, count)) in kernels.iter().enumerate() {
            let (list, info, names) = (2 * index, 2 * index + 1, ",\n\t\"x\"".repeat(*count));
            text += &format!(
                "\n.metadata {list} {{\n\t\"cl_kernel_arg_name\"{names}\n}}\n.metadata {info} {{\n\t\
                 \"cl_kernel_arg_info\",\n\t\"{name}\",\n\t.b32 {count},\n\t.metadata_index {list}\n}}"
            );
        }
        format!("{text}\n{END}\n").into_bytes()
    }

    #[test]
    fn only_a_kernel_without_parameters_loses_its_entries() {
        let others = ptx(&[("first", 1), ("last", 2)]);
        assert_eq!(without_empty_lists(&others), None);
        let all = ptx(&[("first", 1), ("none", 0), ("last", 2)]);
        assert_eq!(without_empty_lists(&all), Some(others));
    }

    #[test]
    fn a_section_that_is_left_empty_goes() {
        assert_eq!(without_empty_lists(&ptx(&[("none", 0)])), Some(b"code\n\n".to_vec()));
    }
}
