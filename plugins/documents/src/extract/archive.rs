//! ZIP archives: each document inside, under its name.

use super::package::Package;
use super::{Flow, Output, member};
use enclos_sdk::paths;

pub fn extract(package: &Package, output: &mut Output) -> Flow {
    for index in 0..package.len() {
        let name = package.name(index);
        // Directories, and the metadata that macOS adds.
        let file = paths::file_name(&name);
        if name.ends_with('/') || name.starts_with("__MACOSX/") || file == ".DS_Store" {
            continue;
        }
        member::read(output, "Member", &name, &mut || package.unpack(index))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::extract::Selection;
    use crate::extract::testing::*;

    fn nested(depth: usize) -> Vec<u8> {
        (1..depth).fold(zip(&[("a.txt", "deep")]), |inner, _| zip(&[("in.zip", inner)]))
    }

    fn sample() -> Vec<u8> {
        zip(&[
            ("notes/#1.md", b"# Monday\nThe parcel left.\n# Tuesday\nIt came.\n".to_vec()),
            ("photo.png", b"\x89PNG".to_vec()),
            ("bad.docx", b"nothing".to_vec()),
            ("terms.pdf", fixture("conditions.pdf")),
            ("in.zip", nested(1)),
        ])
    }

    #[test]
    fn each_document_comes_under_its_name() {
        let all = text("box.zip", sample()).unwrap();
        let start = "[Member notes/#1.md]\n# Monday\nThe parcel left.\n# Tuesday\nIt came.\n\n\
            [Member photo.png: not a document]\n\n[Member bad.docx]\n\
            [bad.docx is damaged: its contents are not what its extension says]\n\n\
            [Member terms.pdf]\n[Page 1 of 3]\n";
        assert!(all.starts_with(start), "{all}");
        assert!(all.ends_with("[Member in.zip]\n\n[Member in.zip#a.txt]\ndeep"), "{all}");
        let outline = selected("box.zip", sample(), Selection::Outline).unwrap();
        assert_eq!(outline.lines().count(), 5, "{outline}");
    }

    #[test]
    fn a_member_is_read_by_name() {
        assert_eq!(text("box.zip#in.zip#a.txt", sample()).unwrap(), "deep");
        assert_eq!(text("box.zip#/IN.zip#a.txt", sample()).unwrap(), "deep");
        let section =
            selected("box.zip#notes/#1.md", sample(), Selection::Section("monday".into()));
        assert_eq!(section.unwrap(), "# Monday\nThe parcel left.\n");
        let error = text("box.zip#b.txt", nested(1)).unwrap_err();
        assert!(error.ends_with("has no member \"b.txt\", only \"a.txt\""), "{error}");
    }

    #[test]
    fn nesting_is_bounded() {
        assert!(text("box.zip", nested(3)).unwrap().ends_with("deep"));
        assert!(text("box.zip", nested(4)).unwrap().ends_with("more than 3 other files]\n"));
        let error = text("box.zip#in.zip#in.zip#in.zip#a.txt", nested(4)).unwrap_err();
        assert!(error.ends_with("more than 3 other files"), "{error}");
    }

    #[test]
    fn a_member_is_refused_by_the_size_that_it_declares() {
        let mut bytes = zip(&[("big.txt", "x"), ("small.txt", "read")]);
        let entry = memchr::memmem::find(&bytes, b"PK\x01\x02").unwrap();
        bytes[entry + 24..entry + 28].copy_from_slice(&(65_u32 << 20).to_le_bytes());
        let all = text("box.zip", bytes).unwrap();
        assert!(all.contains("[big.txt is too large to read: it is over 64 MiB]"), "{all}");
        assert!(all.ends_with("read"), "{all}");
    }

    #[test]
    fn no_mutation_panics() {
        survives_mutation("box.zip", &zip(&[("a.md", b"# A\nb".to_vec()), ("b.zip", nested(2))]));
    }
}
