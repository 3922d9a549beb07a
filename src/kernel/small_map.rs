//! A map that allocates nothing while it is small, since a launch makes several.

use smallvec::SmallVec;

/// Sorted by key.
#[derive(Clone)]
pub struct SmallMap<K, V, const INLINE: usize>(SmallVec<[(K, V); INLINE]>);

impl<K, V, const INLINE: usize> Default for SmallMap<K, V, INLINE> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<K: Ord, V, const INLINE: usize> SmallMap<K, V, INLINE> {
    fn search(&self, key: &K) -> Result<usize, usize> {
        self.0.binary_search_by(|(known, _)| known.cmp(key))
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.search(key).ok().map(|index| &self.0[index].1)
    }

    pub fn insert(&mut self, key: K, value: V) {
        match self.search(&key) {
            Ok(index) => self.0[index].1 = value,
            Err(index) => self.0.insert(index, (key, value)),
        }
    }

    pub fn get_or_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        let index = self.search(&key).inspect_err(|&index| self.0.insert(index, (key, V::default())));
        &mut self.0[index.unwrap_or_else(|index| index)].1
    }
}
