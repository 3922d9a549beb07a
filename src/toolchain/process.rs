//! Finds a compiler's program, and runs it.

use crate::base::{Context, Result};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use tempfile::TempDir;

const MAX_LOG: usize = 64 << 10;
const POLL: Duration = Duration::from_millis(2);

/// The program's absolute path. A bare name is looked for in PATH. `advice` words the error, given what is wrong.
pub fn find(name: &Path, advice: impl FnOnce(String) -> String) -> Result<PathBuf> {
    let is_bare = name.parent() == Some(Path::new(""));
    let problem = if is_bare { "is not in PATH" } else { "is not a file" };
    // A named file that cannot be run is still found, so that the system's own reason is reported.
    let found = which::which(name).ok().or_else(|| (!is_bare && name.is_file()).then(|| name.into()));
    let found = found.ok_or_else(|| error!(NotFound, "{}", advice(format!("`{}` {problem}", name.display()))))?;
    Ok(std::path::absolute(found)?)
}

/// A temporary folder for a compiler's files, which [`run`] sees to if the host is interrupted.
pub fn folder_for(name: &str) -> Result<TempDir> {
    tempfile::tempdir().context(|| format!("making a folder for {name}"))
}

/// A file's path as an argument. The dot keeps a name that starts with `-` or `@` from being read as options.
pub fn file_argument(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}

/// Runs `command` with `input` as its standard input, and gives what it printed. Messages call it `name`.
pub fn run(
    name: &str,
    command: &mut Command,
    folder: &TempDir,
    input: &[u8],
    time_limit: Option<Duration>,
) -> Result<String> {
    // The program may be a script, and what it starts must end with it. On Windows, Ctrl-C reaches them all by itself.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let (mut child, log) =
        start(command, folder, input).context(|| format!("starting {}", command.get_program().display()))?;
    #[cfg(unix)]
    let _watcher = super::watcher::Watcher::start(&child, folder.path())
        .inspect_err(|cause| log!(Warning, "Ctrl-C will not end {name}, since no shell can be started: {cause}"));
    let (status, log) = (wait(name, &mut child, time_limit)?, read_log(log)?);
    match status {
        Some(status) if status.code().is_none() => fail!(Aborted, "{name} ended with {status}:\n{log}"),
        Some(status) if !status.success() => fail!(InvalidArgument, "{name} failed ({status}):\n{log}"),
        _ => Ok(log),
    }
}

/// Its streams are files, because a pipe can fill up, or raise SIGPIPE in the host.
fn start(command: &mut Command, folder: &TempDir, input: &[u8]) -> Result<(Child, std::fs::File)> {
    let (mut stdin, log) = (tempfile::tempfile_in(folder)?, tempfile::tempfile_in(folder)?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    Ok((command.stdin(stdin).stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?, log))
}

/// The status is unknown in a host that ignores SIGCHLD or reaps every child itself.
fn wait(name: &str, child: &mut Child, time_limit: Option<Duration>) -> Result<Option<ExitStatus>> {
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
            fail!(DeadlineExceeded, "{name} was stopped at its time limit of {:.1} s", limit.as_secs_f64());
        }
        std::thread::sleep(POLL);
    }
}

fn read_log(mut file: std::fs::File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_LOG as u64).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes).replace('\0', " ");
    let note = if bytes.len() == MAX_LOG { format!("\n(cut at {MAX_LOG} bytes)") } else { String::new() };
    Ok(format!("{}{note}", text.trim_end()))
}
