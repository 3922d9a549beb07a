//! Cuts a launch into dispatches that the kernel and the device can run.

use crate::backend::Properties;
use crate::base::Result;
use crate::program::{EntryPoint, Place, Supply};

/// How much of a kernel to run.
#[derive(Clone, Copy, Debug)]
pub enum Launch<'a> {
    /// This many workgroups, of the size that the kernel declares or has been specialised to.
    Groups([u32; 3]),
    /// An NDRange of 1 to 3 axes.
    Range {
        /// How many invocations.
        global: &'a [usize],
        /// The workgroup size. Without one, the kernel's own is used, or else one is chosen.
        local: Option<&'a [usize]>,
        /// The first global id.
        offset: Option<&'a [usize]>,
    },
}

/// The count that every device allows along an axis.
const FOLD_LIMIT: u32 = 65_535;
const MAX_DISPATCHES: usize = 4096;
/// A chosen workgroup has at most this many invocations, and is poor with fewer than `POOR_GROUP`.
const GOOD_GROUP: u32 = 256;
const POOR_GROUP: u32 = 32;

pub struct Plan {
    pub dimensions: u32,
    pub global: [u64; 3],
    pub local: [u32; 3],
    pub offset: [u64; 3],
    pub parts: Parts,
}

pub type Parts = smallvec::SmallVec<[Part; 1]>;

/// One dispatch.
pub struct Part {
    pub first_group: [u64; 3],
    pub groups: [u32; 3],
    pub local: [u32; 3],
}

/// What the values that a kernel is supplied with allow.
#[derive(Default)]
struct Abilities {
    /// By axis: its workgroup size can be chosen.
    resizes: [bool; 3],
    /// By axis.
    offsets: [bool; 3],
    /// It can be told which part of a range it is running.
    splits: bool,
    folds: bool,
}

impl Abilities {
    fn of(entry: &EntryPoint) -> Self {
        let mut can = Self::default();
        for supplied in &entry.supplied {
            match supplied.value {
                Supply::LocalSize(axis) => can.resizes[axis] |= matches!(supplied.place, Place::Specialization { .. }),
                Supply::GlobalOffset(axis) => can.offsets[axis] = true,
                Supply::RegionOffset(axis) => (can.offsets[axis], can.splits) = (true, true),
                Supply::RegionGroupOffset(_) => can.splits = true,
                Supply::LastGroupX => can.folds = true,
                _ => {}
            }
        }
        can
    }
}

impl Plan {
    /// `declared` is the workgroup size in the code, and `is_settled` says that the caller specialised it.
    pub fn new(
        launch: Launch,
        entry: &EntryPoint,
        (declared, is_settled): ([u32; 3], bool),
        device: &Properties,
    ) -> Result<Self> {
        let can = Abilities::of(entry);
        let own = entry.required_workgroup_size.filter(|_| !is_settled).unwrap_or(declared);
        let mut plan = Self { dimensions: 3, global: [1; 3], local: own, offset: [0; 3], parts: Parts::new() };
        match launch {
            Launch::Groups(groups) => {
                plan.global = [0, 1, 2].map(|axis| u64::from(groups[axis]) * u64::from(own[axis]))
            }
            Launch::Range { global, local, offset } => {
                let count = global.len();
                ensure!((1..=3).contains(&count), InvalidArgument, "a range has 1 to 3 axes, not {count}");
                plan.dimensions = count as u32;
                plan.global = axes("global size", global, count, 1)?.map(u64::from);
                plan.offset = axes("offset", offset.unwrap_or(&[0; 3][..count]), count, 0)?.map(u64::from);
                if let Some(local) = local {
                    plan.local = axes("local size", local, count, 1)?;
                } else if !is_settled && entry.required_workgroup_size.is_none() && own == [1; 3] {
                    plan.local = choose_local(plan.global, &can, device);
                }
                plan.check_ids(&can)?;
            }
        }
        plan.check_local(entry, declared, &can)?;
        if !plan.global.contains(&0) {
            plan.parts = plan.cut(&can, device.max_workgroup_count)?;
        }
        Ok(plan)
    }

    pub fn group_count(&self, axis: usize) -> u64 {
        self.global[axis].div_ceil(self.local[axis].into())
    }

    fn check_ids(&self, can: &Abilities) -> Result<()> {
        let Self { global, offset, .. } = self;
        ensure!(
            (0..3).all(|axis| offset[axis] == 0 || can.offsets[axis]),
            Unimplemented,
            "the global offset is {offset:?}, and the kernel was compiled without support for one \
             (clspv's option is -global-offset)"
        );
        ensure!(
            (0..3).all(|axis| offset[axis] + global[axis] <= 1 << 32),
            OutOfRange,
            "a range of {global:?} from {offset:?} has global ids over the limit of {}",
            u32::MAX
        );
        Ok(())
    }

    fn check_local(&self, entry: &EntryPoint, declared: [u32; 3], can: &Abilities) -> Result<()> {
        let Self { global, local, .. } = *self;
        ensure!(!local.contains(&0), InvalidArgument, "the local size {local:?} has a zero");
        let possible = [0, 1, 2].map(|axis| if can.resizes[axis] { local[axis] } else { declared[axis] });
        let required = entry.required_workgroup_size.unwrap_or(possible);
        ensure!(
            local == required,
            InvalidArgument,
            "the local size is {local:?}, and the kernel requires {required:?}"
        );
        ensure!(
            (0..3).all(|axis| global[axis].is_multiple_of(local[axis].into()) || can.splits && can.resizes[axis]),
            InvalidArgument,
            "the global size {global:?} is not a multiple of the local size {local:?}, and the kernel was compiled \
             without support for non-uniform workgroups"
        );
        Ok(())
    }

    fn cut(&self, can: &Abilities, limits: [u32; 3]) -> Result<Parts> {
        let counts = [0, 1, 2].map(|axis| self.group_count(axis));
        let too_many = || error!(OutOfRange, "{counts:?} workgroups are over the device's limit of {limits:?}");
        if !can.splits {
            let counts = if can.folds { fold(counts, limits[0].min(FOLD_LIMIT))? } else { counts };
            let fits = (0..3).all(|axis| counts[axis] <= limits[axis].into());
            let part = Part { first_group: [0; 3], groups: counts.map(|count| count as u32), local: self.local };
            return if fits { Ok([part].into()) } else { Err(too_many()) };
        }
        let [xs, ys, zs] = [0, 1, 2].map(|axis| stretches(self.global[axis], self.local[axis], limits[axis]));
        if xs.len().saturating_mul(ys.len()).saturating_mul(zs.len()) > MAX_DISPATCHES {
            return Err(too_many());
        }
        let mut parts = Parts::new();
        for z in &zs {
            for y in &ys {
                parts.extend(xs.iter().map(|x| Part {
                    first_group: [x.0, y.0, z.0],
                    groups: [x.1, y.1, z.1],
                    local: [x.2, y.2, z.2],
                }));
            }
        }
        Ok(parts)
    }
}

fn axes(what: &str, values: &[usize], count: usize, rest: u32) -> Result<[u32; 3]> {
    ensure!(values.len() == count, InvalidArgument, "the {what} has {} axes, and the range {count}", values.len());
    let mut axes = [rest; 3];
    for (axis, &value) in axes.iter_mut().zip(values) {
        let over = |_| error!(OutOfRange, "the {what} {values:?} is over the limit of {}", u32::MAX);
        *axis = value.try_into().map_err(over)?;
    }
    Ok(axes)
}

/// Prefers sizes that divide the range, since a remainder costs a second pipeline.
fn choose_local(global: [u64; 3], can: &Abilities, device: &Properties) -> [u32; 3] {
    let choose = |must_divide: bool| {
        let mut room = GOOD_GROUP.min(device.max_invocations);
        [0, 1, 2].map(|axis| {
            let most = if can.resizes[axis] { room.min(device.max_workgroup_size[axis]) } else { 1 };
            let suits = |&size: &u32| {
                if must_divide { global[axis].is_multiple_of(size.into()) } else { u64::from(size) <= global[axis] }
            };
            let size = (1..=most).rev().find(suits).unwrap_or(1);
            room /= size;
            size
        })
    };
    let dividing = choose(true);
    if can.splits && dividing.iter().product::<u32>() < POOR_GROUP { choose(false) } else { dividing }
}

fn fold([x, y, z]: [u64; 3], limit: u32) -> Result<[u64; 3]> {
    ensure!(z == 1, InvalidArgument, "the kernel uses z to count on along x, so it takes 1 workgroup there, not {z}");
    let layers = x.div_ceil(limit.into());
    Ok([x.div_ceil(layers), y, layers])
}

/// Along one axis, each dispatch's first group, count of groups and local size.
fn stretches(global: u64, local: u32, limit: u32) -> Vec<(u64, u32, u32)> {
    let (whole, rest) = (global / u64::from(local), (global % u64::from(local)) as u32);
    let firsts = (0..whole).step_by(limit as usize).take(MAX_DISPATCHES + 1);
    let full = firsts.map(|first| (first, (whole - first).min(limit.into()) as u32, local));
    full.chain((rest > 0).then_some((whole, 1, rest))).collect()
}
