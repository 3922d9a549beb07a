//! Recording: each command is checked, reduced to what every back end can run, and ordered by what it touches.

mod builtins;
mod command_buffer;
mod dispatch;
pub(super) mod ordering;
mod player;
mod recorder;
mod replays;
mod resource;
mod transfers;

pub use command_buffer::CommandBuffer;
pub use player::{Call, Operand};
pub use recorder::Recorder;
pub use resource::{Resource, check_resource};
pub use transfers::check_copy;
