//! Where each cel's pixels are held, which is called its *home*.
//!
//! A [`Place`] is a layer in a frame, and most cels are held at their own place. Linked cels share one home that is
//! in no frame, so that an edit is written once and removing a frame takes nothing from the others. A tileset's
//! pictures have such a home too.

use super::{FrameId, LayerId, PreservedData, Structure, TilesetId};
use crate::geometry::{Point, Rect};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// No frame has this id.
pub(super) const SHEETS: FrameId = FrameId(0);

/// One layer in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub frame: FrameId,
    pub layer: LayerId,
}

impl Place {
    pub fn of_sheet(tileset: TilesetId) -> Self {
        Self { frame: SHEETS, layer: LayerId(tileset.0) }
    }

    pub fn as_sheet(self) -> Option<TilesetId> {
        (self.frame == SHEETS).then_some(TilesetId(self.layer.0))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CelSettings {
    /// The cels of a layer that have the same one are linked. It stands for the frame in their home.
    pub link: Option<FrameId>,
    pub opacity: u8,
    /// It is drawn this many layers higher.
    pub z_index: i16,
    /// How far a tilemap's cells are from where its layer has them.
    pub offset: Point,
    /// On a reference layer: a rectangle of the cel, and the one on the canvas that it is stretched over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stretch: Option<[Rect; 2]>,
    pub kept: PreservedData,
}

impl Default for CelSettings {
    fn default() -> Self {
        Self {
            link: None,
            opacity: 255,
            z_index: 0,
            offset: Point::default(),
            stretch: None,
            kept: PreservedData::default(),
        }
    }
}

impl CelSettings {
    pub fn within_limit(&self) -> bool {
        self.offset.within_limit() && self.stretch.into_iter().flatten().all(Rect::within_limit)
    }
}

impl Structure {
    pub fn settings(&self, place: Place) -> CelSettings {
        self.cel_settings.get(&place).cloned().unwrap_or_default()
    }

    pub fn set_settings(&mut self, place: Place, settings: CelSettings) {
        if settings == CelSettings::default() {
            self.cel_settings.remove(&place);
        } else {
            self.cel_settings.insert(place, settings);
        }
    }

    pub fn home(&self, place: Place) -> Place {
        let link = self.cel_settings.get(&place).and_then(|settings| settings.link);
        Place { frame: link.unwrap_or(place.frame), ..place }
    }

    /// The places that share a place's pixels, itself among them, in the order of their frames.
    pub fn linked(&self, place: Place) -> Vec<Place> {
        let home = self.home(place);
        if home == place {
            return vec![place];
        }
        let places = self.frames.iter().map(|frame| Place { frame: frame.id, ..place });
        places.filter(|other| self.home(*other) == home).collect()
    }

    pub fn homes(&self) -> CelIndex<'_> {
        let mut links: BTreeMap<Place, Vec<Place>> = BTreeMap::new();
        for (place, settings) in &self.cel_settings {
            if let Some(frame) = settings.link {
                links.entry(Place { frame, ..*place }).or_default().push(*place);
            }
        }
        CelIndex {
            structure: self,
            frames: self.frames.iter().map(|frame| frame.id).collect(),
            layers: self.layers.iter().filter(|layer| !layer.is_group()).map(|layer| layer.id).collect(),
            links,
        }
    }
}

/// Answers for many places at little cost.
pub struct CelIndex<'a> {
    structure: &'a Structure,
    frames: BTreeSet<FrameId>,
    layers: BTreeSet<LayerId>,
    links: BTreeMap<Place, Vec<Place>>,
}

impl CelIndex<'_> {
    /// Whether its frame is there, and its layer, and that can have cels.
    pub fn has_place(&self, place: Place) -> bool {
        self.frames.contains(&place.frame) && self.layers.contains(&place.layer)
    }

    /// Whether pixels at this home are part of the document.
    pub fn holds(&self, home: Place) -> bool {
        match home.as_sheet() {
            Some(tileset) => self.structure.tileset(tileset).is_ok(),
            None => {
                self.links.contains_key(&home) || (self.has_place(home) && self.structure.home(home) == home)
            }
        }
    }

    /// The places where the pixels of a home may show.
    pub fn places(&self, home: Place) -> Vec<Place> {
        let Some(tileset) = home.as_sheet() else {
            return self
                .links
                .get(&home)
                .cloned()
                .unwrap_or_else(|| Vec::from_iter(self.holds(home).then_some(home)));
        };
        let layers = self.structure.layers.iter().filter(|layer| layer.tileset() == Some(tileset));
        layers.flat_map(|layer| self.frames.iter().map(|&frame| Place { frame, layer: layer.id })).collect()
    }
}
