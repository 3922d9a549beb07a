//! Damage that keeps enough of a file's structure to get past its first checks.

use std::ops::Range;

const EDGES: [u64; 9] = [0, 1, 0xFF, 0xFFFF, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF, 1 << 60, u64::MAX];
const SPIRV_MAGIC: [u8; 4] = rspirv::spirv::MAGIC_NUMBER.to_le_bytes();

/// The same seed gives the same numbers everywhere.
pub struct Random(blake3::OutputReader);

impl Random {
    pub fn new(seed: &[u8]) -> Self {
        Self(blake3::Hasher::new().update(seed).finalize_xof())
    }

    pub fn below(&mut self, limit: usize) -> usize {
        let mut word = [0; 4];
        self.0.fill(&mut word);
        u32::from_le_bytes(word) as usize % limit
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}

/// Makes one change.
pub fn once(bytes: &mut Vec<u8>, random: &mut Random) {
    if bytes.len() < 32 {
        bytes.push(random.below(256) as u8);
    } else if bytes.starts_with(&SPIRV_MAGIC) && random.below(8) > 0 {
        let mut words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        spirv(&mut words, random);
        *bytes = words.into_iter().flat_map(u32::to_le_bytes).collect();
    } else if !bytes.contains(&0) && random.below(8) > 0 {
        text(bytes, random);
    } else {
        binary(bytes, random);
    }
}

fn binary(bytes: &mut [u8], random: &mut Random) {
    let [at, other] = [(); 2].map(|()| random.below(bytes.len() - 8) & !3);
    match random.below(4) {
        0 => bytes[at + random.below(4)] ^= 1 << random.below(8),
        1 => bytes[at] = bytes[at].wrapping_add(1),
        2 => bytes.copy_within(other..other + 4, at),
        _ => {
            let width = 4 << random.below(2);
            bytes[at..at + width].copy_from_slice(&random.pick(&EDGES).to_le_bytes()[..width]);
        }
    }
}

/// Changes a token to another that starts like it, or to an awkward number, or moves a line.
fn text(bytes: &mut Vec<u8>, random: &mut Random) {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let by_line = random.below(4) == 0;
    let joined = |a: &u8, b: &u8| if by_line { *a != b'\n' } else { in_word(a) && in_word(b) };
    let mut pieces: Vec<&[u8]> = bytes.chunk_by(joined).collect();
    let class = |piece: &[u8]| (in_word(&piece[0]), piece[0].is_ascii_digit(), piece[0].is_ascii_whitespace());
    let (model, number) = (random.pick(&pieces), random.pick(&EDGES).to_string());
    let alike: Vec<_> = (0..pieces.len()).filter(|&index| class(pieces[index]) == class(model)).collect();
    let at = random.pick(&alike);
    match random.below(4) {
        0 if by_line => pieces.insert(at, model),
        1 if by_line => pieces[at] = &[],
        0 | 1 if model[0].is_ascii_digit() => pieces[at] = number.as_bytes(),
        _ => pieces[at] = model,
    }
    *bytes = pieces.concat();
}

fn spirv(words: &mut Vec<u32>, random: &mut Random) {
    let (mut lines, mut start) = (Vec::<Range<usize>>::new(), 5);
    while let Some(end) = words.get(start).map(|word| start + (word >> 16) as usize)
        && end > start
        && end <= words.len()
    {
        lines.push(start..end);
        start = end;
    }
    if lines.is_empty() {
        return;
    }
    let line = random.pick(&lines);
    let alike: Vec<_> = lines.iter().filter(|other| words[other.start] == words[line.start]).cloned().collect();
    let (twin, place) = (random.pick(&alike), line.len() - 1 - random.below(line.len().max(2) - 1));
    let at = line.start + place;
    match random.below(12) {
        0..=3 => words[at] = words[twin.start + place],
        4 => words[at] = random.below(words[3].max(1) as usize) as u32,
        5 => words[at] = words[at].wrapping_add(random.below(9) as u32).wrapping_sub(4),
        6 => words[at] = random.pick(&EDGES) as u32,
        7 | 8 => words[line.start] = words[line.start].wrapping_add(random.below(25) as u32).wrapping_sub(12),
        9 => drop(words.drain(line)),
        10 => {
            // A copy gets a new id, in one of the two places where a result can be.
            let mut copy = words[line].to_vec();
            if let Some(result) = copy.get_mut(1 + random.below(3)) {
                (*result, words[3]) = (words[3], words[3].wrapping_add(1));
            }
            words.splice(twin.end..twin.end, copy);
        }
        _ if line.len() > 1 && random.below(2) == 0 => {
            words[line.start] -= 1 << 16;
            words.remove(at);
        }
        _ => {
            words[line.start] = words[line.start].wrapping_add(1 << 16);
            words.insert(line.end, words[at]);
        }
    }
}
