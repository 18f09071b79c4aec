//! Merges the cels of each layer, with their settings and their links.

use super::Merger;
use super::pixels::MergedPixels;
use crate::compare::fields::{merge_fields, pick};
use crate::compare::words::{numbered, region};
use crate::document::{Cel, CelSettings, Conflict, FrameId, LayerId, MAX_NOTES, Part, Place};
use crate::error::counted;
use crate::geometry::Rect;
use std::collections::{BTreeMap, HashMap};

/// A cel as one of the three has it.
#[derive(Clone, Default, PartialEq)]
struct Version {
    cel: Cel,
    /// Without its link.
    settings: CelSettings,
    /// The cels that are linked have the same one: if possible, the first of their frames that all three sprites have.
    leader: FrameId,
}

/// A cel in which both sides painted the same pixels.
pub struct DisputedCel {
    place: Place,
    pixels: MergedPixels,
    their_settings: CelSettings,
    /// Around those pixels, on the canvas.
    region: Rect,
}

/// The frames of a layer that share each home.
type Links = BTreeMap<FrameId, Vec<FrameId>>;

impl Merger {
    pub(super) fn merge_cels(&mut self) -> Vec<DisputedCel> {
        let layers =
            Vec::from_iter(self.merged.layers.iter().filter(|layer| !layer.is_group()).map(|layer| layer.id));
        layers.into_iter().flat_map(|layer| self.merge_cels_of(layer)).collect()
    }

    /// The frames that all three sprites have come first.
    fn links_of(&self, layer: LayerId) -> [Links; 3] {
        self.sides.each_ref().map(|side| {
            let mut links = Links::new();
            for frame in side.document.frame_ids() {
                links.entry(side.document.home(Place { frame, layer }).frame).or_default().push(frame);
            }
            for frames in links.values_mut() {
                frames.sort_by_key(|frame| (!self.sides.iter().all(|side| side.has_frame(*frame)), *frame));
            }
            links
        })
    }

    /// A sprite that lacks the frame has the cel all the same, if that is linked to a frame which it has. A side that has no
    /// such cel has left it as it was.
    fn versions(&self, place: Place, links: &[Links; 3]) -> [Version; 3] {
        let linked = |index: usize, place: Place| {
            let side = &self.sides[index];
            links[index].get(&side.document.home(place).frame).filter(|_| side.has_place(place))
        };
        let [base, ours, theirs] = [0, 1, 2].map(|index| {
            let stand_ins = [1, 2]
                .into_iter()
                .filter_map(|other| linked(other, place))
                .flatten()
                .map(|frame| Place { frame: *frame, ..place });
            let (own, frames) =
                [place].into_iter().chain(stand_ins).find_map(|own| Some((own, linked(index, own)?)))?;
            let document = &self.sides[index].document;
            Some(Version {
                cel: document.cel(own),
                settings: CelSettings { link: None, ..document.settings(own) },
                leader: frames[0],
            })
        });
        let base = base.unwrap_or(Version { leader: place.frame, ..Version::default() });
        // A file has no settings for an empty cel.
        let side = |version: Option<Version>| match version {
            Some(version) if version.cel.is_empty() => Version { settings: base.settings.clone(), ..version },
            version => version.unwrap_or_else(|| base.clone()),
        };
        let (ours, theirs) = (side(ours), side(theirs));
        [base, ours, theirs]
    }

    fn merge_cels_of(&mut self, layer: LayerId) -> Vec<DisputedCel> {
        let (links, path) = (self.links_of(layer), self.merged.path(layer));
        let (mut known, mut disputed) = (HashMap::new(), Vec::new());
        // Of each leader, the frames that have come out equal.
        let mut groups: BTreeMap<FrameId, Vec<(Cel, CelSettings, Vec<FrameId>)>> = BTreeMap::new();
        for frame in Vec::from_iter(self.merged.frame_ids()) {
            let place = Place { frame, layer };
            let versions = self.versions(place, &links);
            let [_, ours, theirs] = &versions;
            let Some((mut settings, mut their_fields)) =
                merge_fields(versions.each_ref().map(|version| Some(&version.settings)))
            else {
                continue;
            };
            let offsets = versions
                .each_ref()
                .map(|version| (!version.cel.is_empty()).then_some(version.settings.offset));
            let pixels = if offsets.iter().flatten().all(|offset| *offset == settings.offset) {
                let cels = versions.each_ref().map(|version| &version.cel);
                known.entry(cels.map(Cel::id)).or_insert_with(|| MergedPixels::of(cels)).clone()
            } else {
                // A tilemap has moved by part of a cell.
                let whole = pick(versions.each_ref().map(|version| (&version.cel, version.settings.offset)));
                settings.offset = whole.map_or(ours.settings.offset, |(_, offset)| offset);
                whole.map_or_else(
                    || MergedPixels::either(&ours.cel, &theirs.cel),
                    |(cel, _)| MergedPixels::agreed(cel),
                )
            };
            let leader = pick(versions.each_ref().map(|version| version.leader)).unwrap_or(ours.leader);
            let equals = groups.entry(leader).or_default();
            if let Some((.., frames)) =
                equals.iter_mut().find(|(cel, own, _)| *cel == pixels.shown && *own == settings)
            {
                frames.push(frame);
                if disputed.iter().any(|known: &DisputedCel| {
                    frames.contains(&known.place.frame) && known.pixels.theirs == pixels.theirs
                }) || pixels.disputed.is_empty()
                {
                    continue;
                }
            } else {
                equals.push((pixels.shown.clone(), settings.clone(), vec![frame]));
            }
            their_fields.remove("offset");
            self.dispute(
                &format!("{path}, frame {}", self.number_of(frame)),
                Part::Cel(path.clone()),
                Some(frame),
                their_fields,
            );
            if let Some(area) = pixels.disputed.bounds() {
                let grids = self.sides[1..]
                    .iter()
                    .filter_map(|side| side.document.tilemap(place))
                    .map(|map| map.grid.pixels_of(area));
                let region = Rect::around(grids).unwrap_or(area);
                disputed.push(DisputedCel { place, pixels, their_settings: theirs.settings.clone(), region });
            }
        }
        for equals in groups.into_values() {
            if let [_, (.., strays), ..] = &equals[..] {
                let number = self.number_of(strays[0]);
                let text = format!(
                    "{path}, frame {number}: one side linked this cel and the other painted it, so it is not linked"
                );
                self.note(&text, Some(strays[0]), None, None);
            }
            equals
                .into_iter()
                .for_each(|(cel, settings, frames)| self.put_cel(layer, &frames, cel, settings));
        }
        disputed
    }

    fn put_cel(&mut self, layer: LayerId, frames: &[FrameId], cel: Cel, settings: CelSettings) {
        let link = (frames.len() > 1).then(|| FrameId(self.fresh_id()));
        for frame in frames.iter().filter(|_| link.is_some() || !cel.is_empty()) {
            self.merged
                .structure_mut()
                .set_settings(Place { frame: *frame, layer }, CelSettings { link, ..settings.clone() });
        }
        self.merged.set_cel(Place { frame: frames[0], layer }, cel);
    }

    /// Puts their version of each disputed region on a hidden layer. Each cel gets a note, or if that would be too many, each layer.
    pub(super) fn keep_disputed_pixels(&mut self, disputed: Vec<DisputedCel>) {
        let are_many = self.merged.notes.len() + self.conflicts.len() + disputed.len() > MAX_NOTES * 4 / 5;
        for cels in disputed.chunk_by(|left, right| left.place.layer == right.place.layer) {
            let Some(hidden) = self.add_their_layer(cels[0].place.layer) else { continue };
            let all = Rect::around(cels.iter().map(|cel| cel.region)).filter(|_| are_many);
            let mut together = Vec::new();
            for cel in cels {
                let (place, region) = (Place { layer: hidden, ..cel.place }, all.unwrap_or(cel.region));
                self.merged.structure_mut().set_settings(
                    place,
                    CelSettings { kept: Default::default(), ..cel.their_settings.clone() },
                );
                let kept = cel
                    .pixels
                    .theirs
                    .cropped(self.merged.tilemap(place).map_or(region, |map| map.grid.cells_of(region)));
                // Where they erased everything, the hidden layer has no cel to say so.
                if are_many && !kept.is_empty() {
                    together.push(cel);
                } else {
                    self.note_pixels(&[cel], hidden, region);
                }
                self.merged.set_cel(place, kept);
            }
            if let Some(region) = all.filter(|_| !together.is_empty()) {
                self.note_pixels(&together, hidden, region);
            }
        }
    }

    fn note_pixels(&mut self, cels: &[&DisputedCel], hidden: LayerId, area: Rect) {
        let (place, frames) =
            (cels[0].place, Vec::from_iter(cels.iter().map(|cel| self.number_of(cel.place.frame))));
        let unit = if self.merged.tilemap(place).is_some() { "cell" } else { "pixel" };
        let count = counted(cels.iter().map(|cel| cel.pixels.disputed.count()).sum(), unit);
        let layer = self.merged.path(place.layer);
        let text = format!(
            "{layer}, {}: both changed {count} in {}",
            numbered("frame", &frames),
            region(area.shifted(self.translation.shift))
        );
        let conflict =
            Conflict::Pixels { layer, theirs: self.merged.path(hidden), in_every_frame: cels.len() > 1 };
        self.note(&text, Some(place.frame), Some(area), Some(conflict));
    }
}
