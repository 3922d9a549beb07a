//! Seeded programs over overlapping ranges, whose results must be those of running in order.

use super::fixture::{Action, Fixture, SIZE, finish, patience, random_range};
use crate::backend::fake::{Fake, Random};
use crate::device::memory::Slice;
use crate::device::queue::{Order, Semaphore, Timepoint, Timepoints, Work};

fn some_actions(random: &mut Random) -> Vec<Action> {
    let longest = if random.below(4) == 0 { 40 } else { 3 };
    (0..=random.below(longest)).map(|_| Action::random(random)).collect()
}

#[test]
fn one_thread_mixes_queue_calls_streams_replays_and_transfers() {
    for seed in 0..150 {
        let (fixture, mut random) = (Fixture::on(Fake::new(seed, seed % 2 == 0, seed % 3 != 0)), Random::new(seed));
        let (mut model, orders, replayed) = (vec![0; SIZE], [Order::QUEUE, Order::unique()], some_actions(&mut random));
        let (replay, mut ends) = (fixture.list(&replayed, true), Vec::new());
        for _ in 0..60 {
            let (mut actions, range, order) =
                (some_actions(&mut random), random_range(&mut random), orders[random.below(2)]);
            match random.below(8) {
                0 => assert_eq!(fixture.read(range.clone()), model[range], "seed {seed}"),
                1 => {
                    model[range.clone()].fill(random.below(256) as u8);
                    fixture.queue.write(Slice::own(&fixture.part(&range)), &model[range], patience()).unwrap();
                }
                choice => {
                    match choice {
                        2 => fixture.queue.run_alone(fixture.list(&actions, false)).unwrap(),
                        3 => {
                            let lists = [fixture.list(&actions, false), replay.clone()].into_iter().collect();
                            fixture.queue.submit(order, Timepoints::new(), Timepoints::new(), Work::Lists(lists));
                            actions.extend(replayed.clone());
                        }
                        _ => ends.push(fixture.submit(
                            order,
                            &ends[ends.len().saturating_sub(random.below(2))..],
                            &actions,
                        )),
                    }
                    actions.iter().for_each(|action| action.apply(&mut model));
                }
            }
        }
        assert_eq!(fixture.read(0..SIZE), model, "seed {seed}");
        ends.iter().try_for_each(finish).unwrap();
    }
}

#[test]
fn threads_submit_the_links_of_a_chain_in_any_order() {
    for seed in 0..40 {
        let (fixture, mut random, timeline) =
            (Fixture::on(Fake::new(seed, true, true)), Random::new(seed), Semaphore::new(0));
        let (mut links, mut model) =
            ((0..120).map(|value| (value, some_actions(&mut random))).collect::<Vec<_>>(), [0; SIZE]);
        links.iter().flat_map(|(_, actions)| actions).for_each(|action| action.apply(&mut model));
        (0..links.len()).for_each(|index| links.swap(index, index - random.below(index.min(12) + 1)));
        let at = |value| Timepoints::from_elem(Timepoint::new(&timeline, value), 1);
        let submit = |share: &[(u64, Vec<Action>)], order| {
            for (value, actions) in share {
                fixture.queue.submit(
                    order,
                    at(*value),
                    at(value + 1),
                    Work::Lists([fixture.list(actions, false)].into()),
                );
            }
        };
        std::thread::scope(|scope| {
            for (share, order) in links.chunks(30).zip([Order::QUEUE, Order::unique()].repeat(2)) {
                scope.spawn(move || submit(share, order));
            }
        });
        finish(&at(120)[0]).unwrap();
        assert_eq!(fixture.read(0..SIZE), model, "seed {seed}");
    }
}

#[test]
fn calls_and_transfers_of_several_threads_each_happen_whole() {
    for seed in 0..12 {
        let (fixture, shared) =
            (Fixture::on(Fake::new(seed, seed % 2 == 0, seed % 4 < 2)), Action::Dispatch(0..4, 4..8, 0));
        let work = |thread: usize| {
            let (own, mut model) = (Action::Dispatch(0..4, 8 + 4 * thread..12 + 4 * thread, 1), [0; SIZE]);
            for round in 0..50 {
                let actions = [own.clone(), shared.clone(), Action::Fill(64..128, round)];
                fixture.queue.run(fixture.list(&actions[..1 + usize::from(round % 2) * 2], false)).unwrap();
                own.apply(&mut model);
                assert_eq!(fixture.read(8 + 4 * thread..12 + 4 * thread), model[8 + 4 * thread..][..4], "seed {seed}");
                fixture.queue.write(Slice::own(&fixture.part(&(64..128))), &[thread as u8; 64], patience()).unwrap();
                let contested = fixture.read(64..128);
                assert_eq!(contested, [contested[0]; 64], "seed {seed}");
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|thread| drop(scope.spawn(move || work(thread)))));
        let mut model = [0; 8];
        (0..4 * 25).for_each(|_| shared.apply(&mut model));
        assert_eq!(fixture.read(0..8), model, "seed {seed}");
    }
}
