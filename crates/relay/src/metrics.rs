//! Counts for Prometheus. The limits read some of them too.

use pixel_duet_protocol::Refusal;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub struct Metrics {
    pub connections: AtomicI64,
    pub rooms: AtomicI64,
    pub stored_bytes: AtomicI64,
    pub entries: AtomicI64,
    pub commits: AtomicI64,
    pub received_bytes: AtomicI64,
    pub sent_bytes: AtomicI64,
    refusals: Mutex<BTreeMap<String, u64>>,
}

impl Metrics {
    pub fn count(&self, refusal: Refusal) {
        *self
            .refusals
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(format!("{refusal:?}"))
            .or_default() += 1;
    }

    pub fn to_text(&self) -> String {
        let heading = |name: &str, help: &str| {
            let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
            format!("# HELP pixel_duet_{name} {help}\n# TYPE pixel_duet_{name} {kind}\n")
        };
        let mut text = String::new();
        for (name, help, value) in [
            ("connections", "Open connections.", &self.connections),
            ("rooms", "Rooms in the database.", &self.rooms),
            ("stored_bytes", "Bytes in those rooms.", &self.stored_bytes),
            ("entries_total", "Entries appended.", &self.entries),
            ("commits_total", "Transactions in which they were appended.", &self.commits),
            ("received_bytes_total", "Bytes of messages received.", &self.received_bytes),
            ("sent_bytes_total", "Bytes of messages sent.", &self.sent_bytes),
        ] {
            text += &format!("{}pixel_duet_{name} {}\n", heading(name, help), value.load(Relaxed));
        }
        text += &heading("refusals_total", "Requests refused.");
        for (cause, count) in self.refusals.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            text += &format!("pixel_duet_refusals_total{{cause=\"{cause}\"}} {count}\n");
        }
        text
    }
}
