//! A terrain's template. Each pixel of each tile is a copy of one of its pixels, so an edit to it is an edit to those.

use crate::color::Color;
use crate::document::{
    Cel, Document, Grid, Image, LayerId, LayerKind, Place, Template, TerrainKind, TerrainMark, Tileset,
    TilesetId, pattern_of,
};
use crate::error::{Result, quoted};
use crate::geometry::{Mask, Point, Rect, Span, point};
use crate::{ensure, error};

const MAX_TILE_SIDE: i32 = 256;
const SPARE_WEIGHT: u16 = 25;

#[derive(Clone, Debug)]
pub struct NewTerrain {
    pub name: String,
    pub kind: TerrainKind,
    /// The layer that has the template, and where. Its tiles are a fifth as wide and a third as high.
    pub layer: LayerId,
    pub region: Rect,
    /// The tilemap whose tileset gets the tiles. Without one, a new terrain gets a tilemap of its own.
    pub map: Option<LayerId>,
}

impl NewTerrain {
    pub fn tile_size(&self) -> Result<[i32; 2]> {
        let ([columns, rows], width, height) = (Template::CELLS, self.region.width(), self.region.height());
        ensure!(
            width % columns == 0 && height % rows == 0,
            InvalidInput,
            "A template is {columns} tiles wide and {rows} high, and {width}×{height} is not."
        );
        let size = [width / columns, height / rows];
        ensure!(
            size.iter().all(|side| (2..=MAX_TILE_SIDE).contains(side)),
            InvalidInput,
            "A terrain's tiles are 2 to {MAX_TILE_SIDE} a side, and these would be {}×{}.",
            size[0],
            size[1]
        );
        Ok(size)
    }

    /// Where its template is drawn, if one can be there.
    pub fn place_in(&self, document: &Document) -> Result<Place> {
        let Self { layer, region, .. } = self;
        let source = document.layer(*layer)?;
        ensure!(
            source.kind == LayerKind::Pixels && !source.reference,
            InvalidInput,
            "A template is drawn on a plain layer, and {} is none.",
            quoted(&source.name)
        );
        ensure!(
            document.bounds.encloses(*region),
            InvalidInput,
            "The template at {region} reaches past the canvas, {}.",
            document.bounds
        );
        Ok(first_place(document, *layer))
    }
}

fn first_place(document: &Document, layer: LayerId) -> Place {
    Place { frame: document.frames[0].id, layer }
}

/// The ground of a plain template, to draw over.
pub fn starter_template(kind: TerrainKind, grid: Grid) -> Mask {
    let share = if kind == TerrainKind::Corner { 2 } else { 4 };
    let [across, down] = grid.size().map(|side| (side / share).max(1));
    let inset = |rect: Rect, x: i32, y: i32| {
        Rect::from([rect.left + x, rect.top + y, rect.right - x, rect.bottom - y])
    };
    let rounded = |rect: Rect| Mask::from(inset(rect, across / 4, 0)).union(&inset(rect, 0, down / 4).into());
    let inner = grid.pixels_of(Template::INNER_CORNERS);
    let hole = rounded(inset(inner, grid.size()[0] - across, grid.size()[1] - down));
    rounded(inset(grid.pixels_of(Template::BLOCK), across, down)).union(&Mask::from(inner).subtract(&hole))
}

/// An island with a lake, as a template's tiles would show it.
pub fn sample_island(document: &Document, new: &NewTerrain) -> Result<Image> {
    const ISLAND: [&str; 6] =
        ["..........", ".#####.#..", ".#######..", ".##.#####.", ".#####.##.", ".........."];
    let is_ground = |cell: Point| {
        ISLAND.get(cell.y as usize).and_then(|row| row.as_bytes().get(cell.x as usize)) == Some(&b'#')
    };
    let (size @ [width, height], art) = (new.tile_size()?, document.colors(first_place(document, new.layer)));
    // A corner tile lies between four cells of the island.
    let fewer = i32::from(new.kind == TerrainKind::Corner);
    let cells = Rect::sized(point(0, 0), ISLAND[0].len() as i32 - fewer, ISLAND.len() as i32 - fewer);
    let grid = Grid(Rect::sized(point(0, 0), width, height));
    let mut island = Image::blank(grid.pixels_of(cells));
    for cell in cells.points() {
        let pattern = match new.kind {
            TerrainKind::Corner => {
                Some(pattern_of(|way| is_ground(cell + point(way.x.max(0), way.y.max(0)))))
            }
            TerrainKind::Blob => is_ground(cell).then(|| pattern_of(|way| is_ground(cell + way))),
        };
        let (tile, sources) = (
            grid.pixels_of(Rect::between(cell, cell)),
            TerrainMark::new(&new.name, new.kind, pattern).sources(size),
        );
        island
            .paste(&Image::from_fn(tile, |at| art.pixel(new.region.origin() + sources(at - tile.origin()))));
    }
    Ok(island)
}

/// Adds a terrain's tiles to a tileset. Those that it has already are made anew from the template. Returns the caveats.
pub fn make_terrain(document: &mut Document, new: &NewTerrain, id: TilesetId) -> Result<Vec<String>> {
    let NewTerrain { name, kind, layer, region, .. } = new;
    let size = new.tile_size()?;
    let place = new.place_in(document)?;
    let source = document.layer(*layer)?.clone();
    let label = quoted(&source.name);
    let art = document.colors(place);
    let grid = Grid(Rect::sized(region.origin(), size[0], size[1]));
    let is_painted = |cell: Point| art.count_painted(grid.pixels_of(Rect::between(cell, cell))) > 0;
    if let Some((cell, _)) = Template::cells(*kind).find(|(cell, _)| !is_painted(*cell)) {
        return Err(error!(
            InvalidInput,
            "The template's tile at {} is empty in frame 1 of {label}. It needs a 3×3 block of ground, and beside that 2×2 of ground around a hole.",
            grid.pixels_of(Rect::between(cell, cell))
        ));
    }
    let mut tileset = document.tileset(id)?.clone();
    ensure!(
        tileset.size == size,
        InvalidInput,
        "The template has {}×{} tiles, and the tileset {}×{}.",
        size[0],
        size[1],
        tileset.size[0],
        tileset.size[1]
    );
    let old_kind = tileset.terrains().into_iter().find(|(own, _)| own == name).map(|(_, kind)| kind);
    ensure!(
        old_kind.is_none_or(|old| old == *kind),
        InvalidInput,
        "There is a terrain {} of the other kind. Choose another name.",
        quoted(name)
    );
    let has_outside = *kind == TerrainKind::Corner || is_painted(Template::OUTSIDE);
    let patterns = kind.patterns().map(Some).chain(has_outside.then_some(None));
    let spare =
        TerrainMark { weight: SPARE_WEIGHT, is_spare: true, ..TerrainMark::new(name, *kind, Some(u8::MAX)) };
    let marks = patterns.map(|pattern| TerrainMark::new(name, *kind, pattern));
    for mark in marks.chain(is_painted(Template::SPARE).then_some(spare)) {
        let is_same = |own: &TerrainMark| TerrainMark { weight: mark.weight, ..own.clone() } == mark;
        if !tileset.marks().any(|(_, own)| is_same(own)) {
            tileset.count += 1;
            tileset.change_data(tileset.count - 1, |data| data.terrain = Some(mark));
        }
    }
    tileset.validate()?;
    let template = Template { terrain: name.clone(), origin: region.origin() };
    copy_to_tiles(document, place, &template, &tileset, &(*region).into());

    let is_only_art = |(home, cel): (Place, &Cel)| {
        home.layer != *layer
            || (home == document.home(place) && cel.bounds().is_some_and(|art| region.encloses(art)))
    };
    let hides = old_kind.is_none() && source.visible && document.art_cels().all(is_only_art);
    let structure = document.structure_mut();
    structure.tilesets.iter_mut().filter(|old| old.id == id).for_each(|old| *old = tileset.clone());
    for own in &mut structure.layers {
        own.templates.retain(|old| old.terrain != *name);
        if own.id == *layer {
            own.templates.push(template.clone());
            own.visible &= !hides;
        }
    }
    Ok(Vec::from_iter(hides.then(|| {
        format!("Layer {label} has only the template, and is now hidden. The tiles follow any edit to it.")
    })))
}

/// Copies some pixels of a template to the tiles that have them. Returns what it wrote of the sheet.
fn copy_to_tiles(
    document: &mut Document,
    place: Place,
    template: &Template,
    tileset: &Tileset,
    pixels: &Mask,
) -> Mask {
    let (art, home) = (document.cel(place), Place::of_sheet(tileset.id));
    let mut sheet = document.held(home);
    // On a background it shows as a colour, and in a tile it could not.
    let clear = document.mode.transparent().map(Color::entry);
    let mut written = Vec::new();
    for (number, mark) in tileset.marks().filter(|(_, mark)| mark.name == template.terrain) {
        let (slot, sources) = (Tileset::slot(tileset.size, number), mark.sources(tileset.size));
        let mut tile = sheet.image(slot);
        for at in slot.points() {
            let source = template.origin + sources(at - slot.origin());
            if pixels.contains(source) {
                tile.set(
                    at,
                    Some(art.pixel(source)).filter(|value| Some(*value) != clear).unwrap_or_default(),
                );
                written.push(Span::at(at));
            }
        }
        sheet.write_image(&tile);
    }
    sheet.tidy();
    document.hold(home, sheet);
    written.into()
}

/// After a step that wrote what `written_at` says, at each home. Returns what that writes of each sheet, and the caveats.
///
/// A template that is erased or cropped is given up, so that tidying it away does not wipe the map.
pub fn follow_templates(
    document: &mut Document,
    written_at: impl Fn(Place) -> Mask,
) -> (Vec<(Place, Mask)>, Vec<String>) {
    let (mut sheets, mut caveats) = (Vec::new(), Vec::new());
    if document.layers.iter().all(|layer| layer.templates.is_empty()) {
        return (sheets, caveats);
    }
    let original = document.outline();
    for (index, layer) in original.layers.iter().enumerate() {
        let place = first_place(&original, layer.id);
        for template in &layer.templates {
            let tileset = original.tileset_with(&template.terrain);
            let Some(tileset) =
                tileset.filter(|tileset| tileset.size.iter().all(|side| *side <= MAX_TILE_SIDE))
            else {
                continue;
            };
            let region = template.region(tileset.size);
            let pixels = written_at(original.home(place)).clip(region);
            if pixels.is_empty() {
                continue;
            }
            let middle = Rect::sized(
                template.origin + point(tileset.size[0], tileset.size[1]),
                tileset.size[0],
                tileset.size[1],
            );
            if original.bounds.encloses(region) && document.cel(place).count_painted(middle) > 0 {
                let written = copy_to_tiles(document, place, template, tileset, &pixels);
                sheets.push((Place::of_sheet(tileset.id), written));
            } else {
                document.structure_mut().layers[index].templates.retain(|other| other != template);
                caveats.push(format!(
                    "The template of {} is gone, so its tiles stay as they are.",
                    quoted(&template.terrain)
                ));
            }
        }
    }
    (sheets, caveats)
}
