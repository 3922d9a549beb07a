//! Which barriers a list keeps, and when it is encoded.

use super::fixture::{Action, Fixture, SIZE, barriers};
use crate::backend::fake::{Fake, Random};
use crate::backend::{Command, MemoryClass, Pipeline};
use crate::device::Recorder;
use crate::device::footprint::Access;
use crate::device::memory::Slice;
use crate::device::record::ordering::{Step, levels};
use crate::device::record::{Call, CommandBuffer};
use std::sync::Arc;

fn update(slot: usize, salt: u32) -> Action {
    Action::Dispatch(0..4, 4 + 4 * slot..8 + 4 * slot, salt)
}

#[test]
fn interleaved_chains_share_their_barriers() {
    let fixture = Fixture::new();
    let chains =
        |count: usize| barriers(&fixture.list(&(0..400).map(|it| update(it % count, 0)).collect::<Vec<_>>(), false));
    assert_eq!([chains(2), chains(8), chains(50)], [199, 49, 7]);
}

#[test]
fn each_kind_of_conflict_keeps_its_barrier_and_nothing_else_does() {
    let (fixture, fill, copy) = (Fixture::new(), |range| Action::Fill(range, 1), Action::Copy);
    for (first, second, kept) in [
        (fill(0..8), copy(7..9, 32), 1),
        (copy(7..9, 32), fill(0..8), 1),
        (fill(0..8), fill(4..12), 1),
        (fill(0..8), copy(8..12, 32), 0),
        (copy(0..8, 16), copy(0..8, 32), 0),
    ] {
        // The last command is apart from both, so that the list is not a plain chain.
        assert_eq!(
            barriers(&fixture.list(&[first.clone(), second.clone(), fill(64..68)], false)),
            kept,
            "{first:?} {second:?}"
        );
    }
}

#[test]
fn commands_that_the_caller_left_unordered_get_no_barrier() {
    let fixture = Fixture::new();
    let mut recorder = Recorder::new(fixture.queue.gpu.clone(), false);
    fixture.record(&mut recorder, &update(9, 0));
    recorder.barrier();
    (0..3000).for_each(|salt| fixture.record(&mut recorder, &update(0, salt)));
    // One parts the first two windows, since the first has two epochs.
    assert_eq!(barriers(&recorder.finish()), 1);
}

#[test]
fn a_kernel_that_follows_addresses_is_ordered_with_everything() {
    let mut fixture = Fixture::new();
    let actions = [Action::Fill(64..68, 1), update(0, 0), Action::Fill(128..132, 1), Action::Fill(192..196, 1)];
    assert_eq!(barriers(&fixture.list(&actions, false)), 0);
    let Pipeline { follows_addresses, .. } = Arc::get_mut(&mut fixture.pipeline).unwrap();
    *follows_addresses = true;
    assert_eq!(barriers(&fixture.list(&actions, false)), 2);
}

#[test]
fn taking_out_any_barrier_that_is_left_gives_wrong_bytes() {
    let actions: Vec<_> = (0..12).map(|salt| update(salt as usize % 3, salt)).collect();
    let mut expected = vec![0; SIZE];
    actions.iter().for_each(|action| action.apply(&mut expected));
    let is_right = |seed, removed: Option<usize>| {
        let fixture = Fixture::on(Fake::new(seed, true, true));
        let mut list = fixture.list(&actions, false);
        let commands = &mut Arc::get_mut(&mut list).unwrap().commands.items;
        let positions: Vec<_> = (0..commands.len()).filter(|&at| matches!(commands[at], Command::Barrier)).collect();
        assert_eq!(positions.len(), 3);
        removed.map(|which| commands.remove(positions[which]));
        fixture.queue.run(list).unwrap();
        fixture.read(0..SIZE) == expected
    };
    assert!((0..8).all(|seed| is_right(seed, None)));
    assert!((0..3).all(|removed| !(0..8).all(|seed| is_right(seed, Some(removed)))));
}

#[test]
fn levels_order_every_conflict_across_windows() {
    for seed in 0..20 {
        let (mut random, mut steps, mut accesses) = (Random::new(seed), Vec::<Step>::new(), Vec::new());
        let (rarity, spread) = (1 + random.below(600), 1 << (4 + random.below(12)));
        for _ in 0..1500 {
            let epoch = steps.last().map_or(0, |step| step.epoch) + usize::from(random.below(rarity) < 2);
            let first = accesses.len();
            for _ in 0..random.below(4) {
                let start = random.below(spread) as u64;
                accesses.push(Access { range: start..start + random.below(8) as u64, is_write: random.below(2) == 0 });
            }
            steps.push(Step { epoch, accesses: first..accesses.len() });
        }
        let levels = levels(&steps, &accesses);
        let of = |index: usize| accesses[steps[index].accesses.clone()].iter();
        for (later, earlier) in (0..steps.len()).flat_map(|later| (0..later).map(move |earlier| (later, earlier))) {
            if of(later).any(|access| of(earlier).any(|other| access.conflicts_with(other))) {
                let least = levels[earlier] + usize::from(steps[earlier].epoch < steps[later].epoch);
                assert!(levels[later] >= least, "seed {seed}: steps {earlier} and {later}");
            }
        }
    }
}

#[test]
fn a_binding_table_that_comes_again_is_not_encoded_again_and_is_not_kept() {
    let fixture = Fixture::new();
    let gpu = &fixture.queue.gpu;
    let mut commands = CommandBuffer::new(gpu.clone(), false, 2).unwrap();
    commands.begin().unwrap();
    let slot = |commands: &CommandBuffer, slot, offset| commands.slot(slot, offset, 4).unwrap();
    commands.call(Call::Update(vec![1, 2, 3, 4], slot(&commands, 0, 0))).unwrap();
    commands.call(Call::Barrier).unwrap();
    commands.call(Call::Copy(slot(&commands, 1, 0), slot(&commands, 1, 4))).unwrap();
    commands.end().unwrap();

    let mut run =
        |table: [Slice; 2]| fixture.queue.run(commands.list(&|slot| Ok(table[slot as usize]), false).unwrap());
    let (whole, part) = (Slice::own(&fixture.memory), |offset| Slice::own(&fixture.memory).part(offset, 8).unwrap());
    for _ in 0..5 {
        fixture.queue.write(whole, &[9; 64], super::fixture::patience()).unwrap();
        // Only the first table has its slots overlap, and needs the barrier.
        run([part(0), part(0)]).and(run([part(16), part(32)])).unwrap();
        assert_eq!(
            [fixture.read(0..8), fixture.read(16..24), fixture.read(32..40)],
            [[1, 2, 3, 4, 1, 2, 3, 4], [1, 2, 3, 4, 9, 9, 9, 9], [9; 8]]
        );
    }
    assert_eq!(fixture.fake.state().encodings, 2);

    // The pool hands the same range out each time, which it could not if a replay kept it.
    for _ in 0..5 {
        let fresh = gpu.allocate(MemoryClass::Device, 8).unwrap();
        run([Slice::own(&fresh); 2]).unwrap();
    }
    assert_eq!(fixture.fake.state().encodings, 3);
}
