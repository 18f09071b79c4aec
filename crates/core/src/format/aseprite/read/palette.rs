//! The three kinds of palette chunk.

use super::*;
use crate::document::MAX_SWATCHES;
use crate::ensure;

const MAX_PALETTE: usize = 65_536;

#[derive(Default)]
pub struct FilePalette {
    entries: Vec<PaletteEntry>,
    /// As it is in the frame that is being read.
    pub colors: Vec<Color>,
    has_new_kind: bool,
    /// The first frame's, once that has been read.
    first: Option<Vec<PaletteEntry>>,
    pub has_changed: bool,
}

impl FilePalette {
    pub fn read(&mut self, kind: u16, chunk: Bytes) -> Result<()> {
        match kind {
            PALETTE => self.new_kind(chunk)?,
            _ if self.has_new_kind => {}
            _ => self.old_kind(chunk, kind == OLD_SIX_BIT_PALETTE)?,
        }
        self.colors =
            self.entries.iter().take(MAX_SWATCHES).map(|(channels, _)| Color::new(*channels)).collect();
        self.has_changed |= self.first.as_ref().is_some_and(|first| *first != self.entries);
        Ok(())
    }

    fn set(&mut self, index: usize, channels: [u8; 4], name: Option<String>) -> Result<()> {
        ensure!(index < MAX_PALETTE, LimitExceeded, "The file's palette has over {MAX_PALETTE} colours.");
        self.entries.resize(self.entries.len().max(index + 1), (Color::BLACK.channels(), None));
        self.entries[index] = (channels, name);
        Ok(())
    }

    fn new_kind(&mut self, mut chunk: Bytes) -> Result<()> {
        let [size, first, last] =
            [chunk.double_word()?, chunk.double_word()?, chunk.double_word()?].map(|number| number as usize);
        chunk.take(8)?;
        self.has_new_kind = true;
        self.entries.truncate(size);
        for index in first..=last {
            let has_name = chunk.word()? & 1 != 0;
            let channels = chunk.array()?;
            self.set(index, channels, has_name.then(|| chunk.text()).transpose()?)?;
        }
        Ok(())
    }

    fn old_kind(&mut self, mut chunk: Bytes, six_bit: bool) -> Result<()> {
        let mut index = 0;
        for _ in 0..chunk.word()? {
            let [skipped, count] = chunk.array()?.map(usize::from);
            index += skipped;
            for _ in 0..if count == 0 { 256 } else { count } {
                let [red, green, blue] =
                    chunk.array()?.map(|channel| if six_bit { channel << 2 | channel >> 4 } else { channel });
                self.set(index, [red, green, blue, 255], None)?;
                index += 1;
            }
        }
        Ok(())
    }
}

impl SpriteReader {
    pub(super) fn keep_palette(&mut self, extras: Option<&Extras>) {
        if self.palette.entries.len() > MAX_SWATCHES {
            self.decoded.notice(format!(
                "Only the first {MAX_SWATCHES} palette colours show here. The rest are kept, and saved after them."
            ));
            let json = serde_json::to_vec(&self.palette.entries[MAX_SWATCHES..]).unwrap_or_default();
            if self.has_room_for(Bytes(&json)) {
                self.structure().kept.put(kept::MORE_SWATCHES, &json);
            }
        }
        let entries = self.palette.entries.iter().take(MAX_SWATCHES).cloned().enumerate();
        let unusual = entries
            .filter(|(_, (channels, name))| name.is_some() || Color::new(*channels).channels() != *channels);
        let unusual: Vec<Swatch> = unusual.map(|(index, (channels, name))| (index, channels, name)).collect();
        let json = serde_json::to_vec(&unusual).unwrap_or_default();
        if !unusual.is_empty() && self.has_room_for(Bytes(&json)) {
            self.structure().kept.put(kept::SWATCHES, &json);
        }
        self.palette.first = Some(self.palette.entries.clone());
        let colors = self.palette.colors.clone();
        let is_emptied = extras.is_some_and(|extras| extras.swatches == 0) && colors.len() == 1;
        self.structure().palette = if is_emptied { Vec::new() } else { colors };
    }
}
