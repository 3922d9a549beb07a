//! A module that has been read, with its outline.

use super::outline::Outline;
use crate::program::WgslModule;

#[derive(Clone, Copy)]
pub struct WgslView<'a> {
    pub module: &'a WgslModule,
    pub outline: &'a Outline,
}
