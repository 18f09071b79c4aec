//! A document's structure as records. Their fields are whatever serde sees, so a new property of a layer or a
//! frame is stored, sent and taken back with no more code.

use super::order::Order;
use crate::color::Color;
use crate::document::{
    Frame, FrameId, Layer, LayerId, MAX_FRAMES, MAX_LAYERS, MAX_SWATCHES, MAX_TAGS, Structure, Tag,
    check_canvas, check_name, unused_name,
};
use crate::geometry::Rect;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

pub type Fields = serde_json::Map<String, Value>;
pub(super) type Records = BTreeMap<RecordId, Rc<Record>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RecordId {
    Document,
    Layer(LayerId),
    Frame(FrameId),
    Tag(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Document,
    Layer,
    Frame,
    Tag,
}

/// How many of each kind a document has.
pub(super) const COUNTS: [(Kind, RangeInclusive<usize>); 4] = [
    (Kind::Document, 1..=1),
    (Kind::Layer, 1..=MAX_LAYERS),
    (Kind::Frame, 1..=MAX_FRAMES),
    (Kind::Tag, 0..=MAX_TAGS),
];

impl RecordId {
    pub(super) fn kind(self) -> Kind {
        match self {
            Self::Document => Kind::Document,
            Self::Layer(_) => Kind::Layer,
            Self::Frame(_) => Kind::Frame,
            Self::Tag(_) => Kind::Tag,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
pub(super) enum Body {
    Document { name: String, bounds: Rect, open: bool, palette: Vec<Color> },
    Layer(Layer),
    Frame(Frame),
    Tag { id: u64, name: String, first: FrameId, last: FrameId },
}

impl Body {
    pub(super) fn id(&self) -> RecordId {
        match self {
            Self::Document { .. } => RecordId::Document,
            Self::Layer(layer) => RecordId::Layer(layer.id),
            Self::Frame(frame) => RecordId::Frame(frame.id),
            Self::Tag { id, .. } => RecordId::Tag(*id),
        }
    }

    /// One list for each kind, in order. `tag_ids` go with the structure's tags.
    pub(super) fn lists(structure: &Structure, tag_ids: &[u64]) -> [Vec<Body>; 4] {
        let Structure { name, bounds, open, layers, frames, tags, palette } = structure.clone();
        let tag = |(Tag { name, first, last }, id): (Tag, &u64)| Self::Tag {
            id: *id,
            name,
            first: frames[first].id,
            last: frames[last].id,
        };
        let tags = tags.into_iter().zip(tag_ids).map(tag).collect();
        [
            vec![Self::Document { name, bounds, open, palette }],
            layers.into_iter().map(Self::Layer).collect(),
            frames.into_iter().map(Self::Frame).collect(),
            tags,
        ]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub removed: bool,
    /// Among those of its kind, with the id as tie-break.
    pub(super) order: Order,
    #[serde(flatten)]
    pub(super) body: Body,
}

impl Record {
    pub fn id(&self) -> RecordId {
        self.body.id()
    }

    pub fn fields(&self) -> Fields {
        match serde_json::to_value(self) {
            Ok(Value::Object(fields)) => fields,
            _ => Fields::new(),
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        self.order.is_valid()
            && match &self.body {
                Body::Document { name, bounds, palette, .. } => {
                    check_name(name).and(check_canvas(*bounds)).is_ok() && palette.len() <= MAX_SWATCHES
                }
                Body::Layer(layer) => check_name(&layer.name).is_ok() && layer.name != "*",
                Body::Frame(frame) => frame.duration > 0,
                Body::Tag { name, .. } => check_name(name).is_ok(),
            }
    }

    /// `None` if those fields would make it invalid, or another record.
    pub(super) fn with(&self, fields: &Fields) -> Option<Record> {
        let mut all = self.fields();
        all.extend(fields.clone());
        serde_json::from_value(all.into()).ok().filter(|new: &Record| new.id() == self.id() && new.is_valid())
    }

    pub(super) fn names_frame(&self, frame: RecordId) -> bool {
        matches!(self.body, Body::Tag { first, last, .. } if [first, last].map(RecordId::Frame).contains(&frame))
    }
}

/// What the records that are not removed make, and the ids of its tags.
pub(super) fn structure_of(records: &Records) -> Option<(Structure, Vec<u64>)> {
    let Body::Document { name, bounds, open, palette } = records.get(&RecordId::Document)?.body.clone()
    else {
        return None;
    };
    let mut present: Vec<&Record> =
        records.values().map(Rc::as_ref).filter(|record| !record.removed).collect();
    // The sort is stable, and the map is in order of id.
    present.sort_by_key(|record| &record.order);
    let (mut layers, mut frames, mut frame_orders) = (Vec::new(), Vec::new(), Vec::new());
    for record in &present {
        match &record.body {
            Body::Layer(layer) => layers.push(layer.clone()),
            Body::Frame(frame) => {
                frames.push(*frame);
                frame_orders.push((&record.order, frame.id));
            }
            _ => {}
        }
    }
    tell_apart(&mut layers);
    // A tag whose end was removed keeps the frames that lie between where its ends were.
    let tag = |record: &&Record| {
        let Body::Tag { id, name, first, last } = &record.body else { return None };
        let end = |frame: &FrameId| Some((&records.get(&RecordId::Frame(*frame))?.order, *frame));
        let (one, other) = (end(first)?, end(last)?);
        let first = frame_orders.partition_point(|frame| *frame < one.min(other));
        let after = frame_orders.partition_point(|frame| *frame <= one.max(other));
        (first < after).then(|| (Tag { name: name.clone(), first, last: after - 1 }, *id))
    };
    let (tags, tag_ids) = present.iter().filter_map(tag).unzip();
    Some((Structure { name, bounds, open, layers, frames, tags, palette }, tag_ids))
}

/// Two replicas can give two layers one name. The upper one gets a number.
fn tell_apart(layers: &mut [Layer]) {
    let mut taken: BTreeSet<String> = layers.iter().map(|layer| layer.name.clone()).collect();
    let mut seen = BTreeSet::new();
    for layer in layers {
        if !seen.insert(layer.name.clone()) {
            layer.name = unused_name(&layer.name, |name| taken.contains(name));
            taken.insert(layer.name.clone());
        }
    }
}
