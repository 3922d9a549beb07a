//! Ends a compiler, and removes its folder, when the host is interrupted or dies.
//!
//! A library must not install signal handlers, and a host that is killed runs no code. So a shell stays in the host's
//! process group, where Ctrl-C reaches it, and reads a pipe that closes with the host.

use std::path::Path;
use std::process::{Child, Command, Stdio};

/// `$1` is the compiler's process group, and `$2` its folder.
const SCRIPT: &str = r#"
clean_up() { kill -s KILL -- "-$1"; rm -rf -- "$2"; exit; }
trap 'clean_up "$@"' HUP INT QUIT TERM
read -r line
clean_up "$@"
"#;

/// Dropping it ends the watch.
pub struct Watcher(Child);

impl Watcher {
    /// `compiler` leads a process group of its own.
    pub fn start(compiler: &Child, folder: &Path) -> std::io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "halyard-watcher", &compiler.id().to_string()]).arg(folder);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // The pipe closes only after the shell has been killed.
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
