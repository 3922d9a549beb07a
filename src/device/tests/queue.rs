//! Semaphores, failures, and what waits for what.

use super::fixture::{Action, Fixture, briefly, finish, patience};
use crate::backend::fake::Fake;
use crate::base::{Code, Result};
use crate::device::Recorder;
use crate::device::memory::Slice;
use crate::device::queue::{self, Order, Semaphore, Timepoint, Timepoints, Work};
use std::sync::mpsc;

fn fill(word: usize, byte: u8) -> [Action; 1] {
    [Action::Fill(4 * word..4 * word + 4, byte)]
}

fn is_late<T>(outcome: Result<T>) -> bool {
    outcome.is_err_and(|error| error.code() == Code::DeadlineExceeded)
}

#[test]
fn independent_work_runs_beside_earlier_work_and_is_signalled_after_it() {
    let fixture = Fixture::new();
    fixture.hold([true, false]);
    let (first, second) =
        (fixture.submit(Order::QUEUE, &[], &fill(0, 1)), fixture.submit(Order::QUEUE, &[], &fill(1, 2)));
    assert_eq!(fixture.read(4..8), [2; 4]);
    assert!(is_late(queue::finish(&second, briefly())));
    fixture.hold([false; 2]);
    finish(&second).unwrap();
    assert_eq!(first.own().unwrap().query().unwrap(), 1);
}

#[test]
fn another_order_is_signalled_first_unless_it_waits() {
    let fixture = Fixture::new();
    fixture.hold([true, false]);
    let slow = fixture.submit(Order::QUEUE, &[], &fill(0, 1));
    finish(&fixture.submit(Order::unique(), &[], &fill(1, 2))).unwrap();
    let follower = fixture.submit(Order::unique(), &[slow], &fill(2, 3));
    assert!(is_late(queue::finish(&follower, briefly())));
    fixture.hold([false; 2]);
    finish(&follower).unwrap();
}

#[test]
fn a_transfer_waits_only_for_the_work_that_touches_its_bytes() {
    for is_mapped in [true, false] {
        let fixture = Fixture::on(Fake::new(0, is_mapped, true));
        let write = |range, deadline| fixture.queue.write(Slice::own(&fixture.part(&range)), &[7; 4], deadline);
        fixture.hold([true, false]);
        fixture.submit(Order::QUEUE, &[], &[Action::Dispatch(0..4, 8..12, 0)]);
        write(4..8, patience()).unwrap();
        assert_eq!(fixture.read(0..8), [0, 0, 0, 0, 7, 7, 7, 7]);
        assert!(is_late(fixture.read_by(11..12, briefly())));
        assert!(is_late(write(0..4, briefly())));
        assert_eq!(fixture.fake.state().submitted[1] == 0, is_mapped);
    }
}

#[test]
fn a_failed_submission_fails_what_waits_for_it_and_nothing_else() {
    let fixture = Fixture::new();
    let gate = Semaphore::new(0);
    let failed = fixture.submit(Order::QUEUE, &[Timepoint::new(&gate, 1)], &fill(0, 1));
    let follower = fixture.submit(Order::QUEUE, &[failed], &fill(1, 2));
    fixture.fake.state().fails_next_submission = true;
    gate.signal(1).unwrap();
    assert_eq!(finish(&follower).unwrap_err().code(), Code::ResourceExhausted);
    finish(&fixture.submit(Order::QUEUE, &[], &fill(2, 3))).unwrap();
    assert_eq!(fixture.read(0..12), [0, 0, 0, 0, 0, 0, 0, 0, 3, 3, 3, 3]);
}

#[test]
fn a_lost_device_fails_running_and_parked_work_and_later_transfers() {
    let fixture = Fixture::new();
    fixture.hold([true; 2]);
    let running = fixture.submit(Order::QUEUE, &[], &fill(0, 1));
    let parked = fixture.submit(Order::QUEUE, &[Timepoint::new(&Semaphore::new(0), 1)], &fill(1, 2));
    fixture.fake.state().is_lost = true;
    for outcome in [finish(&running), finish(&parked), fixture.read_by(64..68, patience()).map(drop)] {
        assert_eq!(outcome.unwrap_err().code(), Code::Unavailable);
    }
}

#[test]
fn a_job_that_fails_on_one_semaphore_stops_listening_to_the_other() {
    let (fixture, far, cancel) = (Fixture::new(), Semaphore::new(0), Semaphore::new(0));
    let done = fixture.submit(Order::QUEUE, &[Timepoint::new(&far, 1), Timepoint::new(&cancel, 1)], &fill(0, 1));
    assert!(far.has_listeners());
    cancel.fail(error!(Cancelled, "by the test"));
    assert_eq!(finish(&done).unwrap_err().code(), Code::Cancelled);
    assert!(!far.has_listeners());
}

#[test]
fn a_long_chain_behind_a_gate_runs_in_order_and_holds_no_caller_up() {
    let (fixture, timeline) = (Fixture::new(), Semaphore::new(0));
    let (at, mut model) = (|value| Timepoints::from_elem(Timepoint::new(&timeline, value), 1), [0; 8]);
    fixture.hold([true; 2]);
    for link in 1..=1000 {
        let action = Action::Dispatch(0..4, 4..8, link);
        action.apply(&mut model);
        let work = Work::Lists([fixture.list(&[action], false)].into());
        fixture.queue.submit(Order::QUEUE, at(link.into()), at(u64::from(link) + 1), work);
    }
    timeline.signal(1).unwrap();
    fixture.hold([false; 2]);
    finish(&at(1001)[0]).unwrap();
    assert_eq!(fixture.read(0..8), model);
}

#[test]
fn a_caller_that_is_far_ahead_waits_for_the_device() {
    let (fixture, (sender, receiver)) = (Fixture::new(), mpsc::channel());
    fixture.hold([true; 2]);
    std::thread::scope(|scope| {
        scope.spawn(|| (0..300).try_for_each(|_| sender.send(fixture.submit(Order::QUEUE, &[], &fill(0, 1)))));
        assert_eq!(receiver.iter().take(256).count(), 256);
        std::thread::sleep(std::time::Duration::from_millis(50));
        // One more is let through each second, and this thread may have been slow.
        let early = receiver.try_iter().count();
        fixture.hold([false; 2]);
        assert!(early < 20, "{early}");
        finish(&receiver.iter().take(300 - 256 - early).last().unwrap()).unwrap();
    });
}

#[test]
fn a_callback_that_waits_for_its_own_queue_gets_a_status() {
    let (fixture, (sender, receiver)) = (Fixture::new(), mpsc::channel());
    let (queue, inner) = (fixture.queue.clone(), fixture.list(&fill(0, 1), true));
    let mut recorder = Recorder::new(queue.gpu.clone(), false);
    recorder.afterwards(move || sender.send(queue.run(inner.clone())).or(Ok(())));
    finish(&fixture.queue.begin(Order::QUEUE, recorder.finish())).unwrap();
    assert_eq!(receiver.recv().unwrap().unwrap_err().code(), Code::FailedPrecondition);
}

#[test]
fn releasing_the_device_finishes_running_work_and_cancels_the_rest() {
    let fixture = Fixture::new();
    fixture.hold([true; 2]);
    let running = fixture.submit(Order::QUEUE, &[], &fill(0, 1));
    let parked = fixture.submit(Order::QUEUE, &[Timepoint::new(&Semaphore::new(0), 1)], &fill(1, 2));
    drop(fixture);
    finish(&running).unwrap();
    assert_eq!(finish(&parked).unwrap_err().code(), Code::Cancelled);
}
