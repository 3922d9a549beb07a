//! Collective channels. Halyard's device has none; a host's may.

use super::enums::*;
use crate::base::{ByteSpan, ConstByteSpan, RawStatus, Result, StringView};

#[doc(alias = "iree_hal_channel_flags_t")]
pub type ChannelFlags = u32;
#[doc(alias = "iree_hal_collective_kind_t")]
pub type CollectiveKind = u8;
#[doc(alias = "iree_hal_collective_reduction_t")]
pub type CollectiveReduction = u8;
#[doc(alias = "iree_hal_collective_element_type_t")]
pub type CollectiveElement = u8;

#[doc(alias = "iree_hal_channel_params_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ChannelParams {
    flags: ChannelFlags,
    id: ConstByteSpan,
    group: StringView,
    rank: i32,
    count: i32,
}

#[doc(alias = "iree_hal_channel_vtable_t")]
#[repr(C)]
pub struct ChannelVtable {
    pub destroy: Option<unsafe extern "C" fn(channel: *mut Channel)>,
    pub split: Option<
        unsafe extern "C" fn(
            base_channel: *mut Channel,
            color: i32,
            key: i32,
            flags: ChannelFlags,
            out_split_channel: *mut *mut Channel,
        ) -> RawStatus,
    >,
    pub query_rank_and_count:
        Option<unsafe extern "C" fn(channel: *const Channel, out_rank: *mut i32, out_count: *mut i32)>,
}

opaque! {
    #[doc(alias = "iree_hal_channel_t")]
    struct Channel(ChannelVtable)
}

impl Channel {
    pub fn rank_and_count(&self) -> Result<(i32, i32)> {
        let (mut rank, mut count) = (0, 0);
        slot!(self, query_rank_and_count, &mut rank, &mut count);
        Ok((rank, count))
    }
}

#[doc(alias = "iree_hal_channel_provider_vtable_t")]
#[repr(C)]
pub struct ChannelProviderVtable {
    pub destroy: Option<unsafe extern "C" fn(channel_provider: *mut ChannelProvider)>,
    pub query_default_rank_and_count: Option<
        unsafe extern "C" fn(
            channel_provider: *mut ChannelProvider,
            out_rank: *mut i32,
            out_count: *mut i32,
        ) -> RawStatus,
    >,
    pub exchange_default_id:
        Option<unsafe extern "C" fn(channel_provider: *mut ChannelProvider, id: ByteSpan) -> RawStatus>,
}

opaque! {
    #[doc(alias = "iree_hal_channel_provider_t")]
    struct ChannelProvider(ChannelProviderVtable)
}

/// cbindgen:no-export
#[doc(alias = "iree_hal_collective_op_t")]
#[repr(C, align(4))]
#[derive(Clone, Copy)]
pub struct CollectiveOp {
    pub kind: CollectiveKind,
    reduction: CollectiveReduction,
    element_type: CollectiveElement,
    reserved: u8,
}

const KINDS: [&str; 9] =
    ["all_gather", "all_reduce", "all_to_all", "broadcast", "reduce", "reduce_scatter", "send", "recv", "send_recv"];
const REDUCTIONS: [&str; 6] = ["", "sum", "product", "minimum", "maximum", "average"];
const ELEMENTS: [(&str, usize); 12] = [
    ("si8", 1),
    ("ui8", 1),
    ("si16", 2),
    ("ui16", 2),
    ("si32", 4),
    ("ui32", 4),
    ("si64", 8),
    ("ui64", 8),
    ("f16", 2),
    ("f32", 4),
    ("f64", 8),
    ("bf16", 2),
];

pub fn element_size(element_type: CollectiveElement) -> usize {
    ELEMENTS.get(usize::from(element_type)).map_or(0, |element| element.1)
}

impl CollectiveOp {
    fn reduces(self) -> bool {
        matches!(self.kind, COLLECTIVE_KIND_ALL_REDUCE | COLLECTIVE_KIND_REDUCE | COLLECTIVE_KIND_REDUCE_SCATTER)
    }

    pub fn name(self) -> Option<String> {
        let (kind, element) = (KINDS.get(usize::from(self.kind))?, ELEMENTS.get(usize::from(self.element_type))?.0);
        let reduction = REDUCTIONS.get(usize::from(self.reduction))?;
        Some(if self.reduces() {
            format!("iree_hal_collective_{kind}_{reduction}_{element}")
        } else {
            format!("iree_hal_collective_{kind}_{element}")
        })
    }

    pub fn check(self) -> Result<()> {
        let Self { kind, reduction, element_type, .. } = self;
        ensure!(
            self.name().is_some(),
            InvalidArgument,
            "collective kind {kind}, reduction {reduction} or element type {element_type} is unknown"
        );
        ensure!(
            self.reduces() || reduction == 0,
            InvalidArgument,
            "collective kind {kind} takes no reduction, and has {reduction}"
        );
        Ok(())
    }
}
