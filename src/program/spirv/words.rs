//! A module as words: its header, and where each instruction starts and ends.

use crate::base::Result;
use crate::program::limits;
use rspirv::spirv::{MAGIC_NUMBER, Op};

pub const HEADER_WORDS: usize = 5;

/// A SPIR-V file's words, from either byte order. Its header and the lengths of its instructions are checked.
pub fn from_bytes(bytes: &[u8]) -> Result<Vec<u32>> {
    let (chunks, rest) = bytes.as_chunks::<4>();
    ensure!(
        rest.is_empty() && chunks.len() >= HEADER_WORDS,
        InvalidArgument,
        "the SPIR-V has {} bytes; it must have a multiple of 4, and at least 20",
        bytes.len()
    );
    let read = if chunks[0] == MAGIC_NUMBER.to_be_bytes() { u32::from_be_bytes } else { u32::from_le_bytes };
    let words: Vec<u32> = chunks.iter().copied().map(read).collect();
    ensure!(words[0] == MAGIC_NUMBER, InvalidArgument, "the code starts with {:#010x}, so is not SPIR-V", words[0]);
    let (major, minor) = version(&words);
    ensure!(
        major == 1 && minor <= 6,
        InvalidArgument,
        "the SPIR-V has version {major}.{minor}; 1.0 to 1.6 are accepted"
    );
    limits::check("the SPIR-V id bound", words[3] as usize, limits::SPIRV_IDS)?;

    let end = HEADER_WORDS + instructions(&words).map(<[u32]>::len).sum::<usize>();
    if let Some(first) = words.get(end) {
        let (claimed, left) = (first >> 16, words.len() - end);
        fail!(
            InvalidArgument,
            "the SPIR-V instruction at word {end} has a length of {claimed}, with {left} words left"
        );
    }
    check_types(&words)?;
    check_constants(&words)?;
    Ok(words)
}

/// Forty structures that each hold the last one twice would keep a validator busy for hours, and so
/// would a long chain of arrays or pointers.
fn check_types(words: &[u32]) -> Result<()> {
    let [mut counts, mut depths] = [(); 2].map(|()| naga::FastHashMap::<u32, usize>::default());
    for instruction in instructions(words) {
        let (id, parts) = match (opcode(instruction), instruction) {
            (Some(Op::TypeStruct), [_, id, members @ ..]) => (id, members),
            (Some(Op::TypeArray | Op::TypeRuntimeArray), [_, id, element, ..]) => (id, std::slice::from_ref(element)),
            (Some(Op::TypePointer), [_, id, _, target]) => (id, std::slice::from_ref(target)),
            _ => continue,
        };
        let depth = 1 + parts.iter().filter_map(|part| depths.get(part)).max().unwrap_or(&0);
        limits::check("the nesting of SPIR-V types", depth, limits::TYPE_DEPTH)?;
        depths.insert(*id, depth);
        if opcode(instruction) == Some(Op::TypePointer) {
            continue;
        }
        let count = parts.iter().map(|part| counts.get(part).unwrap_or(&0) + 1).sum();
        limits::check("the number of members in one type", count, limits::TYPE_PARTS)?;
        counts.insert(*id, count);
    }
    Ok(())
}

/// As with types, each constant can be twice the size of the last.
fn check_constants(words: &[u32]) -> Result<()> {
    let mut counts = naga::FastHashMap::<u32, usize>::default();
    for instruction in instructions(words) {
        if let (Some(Op::ConstantComposite | Op::SpecConstantComposite), [_, _, id, parts @ ..]) =
            (opcode(instruction), instruction)
        {
            let count = parts.iter().map(|part| counts.get(part).unwrap_or(&1)).sum();
            limits::check("the number of values in one constant", count, limits::CONSTANT_PARTS)?;
            counts.insert(*id, count);
        }
    }
    Ok(())
}

pub fn version(words: &[u32]) -> (u8, u8) {
    ((words[1] >> 16) as u8, (words[1] >> 8) as u8)
}

/// By the generator word, which older releases wrote without its shift.
pub fn is_from_mlir(words: &[u32]) -> bool {
    const MLIR: u32 = 22;
    words[2] == MLIR || words[2] >> 16 == MLIR
}

/// Each instruction's words, up to the first whose length is impossible.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = &[u32]> + Clone {
    let mut rest = &words[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let length = (rest.first()? >> 16) as usize;
        rest.split_off(..length).filter(|_| length > 0)
    })
}

pub fn opcode(instruction: &[u32]) -> Option<Op> {
    Op::from_u32(instruction[0] & 0xFFFF)
}

/// An instruction's words.
pub fn instruction(op: Op, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
}

/// The literal string that `words` start with.
pub fn string(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
