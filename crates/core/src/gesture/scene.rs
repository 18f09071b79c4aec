//! What the canvas shows: a frame, with tinted onion frames of its neighbours if onion skin is on.

use super::Preferences;
use crate::color::{Blend, Color};
use crate::document::{Cel, Document, FrameId, Image, MAX_SIDE, Picture, Place, Reference, Stack, Tile};
use crate::edit::LiftedArt;
use crate::geometry::{Placement, Point, Rect, point};
use std::rc::Rc;

const ONION_FRAME_OPACITY: u8 = 80;
const TINT_OPACITY: u8 = 110;
const EARLIER: Color = Color::rgb(0xe5484d);
const LATER: Color = Color::rgb(0x3e8bff);

#[derive(Clone, PartialEq)]
pub struct Scene {
    pub bounds: Rect,
    pub references: Vec<Reference>,
    /// These lie over its tiles, bottom first.
    pub placed: Vec<PlacedPicture>,
    frame: Stack,
    /// The furthest first.
    onion_frames: Vec<OnionFrame>,
}

/// A picture that the screen itself turns and stretches.
#[derive(Clone, PartialEq)]
pub struct PlacedPicture {
    pub picture: Picture,
    /// The part of it that has anything in it.
    pub painted: Rect,
    pub placement: Placement,
    pub opacity: u8,
}

#[derive(Clone, PartialEq)]
struct OnionFrame {
    stack: Stack,
    /// How many frames later it is.
    distance: isize,
    /// Each visible layer, top first.
    layers: Vec<LayerPair>,
}

/// A layer in the frame that is shown, and in the onion frame's.
#[derive(Clone, PartialEq)]
struct LayerPair {
    own: Picture,
    onion_frame: Picture,
    /// The cel reaches into every corner of the canvas, so no onion frame would show from under it.
    is_backdrop: bool,
}

impl OnionFrame {
    fn of(document: &Document, shown: FrameId, frame: FrameId, distance: isize) -> Self {
        let Rect { left, top, right, bottom } = document.bounds;
        let corners = [point(left, top), point(right, top), point(left, bottom), point(right, bottom)];
        let visible = document
            .layers
            .iter()
            .rev()
            .filter(|layer| !layer.is_group() && layer.opacity > 0 && document.hider(layer.id).is_none());
        let layers = visible.map(|layer| {
            let [own, onion_frame] =
                [shown, frame].map(|frame| document.picture(Place { frame, layer: layer.id }));
            LayerPair {
                is_backdrop: corners.iter().all(|corner| own.pixel(*corner).alpha() == 255),
                own,
                onion_frame,
            }
        });
        Self { stack: document.stack(frame), distance, layers: layers.collect() }
    }

    /// An onion frame lies just under its own layer, and so over the layers below that.
    fn paint(&self, key: Point, target: &mut Tile) {
        let Some(flat) = self.stack.tile(key) else { return };
        let tiles = |pair: &LayerPair| {
            (
                [&pair.own, &pair.onion_frame].map(|picture| picture.tile(key).unwrap_or_default()),
                pair.is_backdrop,
            )
        };
        let tiles: Vec<_> = self
            .layers
            .iter()
            .filter(|pair| pair.own.signature(key).or(pair.onion_frame.signature(key)).is_some())
            .map(tiles)
            .collect();
        let layers: Vec<_> = tiles
            .iter()
            .map(|([own, onion_frame], is_backdrop)| ([own.pixels(), onion_frame.pixels()], *is_backdrop))
            .collect();
        let shows_at = |index: usize| {
            let topmost = layers
                .iter()
                .find(|([own, onion_frame], _)| !own[index].is_empty() || !onion_frame[index].is_empty());
            topmost.is_some_and(|([own, onion_frame], is_backdrop)| {
                own[index].is_empty() || (*is_backdrop && own[index] != onion_frame[index])
            })
        };
        let tint = if self.distance < 0 { EARLIER } else { LATER };
        let opacity = (usize::from(ONION_FRAME_OPACITY) * 2 / (self.distance.unsigned_abs() + 1)) as u8;
        for (index, (below, color)) in target.pixels_mut().iter_mut().zip(flat.pixels()).enumerate() {
            if !color.is_empty() && shows_at(index) {
                let tinted = Blend::Normal.apply(*color, tint, TINT_OPACITY).with_alpha(color.alpha());
                *below = Blend::Normal.apply(*below, tinted, opacity);
            }
        }
    }
}

impl Scene {
    pub fn new(document: &Document, frame: FrameId) -> Self {
        Self {
            bounds: document.bounds,
            references: document.references(frame),
            placed: Vec::new(),
            frame: document.stack(frame),
            onion_frames: Vec::new(),
        }
    }

    pub fn with_onion_skin(document: &Document, frame: FrameId, preferences: Preferences) -> Self {
        let mut scene = Self::new(document, frame);
        let Some(index) = document.frame_index(frame).ok().filter(|_| preferences.onion_skin) else {
            return scene;
        };
        let run = document
            .tag_at(index)
            .filter(|_| preferences.onion_loops)
            .map_or(0..=document.frames.len() - 1, |tag| tag.frames());
        let first = *run.start() as isize;
        let length = run.clone().count() as isize;
        let mut shown = vec![index];
        for distance in
            (1..=isize::from(Preferences::MAX_ONION_FRAMES)).flat_map(|distance| [-distance, distance])
        {
            let offset = index as isize + distance - first;
            let other =
                (first + if preferences.onion_loops { offset.rem_euclid(length) } else { offset }) as usize;
            let is_wanted = distance.abs() <= preferences.onion_frames[usize::from(distance > 0)].into();
            if is_wanted && run.contains(&other) && !shown.contains(&other) {
                shown.push(other);
                scene.onion_frames.push(OnionFrame::of(document, frame, document.frames[other].id, distance));
            }
        }
        scene.onion_frames.sort_by_key(|onion_frame| -onion_frame.distance.abs());
        scene
    }

    /// For a scene of what the art was lifted off. Its tiles keep the layers up to the art's own.
    pub fn with_lifted(
        mut self,
        LiftedArt { rest, place, pixels }: &LiftedArt,
        placement: Placement,
    ) -> Self {
        let own = rest.layer_index(place.layer).unwrap_or(0);
        let [below, above] = [false, true].map(|is_above| {
            let picture_of = |other: Place| match rest.layer_index(other.layer) {
                Ok(index) if (index > own) == is_above => rest.picture(other),
                _ => Picture::Colors(Cel::default()),
            };
            rest.stack_of(place.frame, None, &picture_of)
        });
        let opacity = rest.opacity_at(*place, rest.layers[own].opacity);
        let art = pixels.bounds().map(|painted| PlacedPicture {
            picture: Picture::Colors(pixels.clone()),
            painted,
            placement,
            opacity,
        });
        let over =
            above.bounds().and_then(|painted| painted.intersect(self.bounds)).map(|painted| PlacedPicture {
                picture: Picture::Group(above),
                painted,
                placement: Placement::of(painted),
                opacity: 255,
            });
        (self.frame, self.placed) = (below, art.into_iter().chain(over).collect());
        self
    }

    /// A region of some frames side by side, in rows that suit a screen of this shape. `None` if no canvas holds them.
    pub fn strip(document: &Document, frames: &[FrameId], region: Rect, aspect: f64) -> Option<Self> {
        let gap = (region.width() / 8).max(1);
        let width = region.width() + gap;
        let height = region.height() + gap;
        let count = frames.len() as i32;
        let size = |columns: i32| [columns * width - gap, (count + columns - 1) / columns * height - gap];
        let screen_width =
            |columns: &i32| size(*columns)[0].max((f64::from(size(*columns)[1]) * aspect) as i32);
        // One row reads best, unless more rows are much larger.
        let best = (1..=count).min_by_key(screen_width)?;
        let columns = if screen_width(&count) <= 2 * screen_width(&best) { count } else { best };
        let [across, down] = Some(size(columns)).filter(|size| size.iter().all(|side| *side <= MAX_SIDE))?;
        let mut image = Image::blank(Rect::sized(region.origin(), across, down));
        for (frame, index) in frames.iter().zip(0..) {
            let corner = region.origin() + point(index % columns * width, index / columns * height);
            image.paste(&document.stack(*frame).image(region).placed(corner));
        }
        Some(Self {
            bounds: image.bounds,
            references: Vec::new(),
            placed: Vec::new(),
            frame: Cel::from(&image).into(),
            onion_frames: Vec::new(),
        })
    }

    /// Changes whenever the tile's look may. It is 0 where there is nothing.
    pub fn signature(&self, key: Point) -> u64 {
        let of_onion_frame = |onion_frame: &OnionFrame| {
            let backdrops = onion_frame.layers.iter().filter(|pair| pair.is_backdrop).count() as u64;
            let signature = onion_frame.stack.signature(key).map_or(0, |signature| signature ^ backdrops);
            signature.rotate_left(onion_frame.distance.rem_euclid(64) as u32)
        };
        self.onion_frames
            .iter()
            .map(of_onion_frame)
            .fold(self.frame.signature(key).unwrap_or(0), |all, onion_frame| all ^ onion_frame)
    }

    pub fn tile(&self, key: Point) -> Option<Rc<Tile>> {
        let mut tile = self.frame.tile(key);
        for onion_frame in &self.onion_frames {
            onion_frame.paint(key, Rc::make_mut(tile.get_or_insert_default()));
        }
        tile
    }
}
