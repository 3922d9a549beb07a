//! naga panics on a type that is too large for it to lay out.

use super::allowed::refuse;
use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields};
use naga::FastHashMap;
use naga::valid::MAX_TYPE_SIZE;
use rspirv::spirv::{Op, Word};

pub fn check(m: &Editor) -> Result<()> {
    // The size and alignment of each type, by WGSL's rules.
    let mut layouts = FastHashMap::<Word, (u64, u64)>::default();
    for ty in m.live_globals() {
        let layout = |id| layouts.get(&id).copied().unwrap_or((0, 1));
        let repeated = |(size, alignment): (u64, u64), count| (size.next_multiple_of(alignment) * count, alignment);
        let (size, alignment) = match ty.op() {
            Op::TypeBool => (4, 4),
            Op::TypeInt | Op::TypeFloat => (u64::from(ty.word(0) / 8), u64::from(ty.word(0) / 8)),
            Op::TypeVector => {
                let size = layout(ty.word(0)).0 * u64::from(ty.word(1));
                (size, size.next_power_of_two())
            }
            Op::TypeMatrix | Op::TypeArray => repeated(layout(ty.word(0)), m.part_count(ty.id()).into()),
            Op::TypeStruct => {
                let append = |(end, widest): (u64, u64), (size, alignment): (u64, u64)| {
                    (end.next_multiple_of(alignment) + size, widest.max(alignment))
                };
                repeated(ty.words_from(0).into_iter().map(layout).fold((0, 1), append), 1)
            }
            _ => continue,
        };
        if size > MAX_TYPE_SIZE.into() {
            return refuse(&format!("a type of {size} bytes, over the limit of {MAX_TYPE_SIZE},"));
        }
        layouts.insert(ty.id(), (size, alignment));
    }
    Ok(())
}
