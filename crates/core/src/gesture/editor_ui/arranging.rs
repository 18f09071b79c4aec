//! The person's place and range in the timeline, and their edits to layers and frames.

use super::{EditorUi, Offer, UiRequest};
use crate::document::{Document, FrameId, Layer, LayerId, Place, PlacedTile, Tileset};
use crate::edit::{
    Actor, CelEdit, Command, InBetweens, LayerSettings, NewLayer, NewTerrain, Outcome, Patch, Request,
    StructureEdit, TextOwner,
};
use crate::error::{Result, counted};
use crate::gesture::tools::TERRAIN;

/// With more slices than this, only the chosen one is offered a text.
const FEW_SLICES: usize = 4;

/// For an edit that is not about the art, and may yet take some away where the person does not look.
fn loss_in_words(
    structure_edit: &StructureEdit,
    before: &Document,
    after: &Document,
    patch: &Patch,
) -> Option<String> {
    let changed = || Some(patch.tally().changed() as usize).filter(|count| *count > 0);
    match structure_edit {
        StructureEdit::RemoveTile(..) => {
            let count = changed()?;
            Some(format!("That tile was in use, so {} went from the map.", counted(count, "pixel")))
        }
        StructureEdit::ReorderPalette(_) | StructureEdit::SetPalette(_)
            if after.palette.len() < before.palette.len() =>
        {
            let count = changed()?;
            Some(format!("The art used colours that are gone, so {} changed.", counted(count, "pixel")))
        }
        StructureEdit::Cels(.., CelEdit::Link) => {
            let replaced = patch.cels.iter().filter(|change| !change.before.is_empty()).count();
            (replaced > 0)
                .then(|| format!("Linking replaced the art of {} that differed.", counted(replaced, "cel")))
        }
        _ => None,
    }
}

impl EditorUi {
    /// The person is taken to any layer or frame that they add.
    pub fn arrange(&mut self, structure_edit: StructureEdit) -> Result<()> {
        let before = self.document().clone();
        let Outcome { document, patch, .. } = self.edit(|session| session.arrange(structure_edit.clone()))?;
        if let Some(loss) = loss_in_words(&structure_edit, &before, &document, &patch) {
            self.ui_requests.push(UiRequest::Offer(loss, Offer::Undo(self.session.editor.latest())));
        }
        match structure_edit {
            StructureEdit::AddLayer { .. } => {
                let added = document
                    .layers
                    .iter()
                    .rfind(|layer| !layer.is_group() && before.layer(layer.id).is_err());
                self.go_to(None, added.map(|layer| layer.id))
            }
            StructureEdit::MakeTerrain(NewTerrain { name, map, .. }) => {
                let Some(tileset) = document.tileset_with(&name) else { return Ok(()) };
                let middle =
                    tileset.marks().find(|(_, mark)| mark.name == name).map_or(0, |(number, _)| number);
                self.adjust(|settings| (settings.tool, settings.tile) = (TERRAIN, PlacedTile::plain(middle)));
                self.session.replace_selection(&Default::default());
                let first = document.layers.iter().rfind(|layer| layer.tileset() == Some(tileset.id));
                self.go_to(None, map.or(first.map(|layer| layer.id)))
            }
            StructureEdit::Scale(_) => {
                self.session.replace_selection(&Default::default());
                Ok(())
            }
            // The next tile takes its number, and a second click must not delete that one too.
            StructureEdit::RemoveTile(..) => {
                self.adjust(|settings| settings.tile.number = 0);
                Ok(())
            }
            StructureEdit::AddFrames { to, .. } => self.go_to(Some(document.frames[to].id), None),
            _ => Ok(()),
        }
    }

    /// Shows a change that is still being dragged, or makes it.
    pub fn try_out(&mut self, structure_edit: StructureEdit, is_final: bool) {
        if is_final {
            self.perform(move |ui| ui.arrange(structure_edit.clone()));
        } else {
            self.trial = Some(Request::new(Command::Arrange(structure_edit), Actor::Person, ""));
        }
    }

    pub fn go_to(&mut self, frame: Option<FrameId>, layer: Option<LayerId>) -> Result<()> {
        self.anchor = None;
        self.edit(|session| {
            let place = Place {
                frame: frame.unwrap_or(session.place.frame),
                layer: layer.unwrap_or(session.place.layer),
            };
            session.document().frame_index(place.frame)?;
            session.document().layer(place.layer)?;
            session.go_to(place);
            Ok(())
        })
    }

    /// Goes there, and makes the range reach from where it started.
    pub fn extend_to(&mut self, frame: Option<FrameId>, layer: Option<LayerId>) -> Result<()> {
        let anchor = self.anchor.unwrap_or(self.session.place);
        self.go_to(frame, layer)?;
        self.anchor = Some(anchor).filter(|anchor| *anchor != self.session.place);
        Ok(())
    }

    /// The first and last position of the range's frames. With no range, of the person's own.
    pub fn frame_range(&self) -> (usize, usize) {
        let here = self.frame_index();
        let anchor =
            self.anchor.and_then(|anchor| self.document().frame_index(anchor.frame).ok()).unwrap_or(here);
        (anchor.min(here), anchor.max(here))
    }

    pub fn frames_in_range(&self) -> Vec<FrameId> {
        let (first, last) = self.frame_range();
        self.document().frames[first..=last].iter().map(|frame| frame.id).collect()
    }

    /// As they are listed, top first.
    pub fn layers_in_range(&self) -> Vec<LayerId> {
        let listed = self.document().listed(None);
        let own = self.session.place.layer;
        let row = |id: LayerId| listed.iter().position(|layer| layer.id == id);
        match row(own).zip(self.anchor.and_then(|anchor| row(anchor.layer))) {
            Some((here, there)) => {
                listed[here.min(there)..=here.max(there)].iter().map(|layer| layer.id).collect()
            }
            None => vec![own],
        }
    }

    /// A group stands for its layers.
    pub(super) fn cel_layers(&self) -> Vec<LayerId> {
        let (document, chosen) = (self.document(), self.layers_in_range());
        let is_meant = |layer: &&Layer| document.lineage(layer.id).any(|above| chosen.contains(&above.id));
        document.layers.iter().filter(is_meant).map(|layer| layer.id).collect()
    }

    pub fn of_cels(&self, edit: CelEdit) -> StructureEdit {
        let (mut frames, (first, last)) = (self.frames_in_range(), self.frame_range());
        // With no range, a cel links to the one before it.
        if edit == CelEdit::Link && first == last && first > 0 {
            frames.insert(0, self.document().frames[first - 1].id);
        }
        StructureEdit::Cels(self.cel_layers(), frames, edit)
    }

    /// For the cels of the range.
    pub fn in_betweens(&self) -> InBetweens {
        let mut layers = self.cel_layers();
        // As a stroke on a range does, it passes over what cannot be seen or is locked, unless that is all there is.
        let is_open = |layer: &LayerId| self.document().is_shown_and_unlocked(*layer);
        if layers.iter().any(is_open) {
            layers.retain(is_open);
        }
        InBetweens { layers, frames: self.frames_in_range(), ..InBetweens::default() }
    }

    /// What the person has in front of them that can have a user text, each with a label.
    pub fn text_owners(&self) -> Vec<(String, TextOwner)> {
        let (document, place, index) = (self.document(), self.session.place, self.frame_index());
        let mut owners = vec![
            (format!("Layer {}", self.layer().name), TextOwner::Layer(place.layer)),
            (format!("Its cel in frame {}", index + 1), TextOwner::Cel(place)),
        ];
        let tags = document.tags.iter().filter(|tag| tag.frames().contains(&index));
        owners.extend(tags.map(|tag| (format!("Tag {}", tag.name), TextOwner::Tag(tag.id))));
        let slices = document
            .slices
            .iter()
            .filter(|slice| document.slices.len() <= FEW_SLICES || Some(slice.id) == self.settings.slice);
        owners.extend(slices.map(|slice| (format!("Slice {}", slice.name), TextOwner::Slice(slice.id))));
        let tile = self.settings.tile.number;
        owners.extend(
            self.tileset().map(|tileset| (format!("Tile {tile}"), TextOwner::Tile(tileset.id, tile))),
        );
        owners.retain(|(_, owner)| owner.text(document).is_some());
        owners
    }

    pub fn has_links_in_range(&self) -> bool {
        let (document, (first, last)) = (self.document(), self.frame_range());
        let is_linked = |layer: &LayerId| {
            document.frames[first..=last]
                .iter()
                .any(|frame| document.home(Place { frame: frame.id, layer: *layer }).frame != frame.id)
        };
        !document.cel_settings.is_empty() && self.cel_layers().iter().any(is_linked)
    }

    pub fn layer(&self) -> &Layer {
        let document = self.document();
        document.layer(self.session.place.layer).unwrap_or(&document.layers[0])
    }

    pub fn tileset(&self) -> Option<&Tileset> {
        self.document().tileset(self.layer().tileset()?).ok()
    }

    pub fn frame_index(&self) -> usize {
        self.document().frame_index(self.session.place.frame).unwrap_or(0)
    }

    pub fn step_frame(&mut self, by: isize) -> Result<()> {
        let frames = &self.document().frames;
        let index = (self.frame_index() as isize + by).rem_euclid(frames.len() as isize);
        self.go_to(Some(frames[index as usize].id), None)
    }

    pub fn extend_frames(&mut self, by: isize) -> Result<()> {
        let frame =
            self.frame_index().checked_add_signed(by).and_then(|index| self.document().frames.get(index));
        self.extend_to(frame.map(|frame| frame.id), None)
    }

    /// The range's frames go one place on. If they are a whole tag, they pass all of the next tag, which would otherwise
    /// take them in.
    pub fn frames_step(&self, later: bool) -> StructureEdit {
        let (first, last) = self.frame_range();
        let tags = &self.document().tags;
        let has_tag = tags.iter().any(|tag| first <= tag.first && tag.last <= last);
        let is_next =
            |tag: &&crate::document::Tag| if later { tag.first == last + 1 } else { tag.last + 1 == first };
        let passed = tags
            .iter()
            .filter(|tag| has_tag && is_next(tag))
            .map(|tag| tag.frames().count())
            .max()
            .unwrap_or(1);
        StructureEdit::MoveFrames(
            self.frames_in_range(),
            if later { first + passed } else { first.saturating_sub(passed) },
        )
    }

    /// The person's layer if it is a group, or else the group that it is in.
    pub fn group_here(&self) -> Option<LayerId> {
        let layer = self.layer();
        if layer.is_group() { Some(layer.id) } else { layer.parent }
    }

    /// Just above the person's layer, or at the top of their group if that is open.
    pub fn add_layer(&mut self, content: NewLayer) -> Result<()> {
        let (document, own) = (self.document(), self.layer());
        let name = match &content {
            NewLayer::Blank => None,
            NewLayer::CopyOf(_) => Some(own.name.as_str()),
            NewLayer::Group(_) => Some("Group"),
            NewLayer::Reference(..) => Some("Reference"),
            NewLayer::Tilemap { .. } | NewLayer::SharingTiles(_) => Some("Tilemap"),
        };
        let goes_inside = own.is_group()
            && !own.folded
            && matches!(content, NewLayer::Blank | NewLayer::Tilemap { .. } | NewLayer::SharingTiles(_));
        let (parent, to) =
            if goes_inside { (Some(own.id), usize::MAX) } else { (own.parent, document.rank(own) + 1) };
        let settings =
            LayerSettings { name: Some(document.unused_layer_name(name)), ..LayerSettings::default() };
        self.arrange(StructureEdit::AddLayer { settings, content, parent, to })
    }

    /// Puts the layers of the range that are beside the person's into a new group.
    pub fn group_layers(&mut self) -> Result<()> {
        let chosen = self.layers_in_range();
        let beside = self.document().children(self.layer().parent);
        self.add_layer(NewLayer::Group(
            beside.map(|layer| layer.id).filter(|id| chosen.contains(id)).collect(),
        ))
    }

    /// A row up or down the list, which leads into and out of open groups. `None` at its end.
    pub(super) fn layer_step(&self, upward: bool) -> Option<StructureEdit> {
        let (document, own) = (self.document(), self.layer());
        let rank = document.rank(own).checked_add_signed(if upward { 1 } else { -1 });
        let (parent, to) = match rank.and_then(|rank| Some((rank, document.children(own.parent).nth(rank)?)))
        {
            Some((_, next)) if next.is_group() && !next.folded => {
                (Some(next.id), if upward { 0 } else { usize::MAX })
            }
            Some((rank, _)) => (own.parent, rank),
            None => document
                .layer(own.parent?)
                .ok()
                .map(|group| (group.parent, document.rank(group) + usize::from(upward)))?,
        };
        Some(StructureEdit::MoveLayer { layer: own.id, parent, to })
    }

    /// A layer that is dropped on another takes its place, or if that is a group, goes into it.
    pub fn drop_layer(&mut self, layer: LayerId, index: usize) -> Result<()> {
        let document = self.document();
        let Some(target) = document.layers.get(index) else { return Ok(()) };
        let enters = target.is_group() && document.layer(layer)?.parent != Some(target.id);
        let passes = usize::from(target.is_group());
        let (parent, to) = if enters {
            (Some(target.id), usize::MAX)
        } else {
            (target.parent, document.rank(target) + passes)
        };
        self.arrange(StructureEdit::MoveLayer { layer, parent, to })
    }

    pub fn add_frame(&mut self, copy: bool) -> Result<()> {
        let like = if copy { self.frames_in_range() } else { vec![self.session.place.frame] };
        self.arrange(StructureEdit::AddFrames {
            like,
            copy,
            count: 1,
            to: self.frame_range().1 + 1,
            duration: None,
            joins_tags: true,
        })
    }
}
