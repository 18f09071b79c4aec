//! What the dialog that makes a terrain starts with, shows and does.

use super::EditorUi;
use crate::document::{Grid, Image, Place, Template, TerrainKind, unused_name};
use crate::edit::{
    Actor, Command, Ink, NewTerrain, PaintOp, Request, Stencil, StructureEdit, sample_island,
    starter_template,
};
use crate::error;
use crate::error::Result;
use crate::geometry::{Mask, Rect};

impl EditorUi {
    /// The template is the selection, or else at the corner of the canvas with tiles as large as the grid's cells.
    pub fn usual_terrain(&self) -> NewTerrain {
        let document = self.document();
        let [width, height] = self.session.grid().unwrap_or(Grid::USUAL).size();
        let at_corner =
            Rect::sized(document.corner(), Template::CELLS[0] * width, Template::CELLS[1] * height);
        let is_taken = |name: &str| document.tileset_with(name).is_some();
        NewTerrain {
            name: if is_taken("Ground") { unused_name("Ground", is_taken) } else { "Ground".into() },
            kind: TerrainKind::default(),
            layer: self.session.place.layer,
            region: self.session.selection_mask().and_then(|mask| mask.bounds()).unwrap_or(at_corner),
            map: None,
        }
    }

    /// Fails as making it would.
    pub fn terrain_sample(&self, terrain: &NewTerrain) -> Result<Image> {
        self.session.tried(&StructureEdit::MakeTerrain(terrain.clone()))?;
        sample_island(self.document(), terrain)
    }

    pub fn has_room_for_template(&self, terrain: &NewTerrain) -> bool {
        terrain.tile_size().is_ok() && self.empty_place_for(terrain).is_some()
    }

    fn empty_place_for(&self, terrain: &NewTerrain) -> Option<Place> {
        let document = self.document();
        terrain
            .place_in(document)
            .ok()
            .filter(|place| document.cel(*place).count_painted(terrain.region) == 0)
    }

    /// A plain one to draw over: ground in the first colour, and what surrounds it in the second.
    pub fn draw_template(&mut self, terrain: &NewTerrain) -> Result<()> {
        let [width, height] = terrain.tile_size()?;
        let place = self
            .empty_place_for(terrain)
            .ok_or_else(|| error!(InvalidInput, "A template needs an empty place on a plain layer."))?;
        let grid = Grid(Rect::sized(terrain.region.origin(), width, height));
        let spare = grid.pixels_of(Rect::between(Template::SPARE, Template::SPARE));
        let areas = [
            (Mask::from(terrain.region).subtract(&spare.into()), self.settings.secondary),
            (starter_template(terrain.kind, grid), self.settings.primary),
        ];
        let marks = areas.map(|(mask, color)| PaintOp::Draw(mask.into(), Ink::Solid(color)));
        let request = Request::new(
            Command::paint(&[place], marks.into(), Stencil::default()),
            Actor::Person,
            "template",
        );
        self.edit(|session| session.apply(request))?;
        self.go_to(Some(place.frame), None)
    }
}
