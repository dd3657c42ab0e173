//! Mends what NVIDIA's compiler writes for a kernel that has no parameters.
//!
//! With `-cl-kernel-arg-info` it lists each property of a kernel's parameters, and its own
//! assembler then refuses a list that is empty. The failed program still gives its text.

/// The text with a blank entry in each empty list, if it has any.
pub(super) fn with_lists_padded(ptx: &[u8]) -> Option<Vec<u8>> {
    let text = std::str::from_utf8(ptx).ok()?;
    let is_empty_list = |line: &str| {
        let line = line.trim();
        line.starts_with("\"cl_kernel_arg_") && line.ends_with('"') && !line.contains(',')
    };
    let mut previous = "";
    let mut padded = String::new();
    for line in text.split_inclusive('\n') {
        if previous.starts_with(".metadata ") && is_empty_list(line) {
            padded.extend([line.trim_end(), ",\n\t\"\"\n"]);
        } else {
            padded.push_str(line);
        }
        previous = line;
    }
    (padded.len() > text.len()).then(|| padded.into_bytes())
}

#[cfg(test)]
mod tests {
    use super::with_lists_padded;

    #[test]
    fn only_an_empty_list_is_padded() {
        let list =
            |entries: &str| format!(".metadata 0 {{\n\t\"cl_kernel_arg_name\"{entries}\n}}\n");
        let full = list(",\n\t\"cl_kernel_arg_x\"");
        assert_eq!(with_lists_padded(full.as_bytes()), None);
        let mended = with_lists_padded((full.clone() + &list("")).as_bytes());
        assert_eq!(mended, Some((full + &list(",\n\t\"\"")).into_bytes()));
    }
}
