//! Reads what NVIDIA's compiler writes, and mends it for a kernel that has no parameters.
//!
//! With `-cl-kernel-arg-info` it lists each property of a kernel's parameters, and its own
//! assembler then refuses a list that is empty. The failed program still gives its text.

const SECTION: &str = ".metadata_section {";
const ENTRY: &str = "\n.metadata ";
const END: &str = "\n} // end of .metadata_section";

/// Whether it declares a variable in global memory. The compiler's own begin in one of these ways.
pub(super) fn has_globals(ptx: &str) -> bool {
    ptx.lines().any(|line| {
        let mut words = line.split_whitespace();
        let declares = words.clone().take_while(|it| it.starts_with('.')).any(|it| it == ".global");
        let name = words.find(|it| !it.starts_with(|c: char| c == '.' || c.is_ascii_digit()));
        let is_parameter = line.trim_start().starts_with(".param");
        declares
            && !is_parameter
            && name.is_some_and(|it| !["__", "$", "_$_"].iter().any(|own| it.starts_with(own)))
    })
}

/// Removes the metadata of kernels that have no parameters. Gives none if there was none to remove.
pub(super) fn without_empty_lists(ptx: &[u8]) -> Option<Vec<u8>> {
    let (code, rest) = std::str::from_utf8(ptx).ok()?.rsplit_once(SECTION)?;
    let (section, tail) = rest.split_once(END)?;
    let (dropped, kept): (Vec<_>, Vec<_>) =
        section.split(ENTRY).skip(1).partition(|entry| describes_no_parameters(entry));
    let mended = match kept[..] {
        [] => [code, tail].concat(),
        _ => [code, SECTION, ENTRY, &kept.join(ENTRY), END, tail].concat(),
    };
    (!dropped.is_empty()).then(|| mended.into_bytes())
}

/// Whether the entry is a list with a name alone, or the one that refers to such lists.
fn describes_no_parameters(entry: &str) -> bool {
    entry.contains("\"cl_kernel_arg_") && (!entry.contains(',') || entry.contains("\t.b32 0,"))
}

#[cfg(test)]
mod tests {
    use super::{END, SECTION, without_empty_lists};

    /// The text for kernels with these numbers of parameters, each with one list.
    fn ptx(counts: &[usize]) -> Vec<u8> {
        let mut text = format!("code\n{SECTION}");
        for count in counts {
            let (list, info, names) = (2 * count, 2 * count + 1, ",\n\t\"x\"".repeat(*count));
            text += &format!(
                "\n.metadata {list} {{\n\t\"cl_kernel_arg_name\"{names}\n}}\n.metadata {info} {{\n\t\
                 \"cl_kernel_arg_info\",\n\t\"k{count}\",\n\t.b32 {count},\n\t.metadata_index {list}\n}}"
            );
        }
        format!("{text}{END}\n").into_bytes()
    }

    #[test]
    fn only_a_kernel_without_parameters_loses_its_entries() {
        assert_eq!(without_empty_lists(&ptx(&[1, 2])), None);
        assert_eq!(without_empty_lists(&ptx(&[1, 0, 2])), Some(ptx(&[1, 2])));
    }

    #[test]
    fn only_a_users_variable_counts_as_a_global() {
        let has = super::has_globals;
        assert!(has(".global .align 4 .u32 bias;") && has(".visible .global .b8 table[8];"));
        assert!(!has(
            "\t.param .u64 .ptr .global .align 4 k_param_0\n\tld.global.u32 %r1, [%rd1];"
        ));
        assert!(!has(".global .align 1 .b8 _$_str[4];\n.const .align 4 .b8 table[8];"));
    }

    #[test]
    fn a_section_that_is_left_empty_goes() {
        assert_eq!(without_empty_lists(&ptx(&[0])), Some(b"code\n\n".to_vec()));
    }
}
