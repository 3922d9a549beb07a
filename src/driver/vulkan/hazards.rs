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

const STAGES: [(Stages, Access, Access); 4] = [
    (
        Stages::COMPUTE_SHADER,
        Access::SHADER_WRITE,
        Access::from_raw(Access::SHADER_READ.as_raw() | Access::UNIFORM_READ.as_raw()),
    ),
    (Stages::TRANSFER, Access::TRANSFER_WRITE, Access::TRANSFER_READ),
    (Stages::DRAW_INDIRECT, Access::NONE, Access::INDIRECT_COMMAND_READ),
    (Stages::HOST, Access::NONE, Access::HOST_READ),
];

pub struct Barrier {
    pub source: (Stages, Access),
    pub target: (Stages, Access),
}

#[derive(Clone, Default)]
pub struct Hazards {
    /// What has run since the list's latest barrier.
    recent: (Stages, Access),
    /// For each stage, what it has been told to wait for and has not yet.
    owed: [(Stages, Access); STAGES.len()],
}

impl Hazards {
    /// For when anything may have come before.
    pub fn unknown() -> Self {
        let mut hazards = Self::default();
        for stage in [Stage::Compute, Stage::Transfer, Stage::Indirect] {
            hazards.enter(stage);
        }
        hazards.separate();
        hazards
    }

    /// What follows must wait for what came before.
    pub fn separate(&mut self) {
        let (stages, writes) = std::mem::take(&mut self.recent);
        for owed in &mut self.owed {
            *owed = (owed.0 | stages, owed.1 | writes);
        }
    }

    /// Notes a command, and gives the barrier that must come before it.
    pub fn enter(&mut self, stage: Stage) -> Option<Barrier> {
        let (stages, writes, reads) = STAGES[stage as usize];
        if !matches!(stage, Stage::Host) {
            self.recent = (self.recent.0 | stages, self.recent.1 | writes);
        }
        let source = std::mem::take(&mut self.owed[stage as usize]);
        (!source.0.is_empty()).then_some(Barrier { source, target: (stages, reads | writes) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_waits_for_work_from_before_several_barriers() {
        let mut hazards = Hazards::default();
        assert!(hazards.enter(Stage::Transfer).is_none());
        hazards.separate();
        assert_eq!(hazards.enter(Stage::Compute).unwrap().source.0, Stages::TRANSFER);
        assert!(hazards.enter(Stage::Compute).is_none());
        hazards.separate();
        assert_eq!(hazards.enter(Stage::Compute).unwrap().source.0, Stages::COMPUTE_SHADER);
        assert_eq!(hazards.enter(Stage::Transfer).unwrap().source.0, Stages::TRANSFER | Stages::COMPUTE_SHADER);
    }
}
