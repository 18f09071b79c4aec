//! A Studio document as records: a head, its structure, each frame, and each distinct cel and tile.

use crate::document::{
    Cel, ContentId, Document, FIRST_CANVAS, FrameId, Image, Inventory, LayerId, Place, Structure, Tile,
};
use crate::error::{Error, Result};
use crate::geometry::{Rect, point};
use crate::{ensure, error};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub const VERSION: u32 = 1;
const STRUCTURE: &str = "structure";
const THUMBNAIL_SIDE: i32 = 48;

pub type Records = BTreeMap<String, Vec<u8>>;

/// What the library shows, and what says which save is the latest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub version: u32,
    pub name: String,
    pub revision: u64,
    pub size: [i32; 2],
    pub frames: usize,
    /// Milliseconds since 1970.
    pub updated: u64,
    /// Width, height and RGBA in base64.
    thumbnail: (u32, u32, String),
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    error!(UnsupportedFile, "The stored document is damaged: {cause}.")
}

pub(super) fn check_version(json: &str) -> Result<()> {
    let value: serde_json::Value = serde_json::from_str(json).map_err(unreadable)?;
    let version = value["version"]
        .as_u64()
        .filter(|version| *version > 0)
        .ok_or_else(|| unreadable("it has no version"))?;
    ensure!(
        version == u64::from(VERSION),
        UnsupportedFile,
        "It was saved by a newer Pixel Duet (format {version}). Reload to update."
    );
    Ok(())
}

impl Head {
    pub fn of(document: &Document, revision: u64, updated: u64) -> Self {
        let first = document.frames[0].id;
        let image = document
            .stack(first)
            .thumbnail(document.stage([first]).unwrap_or(document.bounds), THUMBNAIL_SIDE);
        Self {
            version: VERSION,
            name: document.name.clone(),
            revision,
            size: [document.bounds.width(), document.bounds.height()],
            frames: document.frames.len(),
            updated,
            thumbnail: (
                image.bounds.width() as u32,
                image.bounds.height() as u32,
                BASE64_STANDARD.encode(image.bytes()),
            ),
        }
    }

    pub fn parse(json: &str) -> Result<Self> {
        check_version(json)?;
        serde_json::from_str(json).map_err(unreadable)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn thumbnail(&self) -> Option<Image> {
        Image::from_rgba(self.thumbnail.0, self.thumbnail.1, &BASE64_STANDARD.decode(&self.thumbnail.2).ok()?)
    }
}

fn frame_key(frame: FrameId) -> String {
    format!("frame/{}", frame.0)
}

fn cel_key(id: ContentId) -> String {
    format!("cel/{id:032x}")
}

fn tile_key(id: ContentId) -> String {
    format!("tile/{id:032x}")
}

#[derive(Debug, Default)]
pub struct Writes {
    pub puts: Records,
    pub deletes: Vec<String>,
}

/// Knows what storage holds, so that a save writes only what changed and removes what nothing uses.
#[derive(Default)]
pub struct Ledger {
    saved: Option<Document>,
    inventory: Inventory,
}

impl Ledger {
    pub fn holding(saved: Option<Document>) -> Self {
        Self { inventory: saved.as_ref().map(Inventory::of).unwrap_or_default(), saved }
    }

    pub fn advance(&mut self, document: &Document) -> Writes {
        let saved = self.saved.replace(document.clone());
        let changes =
            saved.clone().unwrap_or_else(|| Document::new("", document.bounds)).changes_to(document);
        let turnover = self.inventory.apply(&changes);
        let mut writes = Writes::default();
        writes
            .puts
            .extend(turnover.new_tiles.iter().map(|tile| (tile_key(tile.id()), tile.bytes().to_vec())));
        writes.puts.extend(turnover.new_cels.iter().map(|cel| (cel_key(cel.id()), cel.index())));
        writes.deletes.extend(
            turnover
                .dropped_tiles
                .into_iter()
                .map(tile_key)
                .chain(turnover.dropped_cels.into_iter().map(cel_key)),
        );
        for frame in changes.iter().map(|change| change.place.frame).collect::<BTreeSet<_>>() {
            let cels: Vec<_> =
                document.frame_cels(frame).map(|(place, cel)| (place.layer, cel_key(cel.id()))).collect();
            if cels.is_empty() {
                writes.deletes.push(frame_key(frame));
            } else {
                writes.puts.insert(frame_key(frame), serde_json::to_vec(&cels).unwrap_or_default());
            }
        }
        if saved.is_none_or(|saved| !std::sync::Arc::ptr_eq(&saved.structure, &document.structure)) {
            writes
                .puts
                .insert(STRUCTURE.into(), serde_json::to_vec(&*document.structure).unwrap_or_default());
        }
        writes
    }
}

fn load_cel(records: &Records, key: &str, tiles: &mut BTreeMap<ContentId, Rc<Tile>>) -> Option<Cel> {
    let entries = records.get(key)?.as_chunks::<24>().0.iter().map(|entry| {
        let (place, id) = entry.split_first_chunk::<8>()?;
        let ([x, y], id) =
            (bytemuck::pod_read_unaligned::<[i32; 2]>(place), ContentId::from_le_bytes(id.try_into().ok()?));
        let tile =
            tiles.get(&id).cloned().or_else(|| Tile::from_bytes(records.get(&tile_key(id))?).map(Rc::new))?;
        tiles.insert(id, Rc::clone(&tile));
        (x.unsigned_abs().max(y.unsigned_abs()) <= 256).then_some((point(x, y), tile))
    });
    // The ids are hashes, so this also finds any tile whose bytes have changed.
    entries.collect::<Option<Cel>>().filter(|cel| cel_key(cel.id()) == key)
}

/// Whether a canvas is open. Older saves do not say, and there only an open one has all of the first canvas.
pub(super) fn is_open(stated: Option<bool>, bounds: Rect) -> bool {
    stated.unwrap_or(bounds.encloses(FIRST_CANVAS))
}

/// Opens whole or not at all.
pub fn load(records: &Records) -> Result<Document> {
    let json = records.get(STRUCTURE).ok_or_else(|| unreadable("its structure is missing"))?;
    let json: serde_json::Value = serde_json::from_slice(json).map_err(unreadable)?;
    let mut structure = Structure::deserialize(&json).map_err(unreadable)?;
    structure.open = is_open(json["open"].as_bool(), structure.bounds);
    structure.validate().map_err(|error| unreadable(error.message.trim_end_matches('.')))?;
    let mut document = Document::from(structure.clone());
    if document.frame_ids().collect::<BTreeSet<_>>().len() != document.frames.len() {
        return Err(unreadable("a frame is listed twice"));
    }
    let (mut cels, mut tiles) = (BTreeMap::<String, Cel>::new(), BTreeMap::new());
    for frame in structure.frames.iter().map(|frame| frame.id) {
        let Some(record) = records.get(&frame_key(frame)) else { continue };
        for (layer, key) in serde_json::from_slice::<Vec<(LayerId, String)>>(record).map_err(unreadable)? {
            let cel = cels
                .get(&key)
                .cloned()
                .or_else(|| load_cel(records, &key, &mut tiles))
                .filter(|_| structure.layer(layer).is_ok())
                .filter(|cel| cel.bounds().is_some_and(|painted| structure.bounds.encloses(painted)));
            let cel = cel.ok_or_else(|| unreadable("some of its pixels are missing or changed"))?;
            document.set_cel(Place { frame, layer }, cel.clone());
            cels.insert(key, cel);
        }
    }
    Ok(document)
}

/// All of a document's records in one buffer, to pass between the page and its worker.
pub fn pack(document: &Document) -> Vec<u8> {
    pack_entries(Ledger::default().advance(document).puts)
}

pub fn unpack(packed: &[u8]) -> Result<Document> {
    load(&unpack_entries(packed).into_iter().collect())
}

pub fn pack_entries(entries: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut packed = Vec::new();
    for (key, value) in entries {
        for part in [key.as_bytes(), &value] {
            packed.extend_from_slice(&(part.len() as u32).to_le_bytes());
            packed.extend_from_slice(part);
        }
    }
    packed
}

pub fn unpack_entries(mut packed: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut part = || {
        let length = u32::from_le_bytes(packed.split_off(..4)?.try_into().ok()?);
        packed.split_off(..length as usize)
    };
    std::iter::from_fn(|| Some((String::from_utf8_lossy(part()?).into_owned(), part()?.to_vec()))).collect()
}
