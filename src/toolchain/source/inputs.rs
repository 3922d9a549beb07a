//! What a compilation depends on, for the cache's key.
//!
//! The key is needed before the compiler runs, so this follows every `#include` and `import`, whether or not it is
//! compiled, into every folder where it might be found. When in doubt there is no key.

use super::job::{Job, MAX_SOURCE, read};
use super::language::Language;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const MAX_LOOKUPS: usize = 100_000;
/// Text whose meaning depends on more than the files that are named. `??/` can splice lines.
const UNPREDICTABLE: [&str; 5] = ["__has_include", "__has_embed", "__DATE__", "__TIME", "??/"];

struct Key(blake3::Hasher);

impl Key {
    fn add(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.update(&(bytes.as_ref().len() as u64).to_le_bytes()).update(bytes.as_ref());
    }
}

/// A hash of the tool, the arguments, the source and its includes; None if they cannot all be known.
pub fn fingerprint(job: &Job) -> Option<blake3::Hash> {
    let mut key = Key(blake3::Hasher::new());
    let (tool, metadata) = (job.tool.canonicalize().ok()?, job.tool.metadata().ok()?);
    key.add(format!("{:?}", (job.language, tool, metadata.len(), metadata.modified().ok()?, job.file, job.arguments)));
    key.add(job.source);

    let mut folders = include_folders(job.arguments)?;
    let wanted_by = |text: &[u8]| {
        let modules = if job.language == Language::Slang { imported_names(text) } else { Vec::new() };
        Some(included_names(text)?.into_iter().map(|name| vec![name]).chain(modules).collect::<Vec<_>>())
    };
    let mut pending = vec![(folder_of(job.file.unwrap_or(Path::new("")))?, wanted_by(job.source)?)];
    let (mut seen, mut lookups, mut size) = (BTreeSet::new(), 0, 0);
    while let Some((beside, names)) = pending.pop() {
        // glslang also looks beside the files that led to this one.
        if job.language != Language::OpenCl && !folders.contains(&beside) {
            folders.push(beside.clone());
        }
        for spellings in names {
            lookups += spellings.len() * (1 + folders.len());
            let places = std::iter::once(&beside).chain(&folders);
            let candidates = places.flat_map(|folder| spellings.iter().map(move |name| folder.join(name)));
            let found: Vec<_> = candidates.enumerate().filter(|(_, path)| path.exists()).collect();
            // A header in none of the folders may be one of the system's.
            if found.is_empty() || lookups > MAX_LOOKUPS {
                return None;
            }
            for (index, path) in found {
                let folder = folder_of(&path).filter(|_| path.is_file())?;
                let place = folder.join(path.file_name()?);
                key.add(format!("{index} {place:?}"));
                if seen.insert(place) {
                    let text = read(&path).ok().filter(|text| size + text.len() <= MAX_SOURCE)?;
                    size += text.len();
                    key.add(&text);
                    pending.push((folder, wanted_by(&text)?));
                }
            }
        }
    }
    Some(key.0.finalize())
}

fn folder_of(file: &Path) -> Option<PathBuf> {
    Path::new(".").join(file.parent().unwrap_or(file)).canonicalize().ok()
}

/// The `-I` folders. None if another argument names a file, which the compiler may read.
fn include_folders(arguments: &[String]) -> Option<Vec<PathBuf>> {
    let mut folders = Vec::new();
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        let option = argument.strip_prefix('-').map_or("", |option| option.trim_start_matches('-'));
        let (is_folder, value) = match option.split_at_checked(1) {
            Some((letter @ ("I" | "D"), "")) => (letter == "I", arguments.next()?.as_str()),
            Some((letter @ ("I" | "D"), value)) => (letter == "I", value.strip_prefix('=').unwrap_or(value)),
            _ if Path::new(argument.split_once('=').map_or(&**argument, |(_, value)| value)).is_file() => return None,
            _ => continue,
        };
        if is_folder {
            folders.push(value.into());
        } else if is_unpredictable(value) {
            return None;
        }
    }
    Some(folders)
}

fn is_unpredictable(text: &str) -> bool {
    UNPREDICTABLE.iter().any(|word| text.contains(word))
}

/// The names in a file's `#include` lines. None if one is computed, or is written in an unusual way.
fn included_names(source: &[u8]) -> Option<Vec<String>> {
    let text = String::from_utf8_lossy(source).replace("\r\n", "\n").replace('\r', "\n");
    let splice = |line| str::trim_end(line).strip_suffix('\\').unwrap_or(line);
    let text: String = text.split_inclusive('\n').map(splice).collect();
    if is_unpredictable(&text) {
        return None;
    }
    let mut names = Vec::new();
    for directive in ["include", "import", "embed"] {
        for (start, _) in text.match_indices(directive) {
            // A comment may stand between the `#` and the word.
            let before = text[..start].trim_end_matches([' ', '\t', '\x0b', '\x0c']);
            if !["#", "%:", "??=", "*/"].iter().any(|opening| before.ends_with(opening)) {
                continue;
            }
            let rest = text[start + directive.len()..].trim_start_matches([' ', '\t']);
            let (name, _) = match rest.split_at_checked(1)? {
                ("\"", rest) => rest.split_once('"')?,
                ("<", rest) => rest.split_once('>')?,
                _ => return None,
            };
            if name.contains('\n') || name.len() > 4096 {
                return None;
            }
            names.push(name.to_owned());
        }
    }
    Some(names)
}

/// For each module that Slang source names, the files that it might be in.
fn imported_names(source: &[u8]) -> Vec<Vec<String>> {
    let text = String::from_utf8_lossy(source);
    let uses = ["import", "__include"].into_iter().flat_map(|word| text.match_indices(word));
    let spellings = |(start, word): (usize, &str)| {
        let is_comment = text[..start].rsplit('\n').next()?.trim_start().starts_with("//");
        let rest =
            text[start + word.len()..].strip_prefix([' ', '\t', '\r', '\n', '"', '/']).filter(|_| !is_comment)?;
        let name = rest.split(';').next()?.trim().trim_matches('"');
        let stems = [name.to_owned(), name.replace('.', "/"), name.replace('.', "/").replace('_', "-")];
        Some(stems.iter().flat_map(|stem| ["", ".slang", ".slang-module"].map(|end| format!("{stem}{end}"))).collect())
    };
    uses.take(MAX_LOOKUPS + 1).filter_map(spellings).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn includes_are_found_however_they_are_spaced_or_spliced() {
        let source = "\u{feff}#include \"a.h\"\r\n # include<b/c.h>\n#inc\\\r\nlude \"d.h\"\n#/**/include \"e.h\"\n\
                      // This includes no more.";
        assert_eq!(included_names(source.as_bytes()).unwrap(), ["a.h", "b/c.h", "d.h", "e.h"]);
    }

    #[test]
    fn includes_that_cannot_be_followed_give_no_key() {
        for source in ["#include NAME", "#include_next <a.h>", "#if __has_include(\"a.h\")", "#include /**/ \"a.h\""] {
            assert_eq!(included_names(source.as_bytes()), None, "{source}");
        }
    }

    #[test]
    fn include_folders_are_read_in_each_spelling() {
        let arguments = ["-Ia", "-I", "b c", "--I=d", "-D", "-Ie", "-pod-ubo"].map(String::from);
        assert_eq!(include_folders(&arguments).unwrap(), ["a", "b c", "d"].map(PathBuf::from));
    }
}
