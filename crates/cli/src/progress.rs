//! A line on the terminal that says how far a long command has come.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A command that ends sooner shows none.
const DELAY: Duration = Duration::from_millis(200);

/// The line is cleared when this is dropped.
pub struct Progress {
    verb: &'static str,
    total: usize,
    began: Instant,
    is_shown: AtomicBool,
}

impl Progress {
    pub fn new(verb: &'static str, total: usize) -> Self {
        Self { verb, total, began: Instant::now(), is_shown: AtomicBool::new(false) }
    }

    pub fn show(&self, done: usize) {
        if self.began.elapsed() >= DELAY && std::io::stderr().is_terminal() {
            self.is_shown.store(true, Relaxed);
            write!(std::io::stderr(), "\r{} {done} of {}", self.verb, self.total).ok();
        }
    }
}

impl Drop for Progress {
    /// With spaces, since an older Windows console prints escape codes as text.
    fn drop(&mut self) {
        if self.is_shown.load(Relaxed) {
            let width = format!("{} {1} of {1}", self.verb, self.total).len();
            write!(std::io::stderr(), "\r{:width$}\r", "").ok();
        }
    }
}
