//! An entry of a device's log.

use super::Encoded;
use super::bytes::{ByteReader, ByteWriter};
use crate::edit::change::LogCursor;
use crate::error::Result;
use std::rc::Rc;

/// No format has this number, with which a change starts.
const MOVED: u8 = 0;

#[derive(Clone, Debug, PartialEq)]
pub enum LogEntry {
    /// A change that was made on this device.
    Made(Encoded),
    /// The next entry of the room's log, or the start or the end of sharing. It counts only if the document is at
    /// `from`, so any tab may write it.
    Moved { from: Option<LogCursor>, to: Option<LogCursor>, change: Option<Encoded> },
}

impl LogEntry {
    pub fn encode(&self) -> Rc<[u8]> {
        match self {
            Self::Made(change) => Rc::clone(&change.bytes),
            Self::Moved { from, to, change } => {
                let mut marks = ByteWriter::sealing();
                let mut writer = ByteWriter(vec![MOVED]);
                marks.mark(*from);
                marks.mark(*to);
                writer.bytes(&marks.sealed());
                writer.0.extend_from_slice(change.as_ref().map_or(&[], |change| &change.bytes));
                writer.0.into()
            }
        }
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let [MOVED, rest @ ..] = bytes else { return Encoded::of(bytes).map(Self::Made) };
        let mut reader = ByteReader(rest);
        let mut marks = ByteReader::unsealing(reader.bytes()?)?;
        let change = (!reader.0.is_empty()).then(|| Encoded::of(reader.0)).transpose()?;
        Ok(Self::Moved { from: marks.mark()?, to: marks.mark()?, change })
    }
}
