//! A provider's device, which each of its objects keeps alive, and its bind groups.

use super::provider::{Object, Provider, Resource};
use crate::Options;
use crate::backend::Properties;
use crate::base::Result;
use naga::FastHashMap;
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::sync::atomic::{AtomicU64, Ordering};

/// Past this many, the kept bind groups are dropped, since most of them are then of buffers that are gone.
const MAX_GROUPS: usize = 4096;
/// All that IREE's layouts can hold.
const MAX_CONSTANT_SIZE: u32 = 256;

/// A layout's id, and then each resource's id, offset and length.
pub type GroupKey = SmallVec<[u64; 25]>;

pub struct SharedDevice {
    groups: Mutex<FastHashMap<GroupKey, Object>>,
    pub provider: Box<dyn Provider>,
    pub properties: Properties,
    pub options: Options,
}

/// A number that no other object has had.
pub fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl SharedDevice {
    pub fn new(provider: Box<dyn Provider>, options: &Options) -> Self {
        let properties =
            Properties { max_push_constant_size: MAX_CONSTANT_SIZE, ..provider.description().properties.clone() };
        Self { groups: Mutex::default(), provider, properties, options: options.clone() }
    }

    /// A bind group, which is made only the first time that its key comes.
    pub fn group<'a>(
        &self,
        key: &GroupKey,
        layout: &Object,
        entries: impl Iterator<Item = (u32, Resource<'a>)>,
    ) -> Result<Object> {
        if let Some(group) = self.groups.lock().get(key) {
            return Ok(group.clone());
        }
        let group = self.provider.create_group(layout, &entries.collect::<SmallVec<[_; 8]>>())?;
        if self.groups.lock().len() >= MAX_GROUPS {
            self.forget_groups();
        }
        self.groups.lock().insert(key.clone(), group.clone());
        Ok(group)
    }

    /// Lets go of all that they refer to.
    pub fn forget_groups(&self) {
        let groups = std::mem::take(&mut *self.groups.lock());
        drop(groups);
    }
}
