//! The Wand tool, which selects by colour.

use super::options::CONTIGUOUS;
use super::{Descriptor, Tool, ToolRole, selecting};
use crate::edit::Session;
use crate::geometry::{Mask, Point};
use crate::raster::connected;

pub const WAND: Tool = Tool(&Descriptor {
    name: "Wand",
    keys: &["W"],
    icon: icondata_lu::LuWandSparkles,
    role: ToolRole::Selects,
    options: &[CONTIGUOUS],
    hint: selecting::HINT,
    begin: |_, settings, press| {
        let contiguous = settings.contiguous;
        Ok(selecting::begin(press, move |session, _| alike(session, press.at, contiguous)))
    },
});

fn alike(session: &Session, at: Point, contiguous: bool) -> Mask {
    let cel = session.document().colors(session.place);
    let canvas = session.document().bounds;
    let seed = session.lap().map_or(at, |lap| lap.wrap(at));
    let wanted = canvas.contains(seed).then(|| cel.pixel(seed));
    let alike = cel.matching(canvas, wanted.as_slice());
    if contiguous { connected(&alike, seed, session.lap()) } else { alike }
}
