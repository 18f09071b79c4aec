//! Variants: named recolourings of a sprite, such as a red and a blue slime. The art is held once.

use super::{Cel, ContentId, Document, FrameId, Place, Structure, Tile, check_name};
use crate::color::Color;
use crate::error::{Result, quoted};
use crate::{ensure, error};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

pub const MAX_VARIANTS: usize = 64;
pub const MAX_SWAPS: usize = 256;

/// What each colour of the art becomes. Any other stays.
pub type Swaps = BTreeMap<Color, Color>;

pub fn check_variant(name: &str, swaps: &Swaps) -> Result<()> {
    check_name(name)?;
    ensure!(swaps.len() <= MAX_SWAPS, LimitExceeded, "A variant changes at most {MAX_SWAPS} colours.");
    ensure!(
        !swaps.contains_key(&Color::EMPTY),
        InvalidInput,
        "A variant changes the art's colours, and cannot fill what is empty."
    );
    Ok(())
}

impl Structure {
    pub fn variant(&self, name: &str) -> Result<&Swaps> {
        self.variants.get(name).ok_or_else(|| {
            let names = Vec::from_iter(self.variants.keys().map(|name| quoted(name)));
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            error!(NotFound, "There is no variant {}. The sprite has {known}.", quoted(name))
        })
    }
}

/// Applies one variant, and remembers the tiles that it has done.
#[derive(Default)]
pub struct Recolorer {
    pub swaps: Swaps,
    done: HashMap<ContentId, Rc<Tile>>,
}

impl Recolorer {
    /// A stroke makes new tiles with every move.
    const MOST_REMEMBERED: usize = 8192;

    pub fn new(swaps: &Swaps) -> Self {
        Self { swaps: swaps.clone(), done: HashMap::new() }
    }

    /// With `frame`, only that one is recoloured.
    pub fn apply(&mut self, document: &Document, frame: Option<FrameId>) -> Document {
        let swapped = |color: Color| self.swaps.get(&color).copied().unwrap_or(color);
        let mut recolored = document.clone();
        let structure = recolored.structure_mut();
        structure.palette.iter_mut().for_each(|color| *color = swapped(*color));
        structure.variants.clear();
        if document.mode.transparent().is_some() {
            return recolored;
        }
        if self.done.len() > Self::MOST_REMEMBERED {
            self.done.clear();
        }
        let homes = frame.map(|frame| {
            BTreeSet::from_iter(
                document.layers.iter().map(|layer| document.home(Place { frame, layer: layer.id })),
            )
        });
        let is_wanted = |(home, _): &(Place, &Cel)| {
            home.as_sheet().is_some() || homes.as_ref().is_none_or(|homes| homes.contains(home))
        };
        for (home, cel) in document.painted_cels().filter(is_wanted) {
            recolored.hold(home, cel.mapped(&mut self.done, swapped));
        }
        recolored
    }
}

impl Document {
    pub fn in_variant(&self, name: Option<&str>) -> Result<Document> {
        name.map_or_else(
            || Ok(self.clone()),
            |name| Ok(Recolorer::new(self.variant(name)?).apply(self, None)),
        )
    }
}
