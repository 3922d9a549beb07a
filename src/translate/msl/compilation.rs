//! What Metal's compiler is asked to do with a translation.
#![cfg_attr(not(any(test, target_vendor = "apple")), expect(dead_code, reason = "only Apple's systems have Metal"))]

use super::{MathMode, Translation};
use crate::base::Error;

pub struct Compilation<'a> {
    pub source: &'a str,
    pub entry_point: &'a str,
    /// An `MTLLanguageVersion`.
    pub language_version: u32,
    pub has_fast_math: bool,
    pub preserves_invariance: bool,
    /// What Xcode's tools call the function.
    pub label: String,
}

impl<'a> Compilation<'a> {
    pub fn of(translation: &'a Translation, label: &str) -> Self {
        Self {
            source: &translation.source,
            entry_point: &translation.entry_point,
            language_version: translation.language_version_number(),
            has_fast_math: translation.math_mode == MathMode::Fast,
            preserves_invariance: translation.has_invariant,
            label: Self::label(label, &translation.entry_point),
        }
    }

    /// The host's name for the shader, if it has one, and the entry point's.
    pub fn label(shader: &str, entry_point: &str) -> String {
        if shader.is_empty() { entry_point.into() } else { format!("{shader}::{entry_point}") }
    }

    /// The error for a compilation that failed, with the compiler's own message.
    pub fn refusal(&self, message: &str) -> Error {
        error!(InvalidArgument, "Metal cannot compile `{}`: {}", self.label, message.trim_end())
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Request, from_wgsl};
    use super::*;

    #[test]
    fn a_compilation_has_the_translations_math_mode_invariance_and_label() {
        let translate = |attribute: &str, strict_math| {
            let wgsl = format!("@vertex fn draw() -> {attribute} @builtin(position) vec4f {{ return vec4f(1); }}");
            let request = Request { strict_math, rename_symbols: false, ..Request::default() };
            from_wgsl(wgsl.as_bytes(), None, &request, &Default::default()).unwrap()
        };
        let (fast, strict) = (translate("", false), translate("@invariant", true));
        let (fast, strict) = (Compilation::of(&fast, ""), Compilation::of(&strict, "sky"));
        assert_eq!((fast.has_fast_math, fast.preserves_invariance, &*fast.label), (true, false, "draw"));
        assert_eq!((strict.has_fast_math, strict.preserves_invariance, &*strict.label), (false, true, "sky::draw"));
        assert_eq!((strict.language_version, strict.entry_point), (0x3_0000, "draw"));
        assert!(strict.source.contains("invariant"));
        assert_eq!(strict.refusal("3:1: error: no\n").message(), "Metal cannot compile `sky::draw`: 3:1: error: no");
    }
}
