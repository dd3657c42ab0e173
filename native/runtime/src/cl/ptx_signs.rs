//! Keeps NVIDIA's assembler from taking a signed comparison for the unsigned one.
//!
//! After a branch on `a < b`, it drops a second one on the same 32-bit operands, even if only one
//! of them is signed. That would drop the check of `if (i < n) x[i]`. PTX has other names for the
//! unsigned relations, which it does not confuse.

use std::collections::{HashMap, HashSet};

const RELATIONS: [(&str, &str); 4] = [("lt", "lo"), ("le", "ls"), ("gt", "hi"), ("ge", "hs")];
const FUNCTION_END: &str = "\n}";

/// Renames the unsigned comparisons that have a signed twin. Gives none if there are none.
pub(super) fn told_apart(ptx: &[u8]) -> Option<Vec<u8>> {
    let ptx = std::str::from_utf8(ptx).ok()?;
    let mended: String = ptx.split_inclusive(FUNCTION_END).map(mend_function).collect();
    (mended != ptx).then(|| mended.into_bytes())
}

fn mend_function<'a>(text: &'a str) -> String {
    let mut copies = Copies::default();
    for line in text.lines() {
        if let [name, to, from] = words(line)[..]
            && (name.starts_with("mov.") || name.starts_with("ld.param."))
        {
            copies.join(to, from);
        }
    }
    let compared = |line, kind: &str| {
        let [name, _, a, b] = words(line)[..] else { return None };
        let relation = name.strip_prefix("setp.")?.strip_suffix(kind)?;
        let names = RELATIONS.into_iter().find(|it| it.0 == relation)?;
        let (a, b) = (copies.origin(a), copies.origin(b));
        Some((names, (a.min(b), a.max(b))))
    };
    let signed: HashSet<_> = text.lines().filter_map(|it| Some(compared(it, ".s32")?.1)).collect();
    let mend = |line: &'a str| match compared(line, ".u32") {
        Some(((old, new), operands)) if signed.contains(&operands) => line.replacen(old, new, 1),
        _ => line.to_owned(),
    };
    text.split_inclusive('\n').map(mend).collect()
}

/// An instruction's name and operands.
fn words(line: &str) -> Vec<&str> {
    line.split([' ', '\t', ',', ';', '\r', '\n']).filter(|it| !it.is_empty()).collect()
}

/// Sets of operands that may be copies of each other.
#[derive(Default)]
struct Copies<'a>(HashMap<&'a str, (&'a str, usize)>);

impl<'a> Copies<'a> {
    fn origin(&self, mut operand: &'a str) -> &'a str {
        while let Some(&(parent, _)) = self.0.get(operand).filter(|it| it.0 != operand) {
            operand = parent;
        }
        operand
    }

    /// The smaller set joins the larger, so that chains stay short.
    fn join(&mut self, a: &'a str, b: &'a str) {
        let [a, b] = [a, b].map(|it| self.origin(it));
        let [a, b] = [a, b].map(|it| (self.0.get(it).map_or(1, |it| it.1), it));
        if a != b {
            let joined = (a.max(b).1, a.0 + b.0);
            self.0.extend([(a.1, joined), (b.1, joined)]);
        }
    }
}

#[cfg(test)]
mod tests {
    fn mended(ptx: &str) -> Option<String> {
        super::told_apart(ptx.as_bytes()).map(|it| String::from_utf8(it).unwrap())
    }

    #[test]
    fn an_unsigned_twin_gets_its_other_name() {
        for (before, twin, renamed) in [
            ("", "lt.u32 \t%p2, %r1, %r2", "lo.u32 \t%p2, %r1, %r2"),
            ("", "ge.u32 \t%p2, %r2, %r1", "hs.u32 \t%p2, %r2, %r1"),
            (
                "mov.u32 %r3, %r1;\nmov.u32 %r4, %r3;",
                "le.u32 %p2, %r4, %r2",
                "ls.u32 %p2, %r4, %r2",
            ),
            (
                "ld.param.u32 %r2, [n];\nld.param.u32 %r5, [n];",
                "gt.u32 %p2, %r1, %r5",
                "hi.u32 %p2, %r1, %r5",
            ),
        ] {
            let ptx =
                |it| format!("{{\n{before}\n\tsetp.lt.s32 \t%p1, %r1, %r2;\n\tsetp.{it};\n}}");
            assert_eq!(mended(&ptx(twin)), Some(ptx(renamed)));
            assert_eq!(mended(&ptx(renamed)), None);
        }
    }

    #[test]
    fn other_comparisons_stay() {
        for other in [
            "setp.lt.u32 %p2, %r1, %r3;",
            "setp.eq.u32 %p2, %r1, %r2;",
            "}\n{\nsetp.lt.u32 %p2, %r1, %r2;",
        ] {
            assert_eq!(mended(&format!("{{\nsetp.lt.s32 %p1, %r1, %r2;\n{other}\n}}")), None);
        }
    }
}
