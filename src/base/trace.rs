//! A process-wide trace of loading and execution, in the JSON trace format that Perfetto opens.

use super::{Context, Result};
use parking_lot::Mutex;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

/// A trace that nobody ends must not take all memory.
const MAX_EVENTS: usize = 1 << 20;
const GPU_TRACK: u32 = 0;

struct Event {
    name: String,
    track: u32,
    start: Instant,
    duration: Duration,
}

static ACTIVE: AtomicBool = AtomicBool::new(false);
static TRACE: Mutex<Option<(Instant, Vec<Event>)>> = Mutex::new(None);

pub fn is_active() -> bool {
    ACTIVE.load(Ordering::Relaxed)
}

pub fn begin() -> Result<()> {
    let mut trace = TRACE.lock();
    ensure!(trace.is_none(), FailedPrecondition, "a trace is already being recorded");
    *trace = Some((Instant::now(), Vec::new()));
    ACTIVE.store(true, Ordering::Relaxed);
    Ok(())
}

pub fn end(path: &Path) -> Result<()> {
    let Some((origin, events)) = TRACE.lock().take() else { fail!(FailedPrecondition, "no trace is being recorded") };
    ACTIVE.store(false, Ordering::Relaxed);
    let micros = |duration: Duration| duration.as_secs_f64() * 1e6;
    let gpu =
        serde_json::json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": GPU_TRACK, "args": {"name": "GPU"}});
    let spans = events.iter().map(|event| {
        serde_json::json!({
            "ph": "X", "name": event.name, "pid": 1, "tid": event.track,
            "ts": micros(event.start.saturating_duration_since(origin)), "dur": micros(event.duration),
        })
    });
    let document = serde_json::json!({"traceEvents": std::iter::once(gpu).chain(spans).collect::<Vec<_>>()});
    std::fs::write(path, document.to_string()).context(|| format!("writing {}", path.display()))
}

fn record(event: Event) {
    if let Some((_, events)) = TRACE.lock().as_mut().filter(|(_, events)| events.len() < MAX_EVENTS) {
        events.push(event);
    }
}

pub fn record_gpu(name: &str, start: Instant, duration: Duration) {
    record(Event { name: name.into(), track: GPU_TRACK, start, duration });
}

/// Times the scope that holds it.
pub struct Span(Option<(String, Instant)>);

pub fn span(name: impl FnOnce() -> String) -> Span {
    Span(is_active().then(|| (name(), Instant::now())))
}

impl Drop for Span {
    fn drop(&mut self) {
        static NEXT_TRACK: AtomicU32 = AtomicU32::new(GPU_TRACK + 1);
        thread_local!(static TRACK: u32 = NEXT_TRACK.fetch_add(1, Ordering::Relaxed));
        if let Some((name, start)) = self.0.take() {
            record(Event { name, track: TRACK.with(|track| *track), start, duration: start.elapsed() });
        }
    }
}
