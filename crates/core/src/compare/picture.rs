//! A diff as pictures: a frame before and after, and where the two differ.

use super::Diff;
use crate::annotation::{GAP, LETTER_WIDTH, LINE_HEIGHT, SURROUND, on_ground, write};
use crate::color::{Blend, Color};
use crate::document::{FrameId, Image, Place};
use crate::error::{Result, shortened};
use crate::geometry::{Mask, Point, Rect, point};

const MOST_FRAMES: usize = 24;
const MOST_LINES: usize = 12;
/// Each of a row's three pictures is enlarged, or shrunk, to at most this side.
const PANEL_SIDE: i32 = 320;
const MOST_ZOOM: i32 = 16;
/// Of a canvas over this side, only the part around the change is shown.
const SMALL_CANVAS: i32 = 96;
const CONTEXT: i32 = 12;
const ADDED: Color = Color::rgb(0x00e676);
const ERASED: Color = Color::rgb(0xff1744);
const RECOLORED: Color = Color::rgb(0xffea00);
/// What each colour in a difference means.
pub const LEGEND: [(Color, &str); 3] = [(ADDED, "painted"), (RECOLORED, "recoloured"), (ERASED, "erased")];
const FADED_ALPHA: u32 = 70;

/// The pictures have the same bounds. A frame that was added has none before, and one that was removed none after.
pub struct FrameViews {
    pub before: Option<Image>,
    pub after: Option<Image>,
    /// The frame faded, with each pixel that differs on any layer in a signal colour.
    pub difference: Image,
    /// The numbers that the frame has in the two sprites, from 1.
    pub numbers: [Option<usize>; 2],
    changed: Option<Rect>,
}

impl FrameViews {
    /// The part that is worth showing: all of a small canvas, and of a large one what is around the change.
    pub fn focus(&self) -> Rect {
        let whole = self.difference.bounds;
        let is_large = whole.width().max(whole.height()) > SMALL_CANVAS;
        self.changed
            .filter(|_| is_large)
            .and_then(|area| area.grown(CONTEXT).intersect(whole))
            .unwrap_or(whole)
    }
}

impl Diff {
    /// Both canvases, in the terms of the old one.
    fn stage(&self) -> Rect {
        let [old, new] = &self.originals;
        let art =
            Rect::around([old, new].into_iter().filter_map(|document| document.stage(document.frame_ids())));
        let new_canvas =
            self.new.shift.map_or(old.bounds, |shift| new.bounds.shifted(Point::default() - shift));
        art.filter(|_| old.open && new.open).unwrap_or(old.bounds.union(new_canvas))
    }

    /// For the frame at this position in the new sprite.
    pub fn views_at(&self, position: usize) -> Option<FrameViews> {
        Some(self.views(self.new.document.frames.get(position)?.id))
    }

    fn views(&self, frame: FrameId) -> FrameViews {
        let (stage, [old, new]) = (self.stage(), &self.originals);
        let positions = [&self.old, &self.new].map(|side| side.document.frame_index(frame).ok());
        let before = positions[0].map(|index| old.stack(old.frames[index].id));
        let after = positions[1].map(|index| new.stack(new.frames[index].id));
        let (before, after) = match self.new.shift {
            Some(shift) => (
                before.map(|stack| stack.image(stage)),
                after.map(|stack| stack.image(stage.shifted(shift)).placed(stage.origin())),
            ),
            // Both are shown at the size of the larger.
            None => {
                let [width, height] =
                    [Rect::width, Rect::height].map(|side| side(old.bounds).max(side(new.bounds)));
                (
                    before.map(|stack| stack.image(old.bounds).resized(width, height)),
                    after.map(|stack| stack.image(new.bounds).resized(width, height)),
                )
            }
        };
        let bounds = after.as_ref().or(before.as_ref()).map_or(stage, |image| image.bounds);
        let cels = self
            .masks
            .range(Place { frame, ..Place::default() }..)
            .take_while(|(place, _)| place.frame == frame);
        let on_layers = cels.fold(Mask::default(), |all, (_, mask)| all.union(mask));
        let mut changed = None;
        let difference = Image::from_fn(bounds, |at| {
            let [old, new] =
                [&before, &after].map(|image| image.as_ref().map_or(Color::EMPTY, |image| image.pixel(at)));
            if old == new && !on_layers.contains(at) {
                return new.grey().with_alpha((u32::from(new.alpha()) * FADED_ALPHA / 255) as u8);
            }
            changed = Rect::around(changed.into_iter().chain([Rect::between(at, at)]));
            match (old.is_empty(), new.is_empty()) {
                (true, false) => ADDED,
                (false, true) => ERASED,
                _ => RECOLORED,
            }
        });
        FrameViews {
            before,
            after,
            difference,
            numbers: positions.map(|position| position.map(|index| index + 1)),
            changed,
        }
    }

    fn may_differ(&self, frame: FrameId) -> bool {
        let [old, new] =
            [(&self.old, &self.originals[0]), (&self.new, &self.originals[1])].map(|(side, own)| {
                side.document.frame_index(frame).ok().map(|index| own.stack(own.frames[index].id).id())
            });
        old != new || self.masks.keys().any(|place| place.frame == frame)
    }

    /// A PNG with the lines of the diff, and a row for each frame that looks different.
    pub fn picture(&self) -> Result<Vec<u8>> {
        let removed = self.old.document.frame_ids().filter(|frame| !self.new.has_frame(*frame));
        let frames = self.new.document.frame_ids().chain(removed).filter(|frame| self.may_differ(*frame));
        let is_different = |views: &FrameViews| views.changed.is_some() || views.numbers.contains(&None);
        // Each is cut down before the next is made, since a frame can be 4,096 pixels a side.
        let mut rows = Vec::from_iter(
            frames.map(|frame| self.views(frame)).filter(is_different).map(Row::of).take(MOST_FRAMES + 1),
        );
        let mut lines =
            Vec::from_iter(self.changes.iter().take(MOST_LINES).map(|change| change.text.replace('×', "x")));
        lines.extend(
            (self.changes.len() > MOST_LINES)
                .then(|| format!("and {} more", self.changes.len() - MOST_LINES)),
        );
        lines.extend(self.changes.is_empty().then(|| "The sprites are the same.".into()));
        lines.extend(
            (rows.len() > MOST_FRAMES)
                .then(|| format!("Only the first {MOST_FRAMES} changed frames are drawn.")),
        );
        rows.truncate(MOST_FRAMES);

        let column =
            rows.iter().map(|row| row.panels[2].1.bounds.width()).fold(20 * LETTER_WIDTH, i32::max) + GAP;
        let heading = (lines.len() as i32 + i32::from(!rows.is_empty())) * LINE_HEIGHT + 2 * GAP;
        let height = |row: &Row| LINE_HEIGHT + row.panels[2].1.bounds.height() + 2 * GAP;
        let bounds =
            Rect::sized(point(0, 0), 3 * column + GAP, heading + rows.iter().map(height).sum::<i32>());
        let mut image = Image::from_fn(bounds, |_| SURROUND);
        for (line, top) in lines.iter().zip((GAP..).step_by(LINE_HEIGHT as usize)) {
            write(&mut image, point(GAP, top), &shortened(line, (3 * column / LETTER_WIDTH) as usize));
        }
        let mut corner = point(GAP, heading - LINE_HEIGHT - GAP);
        for (color, meaning) in LEGEND.into_iter().filter(|_| !rows.is_empty()) {
            Rect::sized(corner + point(0, 3), 12, 12).points().for_each(|at| image.set(at, color));
            write(&mut image, corner + point(LINE_HEIGHT, 0), meaning);
            corner.x += (meaning.len() as i32 + 3) * LETTER_WIDTH;
        }
        let mut top = heading;
        for row in rows {
            for ((label, panel), left) in row.panels.iter().zip((GAP..).step_by(column as usize)) {
                write(&mut image, point(left, top + GAP), label);
                image.paste(&panel.clone().placed(point(left, top + GAP + LINE_HEIGHT)));
            }
            top += height(&row);
        }
        crate::format::picture_as_png(image)
    }
}

/// The three labelled pictures of one frame, at the size at which they are drawn.
struct Row {
    panels: [(String, Image); 3],
}

impl Row {
    fn of(views: FrameViews) -> Self {
        let (whole, region) = (views.difference.bounds, views.focus());
        let FrameViews { before, after, difference, numbers, .. } = views;
        let longest = region.width().max(region.height());
        let [width, height] = [region.width(), region.height()].map(|side| {
            if longest <= PANEL_SIDE {
                side * (PANEL_SIDE / longest).min(MOST_ZOOM)
            } else {
                (side * PANEL_SIDE / longest).max(1)
            }
        });
        let panel = |image: Option<Image>, ground: &dyn Fn(Color, Point) -> Color| {
            let enlarged = image.map(|image| image.cropped(region).resized(width, height));
            Image::from_fn(Rect::sized(point(0, 0), width, height), |at| {
                enlarged.as_ref().map_or(SURROUND, |image| ground(image.pixel(at), at))
            })
        };
        let label = |number: Option<usize>, word: &str, otherwise: &str| {
            number.map_or(otherwise.into(), |number| format!("frame {number} {word}"))
        };
        let part = if region == whole {
            "difference".into()
        } else {
            format!("from {},{}", region.left, region.top)
        };
        let on_black = |color: Color, _| Blend::Normal.apply(Color::rgb(0x141518), color, 255);
        Self {
            panels: [
                (label(numbers[0], "before", "(a new frame)"), panel(before, &on_ground)),
                (label(numbers[1], "after", "(removed)"), panel(after, &on_ground)),
                (part, panel(Some(difference), &on_black)),
            ],
        }
    }
}
