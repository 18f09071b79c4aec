//! The `selection` tool: erasing, moving, copying, flipping, turning and scaling a region.

use super::{
    Answer, Call, EXPECTED_REVISION, FRAME, LAYER, REGION, add_clipping, pixel_count, request, target,
};
use crate::agent::definition::{FieldKind, Op as _, field, ops, unlisted};
use crate::agent::input::{Input, needed};
use crate::agent::{Definition, Fields};
use crate::document::{Document, Grid, MAX_SIDE, Place, TILE_PIXELS, TILE_SIDE};
use crate::edit::{
    Actor, Clip, Clipboard, Command, FloatingPixels, InputOwner, Interruption, MAX_WORK, Motion, Paint,
    PaintOp, Pass, Request, Selection, Session, Stencil, Transfer, TransferKind,
};
use crate::error::Result;
use crate::geometry::{Mask, Placement, Point, Rect, point};
use crate::{ensure, error};
use serde_json::Value;
use std::collections::BTreeMap;
use std::rc::Rc;

const IN_PLACE: [&str; 3] = ["region", "layer", "frame"];
const TURNING: [&str; 4] = ["region", "wrap", "layer", "frame"];

ops!(Op {
    Set "set" IN_PLACE,
    Dismiss "dismiss" [],
    Erase "erase" IN_PLACE,
    Move "move" ["region", "to", "wrap", "layer", "frame", "toLayer", "toFrame"],
    Duplicate "duplicate" ["region", "to", "times", "wrap", "layer", "frame", "toLayer", "toFrame"],
    Copy "copy" IN_PLACE,
    Cut "cut" IN_PLACE,
    Paste "paste" ["to", "wrap", "layer", "frame", "toLayer", "toFrame"],
    FlipLeftRight "flip-left-right" TURNING,
    FlipTopBottom "flip-top-bottom" TURNING,
    Rotate "rotate" ["region", "wrap", "layer", "frame", "angle", "pivot", "toLayer", "toFrame"],
    Scale "scale" ["region", "wrap", "layer", "frame", "size", "to", "toLayer", "toFrame"],
});
const MAX_TIMES: usize = 256;
/// Moving one run of a mask costs about as much as this many pixels.
const SPAN_WORK: u64 = 16;

pub const DEFINITION: Definition = Definition {
    name: "selection",
    description: "Act on region (default: the person's selection).",
    fields: &[
        Op::FIELD,
        REGION,
        field("to", FieldKind::Integers, "new top-left [x,y]"),
        field("times", FieldKind::Integer, ""),
        field("size", FieldKind::Integers, ""),
        field("angle", FieldKind::Integer, ""),
        unlisted("pivot", FieldKind::Integers),
        field("wrap", FieldKind::Flag, ""),
        LAYER,
        FRAME,
        field("toLayer", FieldKind::Text, ""),
        field("toFrame", FieldKind::Text, ""),
        EXPECTED_REVISION,
    ],
    required: &["op"],
    read_only: false,
    untrusted: true,
    extras: &[super::FILE, super::LOOK],
};

pub fn run(call: &mut Call, value: &Value) -> Result<Answer> {
    let input = call.input(value, &DEFINITION)?;
    let op: Op = input.op()?;
    let region = input.region("region")?;
    let to = input.point("to")?;
    call.ensure_may_change()?;
    match op {
        Op::Set => set_marquee(call, input, Some(needed(region, "region", "[x0,y0,x1,y1]")?)),
        Op::Dismiss => set_marquee(call, input, None),
        Op::Paste => paste(call, input, to),
        _ => transfer(call, input, op, region, to),
    }
}

fn set_marquee(call: &mut Call, input: Input, region: Option<Rect>) -> Result<Answer> {
    call.session.allow(Interruption::Selection)?;
    let canvas = call.document().bounds;
    let area = region.and_then(|region| region.intersect(canvas));
    ensure!(
        area.is_some() == region.is_some(),
        InvalidInput,
        "region: it is off the canvas, which is {canvas}."
    );
    let cel = call.document().colors(target::places(call.session, input)?[0]);
    call.session.select(&area.map(Mask::from).unwrap_or_default());
    let mut fields = Fields::default();
    fields.set("pixels", area.map(|area| cel.count_painted(area))).set("bounds", area);
    Ok(Answer {
        fields,
        summary: if area.is_some() { "Selected an area" } else { "Dismissed the selection" }.into(),
        area,
        effect: None,
    })
}

/// For each source, the places that it goes to.
fn destinations(call: &Call, input: Input, sources: &[Place]) -> Result<Vec<Vec<Place>>> {
    let layer = target::layer(call.document(), input, "toLayer")?;
    let from = target::frames_or_current(call.session, input)?;
    let to = target::frames(call.document(), input, "toFrame")?;
    ensure!(
        to.as_ref().is_none_or(|to| from.len() == 1 || from.len() == to.len()),
        InvalidInput,
        "toFrame: give one source frame, or as many target frames as source frames."
    );
    let of_source = |source: &Place| {
        let frames = match (&to, from.iter().position(|frame| *frame == source.frame)) {
            (Some(to), Some(index)) if from.len() > 1 => &to[index..=index],
            (Some(to), _) => &to[..],
            (None, _) => std::slice::from_ref(&source.frame),
        };
        target::crossed(frames, &[layer.unwrap_or(source.layer)])
    };
    Ok(sources.iter().map(of_source).collect())
}

fn paste(call: &mut Call, input: Input, to: Option<Point>) -> Result<Answer> {
    let copy = call.agent.clipboard.clone().or_else(|| call.session.clipboard.clone());
    let copy = copy.ok_or_else(|| error!(NotFound, "The clipboard is empty. Use copy or cut first."))?;
    let from = copy.clip.mask.bounds().map(Rect::origin).unwrap_or_default();
    let offset = to.unwrap_or(from) - from;
    let clip = copy.clip.moved(Motion::Shift(offset));
    let places = destinations(call, input, &target::places(call.session, input)?)?.concat();
    let wrap = input.flag("wrap")?;
    let cells = copy.cells_for(call.session, places[0]).zip(common_grid(call.document(), &places));
    let cells = cells
        .map(|(cells, grid)| in_cells(grid, offset).map(|by| cells.moved(Motion::Shift(by))))
        .transpose()?;
    let stencil = Stencil { wrap, in_cells: cells.is_some(), ..Stencil::default() };
    let command = Command::paint(&places, vec![cells.as_ref().unwrap_or(&clip).stamp()], stencil);
    let outcome = call.session.apply(request(input, command, "paste")?)?;
    let pixels = clip.count_painted() * places.len() as u64;
    let bounds = landing_bounds(&[clip.mask], wrap.then_some(call.document().bounds));
    Ok(answer(call, "Pasted", pixels, bounds, outcome.report.clipped, places))
}

/// The cells of these places, if they are all on one tilemap layer and line up.
fn common_grid(document: &Document, places: &[Place]) -> Option<Grid> {
    let first = places.first()?;
    let grid = |place: &Place| document.tilemap(*place).map(|map| map.grid);
    grid(first)
        .filter(|own| places.iter().all(|place| place.layer == first.layer && grid(place) == Some(*own)))
}

fn in_cells(grid: Grid, offset: Point) -> Result<Point> {
    let [width, height] = grid.size();
    let is_whole = offset.x % width == 0 && offset.y % height == 0;
    ensure!(
        is_whole,
        InvalidInput,
        "to: whole cells of a tilemap go to other cells, which are {width}×{height}."
    );
    Ok(grid.cells_in(offset))
}

/// Around where the masks land, when they wrap around `lap` if there is one.
fn landing_bounds(masks: &[Rc<Mask>], lap: Option<Rect>) -> Option<Rect> {
    let bounds = |mask: &Rc<Mask>| lap.map_or_else(|| mask.bounds(), |lap| mask.wrapped(lap).bounds());
    Rect::around(masks.iter().filter_map(bounds))
}

/// In pixels of work.
fn resampling_work(way: TransferKind) -> Result<u64> {
    let TransferKind::Placed(placement) = way else { return Ok(0) };
    Ok(Clip::check(&placement)?.area() * if placement.is_turned() { 8 } else { 2 })
}

/// The pixels taken from one cel. Copied frames share it, so that they stay shared.
struct CopiedPixels {
    carried: FloatingPixels,
    /// One for each motion.
    clips: Vec<Clip>,
    leaving: Rc<[PaintOp]>,
    landing: Rc<[PaintOp]>,
}

impl CopiedPixels {
    fn of(carried: FloatingPixels, session: &Session, motions: &[TransferKind]) -> Result<Self> {
        let document = session.document();
        let clips =
            motions.iter().map(|way| session.sent(&carried.clip, *way)).collect::<Result<Vec<Clip>>>()?;
        Ok(Self {
            leaving: carried.leave(document).marks,
            landing: clips.iter().map(Clip::stamp).collect(),
            clips,
            carried,
        })
    }

    /// For each motion. Even one pixel takes a whole tile, and a moved one may straddle the next.
    fn work(selection: &Selection, document: &Document, source: Place, frame: Rect) -> u64 {
        let tiles = |length: i32| ((length + 2 * TILE_SIDE - 2) / TILE_SIDE) as u64;
        let painted = document.whole_picture(source).bounds().and_then(|painted| painted.intersect(frame));
        painted.map_or(0, |painted| tiles(painted.width()) * tiles(painted.height()) * TILE_PIXELS as u64)
            + selection.mask.spans().len() as u64 * SPAN_WORK
    }
}

/// With a grid, the ways of its cells.
fn ways(
    input: Input,
    op: Op,
    frame: Rect,
    to: Option<Point>,
    grid: Option<Grid>,
) -> Result<Vec<TransferKind>> {
    let way = |motion: Motion| {
        let then = Point::default();
        let Some(grid) = grid else { return Ok(TransferKind::Moved { motion, frame, then }) };
        let motion = if let Motion::Shift(by) = motion { Motion::Shift(in_cells(grid, by)?) } else { motion };
        Ok(TransferKind::Cells { motion, frame: grid.cells_of(frame), then })
    };
    let mut placement = Placement::of(frame);
    let pivot = input.point("pivot")?;
    placement.pivot = pivot.map_or(placement.pivot, Point::centre);
    let placement = match (op, input.integer("angle", -360..=360)?.or(pivot.map(|_| 90))) {
        (Op::Scale, _) => {
            let size = needed(input.size("size", 1..=MAX_SIDE)?, "size", "the new [width,height]")?;
            placement.sized(size).shifted(to.unwrap_or(frame.origin()) - frame.origin())
        }
        (_, Some(angle)) => placement.turned_to(angle as f64),
        (_, None) => return motions(input, op, frame, to)?.into_iter().map(way).collect(),
    };
    Ok(vec![TransferKind::Placed(placement)])
}

fn motions(input: Input, op: Op, frame: Rect, to: Option<Point>) -> Result<Vec<Motion>> {
    Ok(match op {
        Op::FlipLeftRight => vec![Motion::FlipLeftRight],
        Op::FlipTopBottom => vec![Motion::FlipTopBottom],
        Op::Rotate => vec![Motion::Rotate],
        Op::Move | Op::Duplicate => {
            let in_place = (input.has("toLayer") || input.has("toFrame")).then_some(frame.origin());
            let offset = needed(to.or(in_place), "to", "the target's top-left [x,y], or toLayer or toFrame")?
                - frame.origin();
            let times = input.count("times", MAX_TIMES)?.unwrap_or(1) as i32;
            (1..=times).map(|time| Motion::Shift(point(offset.x * time, offset.y * time))).collect()
        }
        _ => Vec::new(),
    })
}

fn transfer(
    call: &mut Call,
    input: Input,
    op: Op,
    region: Option<Rect>,
    to: Option<Point>,
) -> Result<Answer> {
    let selection =
        region.map_or_else(|| call.session.selection.clone(), |region| Selection::of(region.into()));
    let selection =
        selection.ok_or_else(|| error!(NotFound, "The person has selected nothing. Give a region."))?;
    let frame = selection.mask.bounds().unwrap_or(call.document().bounds);
    // A turned or scaled copy in another cel leaves its source, as the frames of a swing need.
    let is_copied = matches!(op, Op::Rotate | Op::Scale) && (input.has("toLayer") || input.has("toFrame"));
    let takes_away = !is_copied && !matches!(op, Op::Copy | Op::Duplicate);
    let to_clipboard = matches!(op, Op::Copy | Op::Cut);
    let mut sources = target::places(call.session, input)?;
    let merges = to_clipboard && input.text("layer")? == Some("*");
    if merges {
        // What is cut must be in the clipboard, and that holds what shows.
        let frame = target::one_frame(call.session, input)?;
        let document = call.document();
        let shown =
            document.layers.iter().filter(|layer| !layer.is_group() && document.hider(layer.id).is_none());
        sources = shown
            .filter(|layer| !takes_away || document.locker(layer.id).is_none())
            .map(|layer| Place { frame, layer: layer.id })
            .collect();
        ensure!(!sources.is_empty(), NotFound, "layer: every layer is hidden or locked.");
    }
    let follows = region.is_none() && takes_away;
    // Carrying a floating selection on puts back what it covers, so that loses nothing.
    let carries_on = call.session.input_owner() == InputOwner::Floating
        && sources.iter().any(|source| selection.floats_at(*source));
    if follows && !carries_on {
        call.session.allow(Interruption::Selection)?;
    }
    ensure!(
        !to_clipboard || merges || sources.len() == 1,
        InvalidInput,
        "{} takes one layer and one frame.",
        op.name()
    );
    let document = call.document().clone();
    let destinations = destinations(call, input, &sources)?;
    let has_cells = sources.iter().any(|source| selection.whole_cells(&document, *source).is_some());
    let resamples = op == Op::Scale || input.has("angle") || input.has("pivot");
    let grid = common_grid(&document, &[sources.clone(), destinations.concat()].concat());
    let grid = grid.filter(|_| has_cells && !resamples);
    ensure!(
        !(has_cells && takes_away) || grid.is_some(),
        InvalidInput,
        "region is whole cells of a tilemap. They move, flip and rotate within their own layer, named alone, with no angle \
        or size. Use duplicate for their pixels."
    );
    let motions = ways(input, op, frame, to, grid)?;
    let pick_up = |source: Place| match grid {
        Some(_) => selection.pick_up(&document, source),
        None => selection.pick_up_pixels(&document, source),
    };
    let likeness = |source: &Place| (document.whole_picture(*source).id(), selection.floats_at(*source));
    let distinct: BTreeMap<_, Place> = sources.iter().map(|source| (likeness(source), *source)).collect();
    let resampling = motions.first().map_or(Ok(0), |way| resampling_work(*way))?;
    let work = distinct
        .values()
        .map(|source| CopiedPixels::work(&selection, &document, *source, frame) + resampling);
    ensure!(
        work.sum::<u64>() * motions.len().max(1) as u64 <= MAX_WORK,
        LimitExceeded,
        "That is more than 2^26 pixels of work. Use a smaller region, or fewer times or frames."
    );

    let lifted: BTreeMap<_, CopiedPixels> = distinct
        .into_iter()
        .map(|(likeness, source)| Ok((likeness, CopiedPixels::of(pick_up(source), call.session, &motions)?)))
        .collect::<Result<_>>()?;
    // The marquee and the clipboard go by the person's own cel, if it is among the sources.
    let own = sources.iter().position(|source| *source == call.session.place).unwrap_or(0);
    let CopiedPixels { carried, clips, .. } = &lifted[&likeness(&sources[own])];
    let place = destinations[own][0];
    let in_place = sources.iter().zip(&destinations).any(|(source, targets)| targets.contains(source));
    let overlaps = |clip: &Clip| !clip.mask.intersect(&carried.clip.mask).is_empty();
    ensure!(
        !(op == Op::Duplicate && in_place && clips.iter().any(overlaps)),
        InvalidInput,
        "to: the copy would overlap its source {frame}. Choose a place clear of it, or use move."
    );

    let expected_revision = input.revision("expectedRevision")?;
    let mut leaving = Vec::new();
    let mut landing = Vec::new();
    let mut pixels = 0;
    for (source, targets) in sources.iter().zip(&destinations) {
        call.session.editor.ensure_untouched(expected_revision, Actor::Agent, *source, &selection.mask)?;
        let lifted = &lifted[&likeness(source)];
        let count = match grid {
            Some(_) => selection.pick_up_pixels(&document, *source).clip.count_painted(),
            None => lifted.carried.clip.count_painted(),
        };
        pixels += count * (motions.len() * targets.len()).max(1) as u64;
        leaving.extend(takes_away.then(|| Pass::sharing(*source, &lifted.leaving).overflowing()));
        let land = |&place| Pass::sharing(place, &lifted.landing);
        landing.extend(targets.iter().filter(|_| !motions.is_empty()).map(land));
    }
    let copy = to_clipboard.then(|| {
        let colors = selection.pick_up_pixels(&document, sources[own]).clip.in_colors(&document.palette);
        Clipboard::from(colors).with_cells(call.session, &selection, sources[own])
    });
    let wrap = input.flag("wrap")?;
    let marquees = Vec::from_iter(clips.iter().map(|clip| carried.marquee(clip)));
    let bounds = landing_bounds(&marquees, wrap.then_some(document.bounds)).or(Some(frame));
    let paint = Paint {
        passes: [leaving, landing].concat(),
        stencil: Stencil { wrap, in_cells: grid.is_some(), ..Stencil::default() },
    };
    let (verb, what) = match op {
        Op::Erase => ("Erased", op.name()),
        Op::Move => ("Moved", op.name()),
        Op::Duplicate => ("Duplicated", op.name()),
        Op::Copy => ("Copied", op.name()),
        Op::Cut => ("Cut", op.name()),
        Op::Rotate => ("Rotated", "rotation"),
        Op::Scale => ("Scaled", "scaling"),
        _ => ("Flipped", "flip"),
    };
    let mut routes = Vec::from_iter(
        sources.iter().zip(&destinations).flat_map(|(from, targets)| targets.iter().map(|to| [*from, *to])),
    );
    // What floats afterwards is on the first route.
    routes.sort_by_key(|[from, _]| *from != sources[own]);
    let landing = motions.first().copied().zip(clips.first());
    let is_transfer = takes_away && (landing.is_some() || carried.floats());
    let mut transfer = is_transfer.then(|| Transfer::of(carried, routes, landing));
    transfer.iter_mut().for_each(|transfer| transfer.wraps = wrap);
    let request = Request { transfer, ..request(input, Command::Paint(paint), what)? };
    let outcome = match clips.first().filter(|_| follows) {
        Some(clip) => {
            call.session.apply_and_follow(request, Some(&pick_up(sources[own])), clip.clone(), place)?
        }
        None => call.session.apply(request)?,
    };
    if follows && clips.is_empty() {
        call.session.settle_selection();
    }
    if let Some(copy) = copy {
        let picture = |place: Place| {
            if sources.contains(&place) { document.picture(place) } else { Default::default() }
        };
        let merged = || {
            Clip::of(
                &document.stack_of(place.frame, None, &picture).flatten(frame),
                Rc::clone(&selection.mask),
            )
        };
        call.agent.clipboard = Some(if merges && sources.len() > 1 { merged().into() } else { copy });
    }
    Ok(answer(call, verb, pixels, bounds, outcome.report.clipped, destinations.concat()))
}

fn answer(
    call: &Call,
    verb: &str,
    pixels: u64,
    bounds: Option<Rect>,
    clipped: usize,
    places: Vec<Place>,
) -> Answer {
    let mut fields = Fields::default();
    fields.set("pixels", pixels).set("bounds", bounds);
    add_clipping(&mut fields, clipped, call.document().bounds);
    target::name_places(&mut fields, call.document(), places);
    Answer { fields, summary: format!("{verb} {}", pixel_count(pixels)), area: bounds, effect: None }
}
