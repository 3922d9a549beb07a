//! Values for overrides and specialisation constants, as a user writes them.

use crate::base::{Context, Result, numbers, text};
use crate::program::{EntryPoint, ScalarKind, SpecValues, Specialization};

/// Values by their constants' names or ids, for code that is translated or packed.
///
/// ```
/// let mut values = halyard::translate::NamedValues::default();
/// values.set("width", "64");
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NamedValues(Vec<(String, String)>);

impl NamedValues {
    /// Gives a constant a number, `true` or `false`. The text is read once the constant's type is known.
    pub fn set(&mut self, name_or_id: &str, value: &str) {
        self.0.push((name_or_id.into(), value.into()));
    }

    /// For a kernel that must have every constant that is named.
    pub(crate) fn for_only(&self, entry: &EntryPoint) -> Result<SpecValues> {
        self.check_known([entry].into_iter()).and_then(|()| self.for_one(entry))
    }

    /// The values that apply to one kernel of several.
    pub(crate) fn for_one(&self, entry: &EntryPoint) -> Result<SpecValues> {
        let found = self.0.iter().filter_map(|(name, value)| Some((name, value, find(entry, name)?)));
        found.map(|(name, value, it)| Ok((it.id, bits(it, value).context(|| format!("for `{name}`"))?))).collect()
    }

    /// Refuses a name that none of the kernels has.
    pub(crate) fn check_known<'a>(&self, entries: impl Iterator<Item = &'a EntryPoint> + Clone) -> Result<()> {
        let Some((name, _)) = self.0.iter().find(|(name, _)| entries.clone().all(|entry| find(entry, name).is_none()))
        else {
            return Ok(());
        };
        let all = entries.flat_map(|entry| &entry.specializations);
        let known: std::collections::BTreeSet<_> = all.map(|it| format!("{} (id {})", it.name, it.id)).collect();
        fail!(NotFound, "there is no override or specialisation constant `{name}`; the code has {}", text::list(known))
    }
}

fn find<'a>(entry: &'a EntryPoint, name: &str) -> Option<&'a Specialization> {
    entry.specializations.iter().find(|it| (it.name == name && !name.is_empty()) || name.parse() == Ok(it.id))
}

fn bits(constant: &Specialization, text: &str) -> Result<u64> {
    let (kind, width) = (constant.scalar.kind, u32::from(constant.scalar.bytes) * 8);
    let wrong = |wanted: &str| error!(InvalidArgument, "\"{text}\" is not {wanted}");
    match kind {
        ScalarKind::Bool => match text.trim() {
            "true" | "1" => Ok(1),
            "false" | "0" => Ok(0),
            _ => Err(wrong("true or false")),
        },
        ScalarKind::Float => {
            let value: f64 = text.trim().parse().map_err(|_| wrong("a number"))?;
            let (bits, is_finite) = match width {
                16 => (half::f16::from_f64(value).to_bits().into(), half::f16::from_f64(value).is_finite()),
                32 => ((value as f32).to_bits().into(), (value as f32).is_finite()),
                _ => (value.to_bits(), value.is_finite()),
            };
            (is_finite == value.is_finite()).then_some(bits).ok_or_else(|| wrong(&format!("in the range of f{width}")))
        }
        ScalarKind::Signed | ScalarKind::Unsigned => {
            let least = if kind == ScalarKind::Signed { -(1i128 << (width - 1)) } else { 0 };
            let most = least + (1 << width) - 1;
            let value = numbers::integer(text.as_bytes()).filter(|value| (least..=most).contains(value));
            let value = value.ok_or_else(|| wrong(&format!("an integer from {least} to {most}")))?;
            Ok(value as u64 & (u64::MAX >> (64 - width)))
        }
    }
}
