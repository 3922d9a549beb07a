//! Finds a compiler's program, and runs it.

use crate::base::{Context, Result};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

const MAX_LOG: usize = 64 << 10;
const POLL: Duration = Duration::from_millis(2);

/// The program's absolute path. A bare name is looked for in PATH. `advice` words the error, given what is wrong.
pub fn find(name: &Path, advice: impl FnOnce(String) -> String) -> Result<PathBuf> {
    let (found, place) = if name.parent() == Some(Path::new("")) {
        let file =
            if name.extension().is_some() { name.into() } else { name.with_extension(std::env::consts::EXE_EXTENSION) };
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&folders).filter(|folder| !folder.as_os_str().is_empty());
        (folders.map(|folder| folder.join::<&PathBuf>(&file)).find(|path| path.is_file()), "in PATH")
    } else {
        (name.is_file().then(|| name.into()), "a file")
    };
    let Some(found) = found else { fail!(NotFound, "{}", advice(format!("`{}` is not {place}", name.display()))) };
    Ok(std::path::absolute(found)?)
}

/// A file's path as an argument. The dot keeps a name that starts with `-` or `@` from being read as options.
pub fn file_argument(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}

/// Runs `command` with `input` as its standard input, and gives what it printed. Messages call it `name`.
pub fn run(name: &str, command: &mut Command, input: &[u8], time_limit: Option<Duration>) -> Result<String> {
    // The program may be a script, and the time limit must also end what that starts. Without a limit it stays in
    // our group, where Ctrl-C reaches it.
    #[cfg(unix)]
    if time_limit.is_some() {
        std::os::unix::process::CommandExt::process_group(command, 0);
    }
    let (mut child, log) = start(command, input).context(|| format!("starting {}", command.get_program().display()))?;
    let (status, log) = (wait(name, &mut child, time_limit)?, read_log(log)?);
    match status {
        Some(status) if status.code().is_none() => fail!(Aborted, "{name} ended with {status}:\n{log}"),
        Some(status) if !status.success() => fail!(InvalidArgument, "{name} failed ({status}):\n{log}"),
        _ => Ok(log),
    }
}

/// Its streams are files, because a pipe can fill up, or raise SIGPIPE in the host.
fn start(command: &mut Command, input: &[u8]) -> Result<(Child, std::fs::File)> {
    let (mut stdin, log) = (tempfile::tempfile()?, tempfile::tempfile()?);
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
