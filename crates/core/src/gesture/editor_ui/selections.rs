//! Selections made from the one that there is, and the brush that one can become.

use super::EditorUi;
use crate::edit::{Clip, Motion};
use crate::error::Result;
use crate::geometry::{Mask, Point, point};
use crate::gesture::tools::PENCIL;
use crate::raster::Edge;
use crate::{ensure, error};

const MAX_BRUSH_SIDE: i32 = 128;

impl EditorUi {
    fn selected(&self) -> Mask {
        self.session.selection_mask().unwrap_or_default().clip(self.document().bounds)
    }

    pub fn invert_selection(&mut self) -> Result<()> {
        self.select(&Mask::from(self.document().bounds).subtract(&self.selected()))
    }

    /// By a pixel, keeping its corners.
    pub fn grow_selection(&mut self) -> Result<()> {
        let old = self.selected();
        self.select(&old.union(&Edge::Outside { corners: true }.of(&old, &old, self.session.lap())))
    }

    pub fn shrink_selection(&mut self) -> Result<()> {
        let old = self.selected();
        self.select(&old.subtract(&Edge::Inside { corners: true }.of(&old, &old, self.session.lap())))
    }

    pub fn select_by_color(&mut self) -> Result<()> {
        let document = self.document();
        let wanted = self.settings.primary;
        let found = document.colors(self.session.place).matching(document.bounds, &[wanted]);
        ensure!(!found.is_empty(), NotFound, "This cel has no pixel of the colour {wanted}.");
        self.select(&found)
    }

    pub fn make_brush(&mut self) -> Result<()> {
        let clip = self.edit(|session| session.selected_clip())?;
        let art = Clip { mask: clip.painted().into(), ..clip };
        let bounds =
            art.mask.bounds().ok_or_else(|| error!(NotFound, "The selection has nothing painted in it."))?;
        let (width, height) = (bounds.width(), bounds.height());
        ensure!(
            width.max(height) <= MAX_BRUSH_SIDE,
            LimitExceeded,
            "A brush is at most {MAX_BRUSH_SIDE} a side, and that is {width}×{height}."
        );
        let middle = bounds.origin() + point(width / 2, height / 2);
        self.session.tool_state.brush = Some(art.moved(Motion::Shift(Point::default() - middle)));
        self.adjust(|settings| settings.tool = PENCIL);
        self.select(&Mask::default())
    }
}
