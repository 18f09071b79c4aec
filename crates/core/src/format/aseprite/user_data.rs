//! User data: a text, a colour and maps of properties. One property is ours, and the rest stay as bytes.

use super::chunks::{Bytes, ChunkWriter, unreadable};
use super::{USER_DATA, kept};
use crate::color::Color;
use crate::document::PreservedData;
use crate::error::Result;
use serde_json::{Map, Value, json};

const OWN_PROPERTY: &[u8] = b"pixelDuet";
/// The key of the map that belongs to no extension.
const USER_MAP: u32 = 0;
const STRING: u16 = 0x0d;
const VECTOR: u16 = 0x11;
const MAX_NESTING: usize = 128;

#[derive(Default)]
pub struct UserData {
    pub text: Option<Vec<u8>>,
    pub color: Option<Color>,
    /// From the count of maps on, less our own property.
    pub properties: Option<Vec<u8>>,
    pub own: Option<String>,
}

/// Each map's key, and each of its properties whole.
type Maps<'a> = Vec<(u32, Vec<&'a [u8]>)>;

fn skip_value(bytes: &mut Bytes, kind: u16, depth: usize) -> Result<()> {
    if depth > MAX_NESTING {
        return Err(unreadable("properties are nested too deeply"));
    }
    let size = match kind {
        1..=3 => 1,
        4 | 5 => 2,
        6 | 7 | 0x0a | 0x0b => 4,
        8 | 9 | 0x0c | 0x0e | 0x0f => 8,
        0x10 | 0x13 => 16,
        STRING => bytes.word()?.into(),
        VECTOR => {
            let (count, common) = (bytes.double_word()?, bytes.word()?);
            return (0..count).try_for_each(|_| {
                let kind = if common == 0 { bytes.word()? } else { common };
                skip_value(bytes, kind, depth + 1)
            });
        }
        0x12 => return properties(bytes, depth + 1).map(drop),
        _ => return Err(unreadable("a property is of an unknown type")),
    };
    bytes.take(size).map(drop)
}

fn properties<'a>(bytes: &mut Bytes<'a>, depth: usize) -> Result<Vec<&'a [u8]>> {
    let mut found = Vec::new();
    for _ in 0..bytes.double_word()? {
        let start = bytes.0;
        let kind = bytes.string().and_then(|_| bytes.word())?;
        skip_value(bytes, kind, depth)?;
        found.push(&start[..start.len() - bytes.0.len()]);
    }
    Ok(found)
}

/// For a value that [`skip_value`] has passed, so that its depth is known to be within the limit.
fn json_of(bytes: &mut Bytes, kind: u16) -> Result<Value> {
    Ok(match kind {
        1 => json!(bytes.byte()? != 0),
        2 => json!(bytes.byte()?.cast_signed()),
        3 => json!(bytes.byte()?),
        4 => json!(bytes.short()?),
        5 => json!(bytes.word()?),
        6 => json!(bytes.long()?),
        7 => json!(bytes.double_word()?),
        8 => json!(i64::from_le_bytes(bytes.array()?)),
        9 => json!(u64::from_le_bytes(bytes.array()?)),
        0x0a => json!(f64::from(bytes.long()?) / 65_536.0),
        0x0b => json!(f32::from_le_bytes(bytes.array()?)),
        0x0c => json!(f64::from_le_bytes(bytes.array()?)),
        STRING => json!(bytes.text()?),
        0x0e => json!({"x": bytes.long()?, "y": bytes.long()?}),
        0x0f => json!({"w": bytes.long()?, "h": bytes.long()?}),
        0x10 => json!({"x": bytes.long()?, "y": bytes.long()?, "w": bytes.long()?, "h": bytes.long()?}),
        VECTOR => {
            let (count, common) = (bytes.double_word()?, bytes.word()?);
            let item = |_| {
                let kind = if common == 0 { bytes.word()? } else { common };
                json_of(bytes, kind)
            };
            (0..count).map(item).collect::<Result<_>>()?
        }
        0x12 => json_of_map(&properties(bytes, 0)?)?,
        _ => json!(format!("{:032x}", u128::from_be_bytes(bytes.array()?))),
    })
}

fn json_of_map(properties: &[&[u8]]) -> Result<Value> {
    let entry = |property: &&[u8]| {
        let mut bytes = Bytes(property);
        let (name, kind) = (bytes.text()?, bytes.word()?);
        Ok((name, json_of(&mut bytes, kind)?))
    };
    Ok(properties.iter().map(entry).collect::<Result<Map<_, _>>>()?.into())
}

fn maps(bytes: &[u8]) -> Result<Maps<'_>> {
    let mut bytes = Bytes(bytes);
    (0..bytes.double_word()?).map(|_| Ok((bytes.double_word()?, properties(&mut bytes, 0)?))).collect()
}

fn joined(maps: Maps) -> Option<Vec<u8>> {
    let add = |all: ChunkWriter, (key, map): &(u32, Vec<&[u8]>)| {
        all.double_word(*key as usize).double_word(map.len()).bytes(&map.concat())
    };
    (!maps.is_empty()).then(|| maps.iter().fold(ChunkWriter::default().double_word(maps.len()), add).0)
}

/// It is a string, or a vector of strings where one would be too short.
fn own_value(property: &[u8]) -> Option<String> {
    let mut property = Bytes(property);
    let kind =
        property.string().ok().filter(|name| *name == OWN_PROPERTY).and_then(|_| property.word().ok())?;
    match json_of(&mut property, kind).ok()? {
        Value::String(text) => Some(text),
        Value::Array(parts) => parts.iter().map(Value::as_str).collect(),
        _ => None,
    }
}

fn own_property(mut text: &str) -> Vec<u8> {
    let property = ChunkWriter::default().string(OWN_PROPERTY);
    let mut parts = Vec::new();
    while !text.is_empty() {
        let (part, rest) = text.split_at(text.floor_char_boundary(u16::MAX.into()));
        parts.push(part.as_bytes());
        text = rest;
    }
    match parts[..] {
        [only] => property.words(&[STRING]).string(only).0,
        _ => {
            let head = property.words(&[VECTOR]).double_word(parts.len()).words(&[STRING]);
            parts.into_iter().fold(head, ChunkWriter::string).0
        }
    }
}

impl UserData {
    pub fn read(mut chunk: Bytes) -> Result<Self> {
        let flags = chunk.double_word()?;
        let text = (flags & 1 != 0).then(|| chunk.string()).transpose()?.map(Vec::from);
        let color = (flags & 2 != 0)
            .then(|| chunk.array())
            .transpose()?
            .map(Color::new)
            .filter(|color| !color.is_empty());
        let all = (flags & 4 != 0).then(|| chunk.block()).transpose()?.map(|block| block.0);
        let mut data = Self { text, color, properties: all.map(Vec::from), own: None };
        let Some(mut maps) = all.and_then(|all| maps(all).ok()) else { return Ok(data) };
        for (_, map) in maps.iter_mut().filter(|(key, _)| *key == USER_MAP) {
            data.own = data
                .own
                .or(map.extract_if(.., |property| own_value(property).is_some()).last().and_then(own_value));
        }
        if data.own.is_some() {
            maps.retain(|(_, map)| !map.is_empty());
            data.properties = joined(maps);
        }
        Ok(data)
    }

    /// `color` is for a record that has a field for it. In any other it is kept with the rest.
    pub fn keep(self, kept: &mut PreservedData, color: Option<&mut Option<Color>>) {
        let own_color = match color {
            Some(color) => {
                *color = self.color;
                None
            }
            None => self.color.map(|color| color.channels().to_vec()),
        };
        for (name, bytes) in
            [(kept::TEXT, self.text), (kept::PROPERTIES, self.properties), ("color", own_color)]
        {
            bytes.inspect(|bytes| kept.put(name, bytes));
        }
    }

    pub fn of(kept: &PreservedData, color: Option<Color>) -> Self {
        let color = color.or_else(|| Some(Color::new(kept.get("color")?.try_into().ok()?)));
        Self { text: kept.get(kept::TEXT), color, properties: kept.get(kept::PROPERTIES), own: None }
    }

    /// Those that belong to no extension, if there are any.
    pub fn properties_as_json(&self) -> Option<Value> {
        let maps = maps(self.properties.as_deref()?).ok()?;
        let (_, own) = maps.iter().find(|(key, map)| *key == USER_MAP && !map.is_empty())?;
        json_of_map(own).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_none() && self.color.is_none() && self.properties.is_none() && self.own.is_none()
    }

    /// Properties that cannot be taken apart stay as they are, without ours.
    fn all_properties(&self) -> Option<Vec<u8>> {
        let theirs = self.properties.as_deref().map_or(Ok(Vec::new()), maps);
        let (Some(own), Ok(mut maps)) = (&self.own, theirs) else { return self.properties.clone() };
        let own = own_property(own);
        match maps.iter_mut().find(|(key, _)| *key == USER_MAP) {
            Some((_, map)) => map.push(&own),
            None => maps.insert(0, (USER_MAP, vec![&own])),
        }
        joined(maps)
    }

    pub fn chunk(&self) -> Vec<u8> {
        let properties = self.all_properties().map(|all| ChunkWriter(all).block());
        let text = self.text.as_ref().map(|text| ChunkWriter::default().string(text).0);
        let parts = [text, self.color.map(|color| color.channels().to_vec()), properties];
        let flags = parts.iter().enumerate().map(|(bit, part)| usize::from(part.is_some()) << bit).sum();
        parts
            .iter()
            .flatten()
            .fold(ChunkWriter::starting(USER_DATA).double_word(flags), |chunk, part| chunk.bytes(part))
            .block()
    }
}
