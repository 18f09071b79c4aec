//! What a file held for a record that Pixel Duet does not interpret, so that saving can put it back.

use crate::ensure;
use crate::error::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Bytes by name, in base64. Most names are known only to the file's codec.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PreservedData(BTreeMap<String, Arc<str>>);

impl PreservedData {
    pub fn get(&self, name: &str) -> Option<Vec<u8>> {
        BASE64_STANDARD.decode(self.0.get(name)?.as_bytes()).ok()
    }

    pub fn put(&mut self, name: &str, bytes: &[u8]) {
        self.0.insert(name.into(), BASE64_STANDARD.encode(bytes).into());
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// For a copy of the record, which must not have what identifies the original.
    pub fn copied(&self) -> Self {
        let mut copy = self.clone();
        copy.remove(Self::IDENTITY);
        copy
    }

    /// The user text, in which games keep hit frames and events.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.get(Self::TEXT).unwrap_or_default()).into_owned()
    }

    pub fn set_text(&mut self, text: &str) -> Result<()> {
        ensure!(text.len() <= u16::MAX.into(), LimitExceeded, "A user text is at most 65,535 bytes.");
        if text.is_empty() {
            self.remove(Self::TEXT);
        } else {
            self.put(Self::TEXT, text.as_bytes());
        }
        Ok(())
    }

    pub const TEXT: &str = "text";
    pub const PIXEL_RATIO: &str = "pixel ratio";
    pub const IDENTITY: &str = "uuid";
    /// A cel's rectangle, where that is not the usual one.
    pub const BOUNDS: &str = "bounds";
}
