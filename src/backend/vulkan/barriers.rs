//! Works out exact barriers. One from compute to compute costs less than half of a memory-wide
//! one, so each is emitted only before a command that needs it, and names only what came earlier.

use ash::vk::{AccessFlags as Access, PipelineStageFlags as Stages};

#[derive(Clone, Copy)]
pub enum Stage {
    Compute,
    Transfer,
    /// The reading of an indirect dispatch's counts.
    Indirect,
    Host,
}

/// One side of a barrier.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    pub stages: Stages,
    pub access: Access,
}

impl Scope {
    fn include(&mut self, other: Self) {
        self.stages |= other.stages;
        self.access |= other.access;
    }
}

impl Stage {
    /// The stage with its writes, and its reads.
    fn accesses(self) -> (Scope, Access) {
        let (stages, access, reads) = match self {
            Self::Compute => (Stages::COMPUTE_SHADER, Access::SHADER_WRITE, Access::SHADER_READ | Access::UNIFORM_READ),
            Self::Transfer => (Stages::TRANSFER, Access::TRANSFER_WRITE, Access::TRANSFER_READ),
            Self::Indirect => (Stages::DRAW_INDIRECT, Access::NONE, Access::INDIRECT_COMMAND_READ),
            Self::Host => (Stages::HOST, Access::NONE, Access::HOST_READ),
        };
        (Scope { stages, access }, reads)
    }
}

pub struct Barrier {
    pub source: Scope,
    pub target: Scope,
}

#[derive(Clone, Default)]
pub struct Barriers {
    /// What has run since the latest call of `separate`.
    recent: Scope,
    /// For each stage, what it has been told to wait for and has not yet.
    owed: [Scope; 4],
}

impl Barriers {
    /// For when anything may have come before.
    pub fn unknown() -> Self {
        let mut barriers = Self::default();
        for stage in [Stage::Compute, Stage::Transfer, Stage::Indirect] {
            barriers.enter(stage);
        }
        barriers.separate();
        barriers
    }

    /// What follows must wait for what came before.
    pub fn separate(&mut self) {
        let recent = std::mem::take(&mut self.recent);
        self.owed.iter_mut().for_each(|owed| owed.include(recent));
    }

    /// Notes a command, and gives the barrier that must come before it.
    pub fn enter(&mut self, stage: Stage) -> Option<Barrier> {
        let (writes, reads) = stage.accesses();
        if !matches!(stage, Stage::Host) {
            self.recent.include(writes);
        }
        let source = std::mem::take(&mut self.owed[stage as usize]);
        let target = Scope { access: writes.access | reads, ..writes };
        (!source.stages.is_empty()).then_some(Barrier { source, target })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_waits_for_work_from_before_several_barriers() {
        let mut barriers = Barriers::default();
        assert!(barriers.enter(Stage::Transfer).is_none());
        barriers.separate();
        assert_eq!(barriers.enter(Stage::Compute).unwrap().source.stages, Stages::TRANSFER);
        assert!(barriers.enter(Stage::Compute).is_none());
        barriers.separate();
        assert_eq!(barriers.enter(Stage::Compute).unwrap().source.stages, Stages::COMPUTE_SHADER);
        assert_eq!(barriers.enter(Stage::Transfer).unwrap().source.stages, Stages::TRANSFER | Stages::COMPUTE_SHADER);
    }
}
