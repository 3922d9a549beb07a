//! Compiled models in the cache.
//!
//! A model can be larger than an entry, so its pieces are entries that are named by their own hashes. The entry
//! under the model's key lists those hashes.

use crate::Options;
use crate::cache::{Entry, Kind, MAX_ENTRY};

const PIECE: usize = MAX_ENTRY / 4;

fn entry<'a>(options: &'a Options, what: &str, hash: &[u8]) -> Option<Entry<'a>> {
    Entry::new(options, Kind::Translation, &[what.as_bytes(), hash])
}

pub fn load(options: &Options, key: blake3::Hash) -> Option<Vec<u8>> {
    let (hashes, mut model) = (entry(options, "model", key.as_bytes())?.load()?, Vec::new());
    for hash in hashes.chunks(blake3::OUT_LEN) {
        model.extend(entry(options, "piece", hash)?.load()?);
    }
    Some(model)
}

pub fn store(options: &Options, key: blake3::Hash, model: &[u8]) {
    let store_piece = |piece| {
        let hash = *blake3::hash(piece).as_bytes();
        entry(options, "piece", &hash).inspect(|entry| entry.store(piece));
        hash
    };
    let hashes: Vec<u8> = model.chunks(PIECE).flat_map(store_piece).collect();
    entry(options, "model", key.as_bytes()).inspect(|entry| entry.store(&hashes));
}
