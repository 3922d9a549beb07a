//! What a host's own cache provides. Both the options and the cache name it.

use super::Result;

/// Somewhere to keep entries. Names are a kind, a dash and 64 hex digits. Any thread may call it.
pub trait Store: Send + Sync + std::fmt::Debug {
    /// The bytes last stored under a name, if it still has them.
    fn load(&self, name: &str) -> Result<Option<Vec<u8>>>;
    /// Keeps bytes under a name.
    fn store(&self, name: &str, bytes: &[u8]) -> Result<()>;
}
