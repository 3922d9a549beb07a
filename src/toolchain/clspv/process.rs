//! Finds the clspv program, and runs it under a time limit.

use super::{Job, read_up_to};
use crate::Options;
use crate::base::{Context, Error, Result};
use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

const MAX_LOG: usize = 64 << 10;
const MAX_OUTPUT: usize = 256 << 20;
const POLL: Duration = Duration::from_millis(2);

/// The program's absolute path. A bare name is looked for in PATH.
pub fn find(options: &Options) -> Result<PathBuf> {
    let name = options.clspv.as_deref().unwrap_or(Path::new("clspv"));
    let (found, place) = if name.parent() == Some(Path::new("")) {
        let file =
            if name.extension().is_some() { name.into() } else { name.with_extension(std::env::consts::EXE_EXTENSION) };
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&folders).filter(|folder| !folder.as_os_str().is_empty());
        (folders.map(|folder| folder.join::<&PathBuf>(&file)).find(|path| path.is_file()), "in PATH")
    } else {
        (name.is_file().then(|| name.into()), "a file")
    };
    let Some(found) = found else {
        fail!(
            NotFound,
            "compiling OpenCL C needs the clspv program, and `{}` is not {place}. Build it from \
             https://github.com/google/clspv, then put it in PATH or name it with HALYARD_CLSPV or the `clspv` \
             option. A module that is already compiled needs no clspv",
            name.display()
        );
    };
    Ok(std::path::absolute(found)?)
}

pub fn run(job: &Job, time_limit: Option<Duration>) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().map_err(Error::from).context(|| "making a folder for clspv".into())?;
    let (output, log) = (folder.path().join("kernel.spv"), folder.path().join("log"));
    let mut child = start(job, &output, &log).context(|| format!("starting {}", job.tool.display()))?;
    let status = wait(&mut child, time_limit)?;

    let log = read_log(&log)?;
    match status {
        Some(status) if status.code().is_none() => fail!(Aborted, "clspv ended with {status}:\n{log}"),
        Some(status) if !status.success() => fail!(InvalidArgument, "clspv failed ({status}):\n{log}"),
        _ => ensure!(output.is_file(), InvalidArgument, "clspv wrote no module:\n{log}"),
    }
    let spirv = read_up_to(&output, MAX_OUTPUT + 1)?;
    ensure!(spirv.len() <= MAX_OUTPUT, OutOfRange, "clspv's output is over the limit of {MAX_OUTPUT} bytes");
    ensure!(
        spirv.starts_with(&rspirv::spirv::MAGIC_NUMBER.to_ne_bytes()),
        InvalidArgument,
        "what clspv wrote is not SPIR-V:\n{log}"
    );
    if !log.is_empty() {
        log!(Warning, "clspv: {log}");
    }
    Ok(spirv)
}

/// Its streams are files, because a pipe can fill up, or raise SIGPIPE in the host.
fn start(job: &Job, output: &Path, log: &Path) -> Result<Child> {
    let mut input = tempfile::tempfile()?;
    let mut command = Command::new(job.tool);
    match job.file {
        // The dot keeps a name that starts with `-` or `@` from being read as options.
        Some(file) => command.arg(Path::new(".").join(file)),
        None => {
            input.write_all(job.source)?;
            input.rewind()?;
            command.arg("-")
        }
    };
    // The user's come last, where one that lacks its value cannot take one of ours.
    command.arg("-o").arg(output).args(job.arguments);
    // `clspv` may be a script, and the time limit must also end what that starts.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let log = File::create(log)?;
    Ok(command.stdin(input).stdout(log.try_clone()?).stderr(log).spawn()?)
}

/// The status is unknown in a host that ignores SIGCHLD or reaps every child itself.
fn wait(child: &mut Child, time_limit: Option<Duration>) -> Result<Option<ExitStatus>> {
    let started = Instant::now();
    loop {
        match child.try_wait() {
            Ok(None) => {}
            ended => return Ok(ended.ok().flatten()),
        }
        if let Some(limit) = time_limit.filter(|&limit| started.elapsed() >= limit) {
            // SAFETY: the child has not been reaped, so its id still names the group that it leads.
            #[cfg(unix)]
            unsafe {
                libc::killpg(child.id().cast_signed(), libc::SIGKILL)
            };
            child.kill().and_then(|()| child.wait()).ok();
            fail!(DeadlineExceeded, "clspv was stopped at its time limit of {:.1} s", limit.as_secs_f64());
        }
        std::thread::sleep(POLL);
    }
}

fn read_log(path: &Path) -> Result<String> {
    let bytes = read_up_to(path, MAX_LOG)?;
    let text = String::from_utf8_lossy(&bytes).replace('\0', " ");
    let note = if bytes.len() == MAX_LOG { format!("\n(cut at {MAX_LOG} bytes)") } else { String::new() };
    Ok(format!("{}{note}", text.trim_end()))
}
