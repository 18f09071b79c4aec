//! Reads stored format 1: a record for the structure, for each frame, and for each distinct cel and tile.

use super::Records;
use super::encoding::damaged;
use crate::document::{Cel, ContentId, Document, LayerId, Place, Structure, Tile, is_open};
use crate::error::Result;
use crate::geometry::point;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

fn load_cel(records: &Records, key: &str, tiles: &mut BTreeMap<ContentId, Rc<Tile>>) -> Option<Cel> {
    let entries = records.get(key)?.as_chunks::<24>().0.iter().map(|entry| {
        let (place, id) = entry.split_first_chunk::<8>()?;
        let [x, y] = bytemuck::pod_read_unaligned::<[i32; 2]>(place);
        let id = ContentId::from_le_bytes(id.try_into().ok()?);
        let stored = || Tile::from_bytes(records.get(&format!("tile/{id:032x}"))?).map(Rc::new);
        let tile = tiles.get(&id).cloned().or_else(stored)?;
        tiles.insert(id, Rc::clone(&tile));
        (x.unsigned_abs().max(y.unsigned_abs()) <= 256).then_some((point(x, y), tile))
    });
    // The ids are hashes, so this also finds any tile whose bytes have changed.
    entries.collect::<Option<Cel>>().filter(|cel| format!("cel/{:032x}", cel.id()) == key)
}

/// Opens whole or not at all.
pub fn load(records: &Records) -> Result<Document> {
    let json = records.get("structure").ok_or_else(|| damaged("its structure is missing"))?;
    let json: serde_json::Value = serde_json::from_slice(json).map_err(damaged)?;
    let mut structure = Structure::deserialize(&json).map_err(damaged)?;
    structure.open = is_open(json["open"].as_bool(), structure.bounds);
    for (tag, id) in structure.tags.iter_mut().zip(1..) {
        tag.id = id;
    }
    structure.validate().map_err(|error| damaged(error.message.trim_end_matches('.')))?;
    let mut document = Document::from(structure.clone());
    if document.frame_ids().collect::<BTreeSet<_>>().len() != document.frames.len() {
        return Err(damaged("a frame is listed twice"));
    }
    let (mut cels, mut tiles) = (BTreeMap::<String, Cel>::new(), BTreeMap::new());
    for frame in structure.frames.iter().map(|frame| frame.id) {
        let Some(record) = records.get(&format!("frame/{}", frame.0)) else { continue };
        for (layer, key) in serde_json::from_slice::<Vec<(LayerId, String)>>(record).map_err(damaged)? {
            let cel = cels
                .get(&key)
                .cloned()
                .or_else(|| load_cel(records, &key, &mut tiles))
                .filter(|_| structure.layer(layer).is_ok())
                .filter(|cel| cel.bounds().is_some_and(|painted| structure.bounds.encloses(painted)));
            let cel = cel.ok_or_else(|| damaged("some of its pixels are missing or changed"))?;
            document.set_cel(Place { frame, layer }, cel.clone());
            cels.insert(key, cel);
        }
    }
    Ok(document)
}
