//! `halyard doctor`: checks each device and back end against known answers, and prints a report for a bug ticket.
//!
//! Each pair is checked in a process of its own, so that a driver that crashes or hangs is a finding too.

mod checks;
mod numbers;

use crate::report::{Outcome, printable};
use halyard::{BackendKind, Code, Context, Device, DeviceInfo, Options, Result};
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// All pairs are checked at once, and any that takes longer is ended.
const TIME_LIMIT: Duration = Duration::from_secs(50);
const BACKENDS: [BackendKind; 3] = [BackendKind::Vulkan, BackendKind::Portable, BackendKind::Webgpu];

#[derive(clap::Args)]
pub struct Arguments {
    /// Check only the device and back end that the options choose, in this process
    #[arg(long)]
    here: bool,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Outcome> {
    if arguments.here {
        return check_here(options);
    }
    say!("halyard {} on {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
    for (name, value) in std::env::vars_os() {
        let name = name.to_string_lossy();
        if name.starts_with("HALYARD_") || name.starts_with("VK_") {
            say!("{}", printable(&format!("{name}={}", value.display())));
        }
    }
    let devices = halyard::devices()?;
    let chosen = options.device.is_some().then(|| Device::default_index(options)).transpose()?;
    let mut children = Vec::new();
    for (index, device) in devices.iter().enumerate().filter(|(index, _)| chosen.is_none_or(|chosen| chosen == *index))
    {
        let is_wanted = |&backend: &BackendKind| match options.backend {
            Some(wanted) => backend == wanted,
            None => backend != BackendKind::Vulkan || device.backend == "Vulkan",
        };
        for backend in BACKENDS.into_iter().filter(is_wanted) {
            children.push(Child::start(index, device, backend)?);
        }
    }
    let (deadline, count) = (Instant::now() + TIME_LIMIT, children.len());
    let verdicts = children.into_iter().map(|child| child.report(deadline)).collect::<Result<Vec<_>>>()?;
    let total = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
    let (sound, faulty) = (total(Verdict::Sound), total(Verdict::Faulty));
    say!(
        "\nOf {count} pairs of a device and a back end, {sound} passed, {faulty} failed and {} cannot be opened.",
        total(Verdict::Unopened)
    );
    ensure!(sound + faulty > 0, Unavailable, "no device can be opened; the report above says why");
    Ok(if faulty == 0 { Outcome::Fine } else { Outcome::ResultsDiffer })
}

fn check_here(options: &Options) -> Result<Outcome> {
    let mut options = options.clone();
    options.cache_dir = None;
    let device = Device::open(&options)?;
    let facts = ["through", "warning", "workarounds", "subgroup_size", "max_workgroup_invocations", "max_binding_size"];
    for line in device.describe().lines().filter(|line| facts.iter().any(|fact| line.starts_with(fact))) {
        say!("{line}");
    }
    let mut outcome = Outcome::Fine;
    for (name, check) in checks::all() {
        match check(&device, &options) {
            Ok(()) => say!("ok       {name}"),
            Err(error) if checks::is_refusal(&error) => say!("refused  {name}: {}", printable(&error.message())),
            Err(error) => {
                let verdict = if error.code() == Code::DataLoss { "WRONG " } else { "FAILED" };
                say!("{verdict}   {name}: {}", printable(&error.message()));
                outcome = Outcome::ResultsDiffer;
            }
        }
    }
    Ok(outcome)
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Sound,
    Faulty,
    Unopened,
}

/// `halyard doctor --here`, running.
struct Child {
    heading: String,
    process: std::process::Child,
    output: std::fs::File,
}

impl Child {
    fn start(index: usize, device: &DeviceInfo, backend: BackendKind) -> Result<Self> {
        let (DeviceInfo { name, kind, driver, .. }, output) = (device, tempfile::tempfile()?);
        let heading =
            format!("device {index}: {name} ({kind}, {}, {driver}); back end: {}", device.backend, backend.name());
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["doctor", "--here", "--device", &index.to_string()]).env("HALYARD_BACKEND", backend.name());
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
        Ok(Self { heading, process: command.spawn().context(|| "starting a check".into())?, output })
    }

    fn report(mut self, deadline: Instant) -> Result<Verdict> {
        while self.process.try_wait()?.is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        let (status, mut printed) = (self.process.try_wait()?, Vec::new());
        self.process.kill()?;
        self.output.rewind()?;
        self.output.read_to_end(&mut printed)?;
        say!("\n{}", printable(&self.heading));
        for line in String::from_utf8_lossy(&printed).lines() {
            say!("  {}", printable(line));
        }
        match status.map(|status| (status, status.code())) {
            Some((_, Some(0))) => return Ok(Verdict::Sound),
            Some((_, Some(1))) => {}
            Some((_, Some(2))) => return Ok(Verdict::Unopened),
            Some((status, _)) => say!("  CRASHED  in the next check, with {status}"),
            None => say!("  HUNG     the next check had not ended after {} s", TIME_LIMIT.as_secs()),
        }
        Ok(Verdict::Faulty)
    }
}
