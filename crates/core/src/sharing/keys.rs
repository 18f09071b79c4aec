//! A link's secret, all that derives from it, and sealing.
//!
//! A secret is the room's id and then a key of 128 bits. The owner's key gives the editors', and that the viewers'. A
//! secret of format 2 has no id in it: all of it is the key, and the id derives from the viewers'.

use crate::error;
use crate::error::Result;
use crate::replica::{Host, Link, LinkRole};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use pixel_duet_protocol::{BlobName, CHECKED_ROOM, Proof, RoomId, checked_room_id};

/// No piece of content is longer, before it is compressed.
pub const MAX_PIECE: usize = 512 << 10;
const NONCE_BYTES: usize = 24;
const COMPRESSION_LEVEL: u8 = 6;

type Secret = [u8; 32];

fn derive(purpose: &str, secret: &Secret) -> Secret {
    blake3::derive_key(&format!("Pixel Duet 2026-12 {purpose}"), secret)
}

fn first_half(whole: Secret) -> [u8; 16] {
    std::array::from_fn(|index| whole[index])
}

/// The room's id, if the secret has one in it.
fn room_in(secret: &Secret) -> Option<RoomId> {
    secret.starts_with(&CHECKED_ROOM).then(|| first_half(*secret))
}

fn with_room(room: RoomId, mut secret: Secret) -> Secret {
    secret[..room.len()].copy_from_slice(&room);
    secret
}

/// From the key alone, since the id itself comes from what this gives.
fn derive_from_key(purpose: &str, secret: &Secret) -> Secret {
    derive(purpose, &room_in(secret).map_or(*secret, |_| with_room(RoomId::default(), *secret)))
}

fn next_secret(purpose: &str, secret: &Secret) -> Secret {
    let next = derive_from_key(purpose, secret);
    room_in(secret).map_or(next, |room| with_room(room, next))
}

fn random_bytes<const COUNT: usize>(host: &dyn Host) -> [u8; COUNT] {
    let mut bytes = [0; COUNT];
    for word in bytes.as_chunks_mut().0 {
        *word = host.random().to_le_bytes();
    }
    bytes
}

/// What a message is. One kind cannot be passed off as another.
#[derive(Clone, Copy)]
pub enum MessageKind {
    Entry,
    Snapshot,
    Blob,
    Presence,
}

#[derive(Clone)]
pub struct RoomKeys {
    pub link: Link,
    pub room: RoomId,
    content: Secret,
    naming: Secret,
}

impl RoomKeys {
    pub fn of(link: Link) -> Self {
        let view = Self::lessened(link, LinkRole::Viewer).secret;
        Self {
            link,
            room: room_in(&view).unwrap_or_else(|| first_half(derive("room", &view))),
            content: derive("content", &view),
            naming: derive("blob names", &view),
        }
    }

    /// An owner's, for a new room.
    pub fn random(host: &dyn Host) -> Self {
        let mut secret: Secret = random_bytes(host);
        secret[..CHECKED_ROOM.len()].copy_from_slice(&CHECKED_ROOM);
        let [owner_hash, edit_hash] = [secret, next_secret("edit", &secret)]
            .map(|secret| blake3::hash(&derive_from_key("proof", &secret)));
        Self::of(Link {
            role: LinkRole::Owner,
            secret: with_room(checked_room_id(owner_hash, edit_hash), secret),
        })
    }

    fn lessened(link: Link, role: LinkRole) -> Link {
        match link.role {
            _ if link.role <= role => link,
            LinkRole::Owner => Self::lessened(
                Link { role: LinkRole::Editor, secret: next_secret("edit", &link.secret) },
                role,
            ),
            _ => Link { role: LinkRole::Viewer, secret: next_secret("view", &link.secret) },
        }
    }

    /// `None` if these keys may do less than that.
    pub fn link_for(&self, role: LinkRole) -> Option<Link> {
        Some(Self::lessened(self.link, role)).filter(|link| link.role == role)
    }

    /// Whether both are links to one room. Its id alone does not show that, since the relay knows it too.
    pub fn open_the_same(one: Link, other: Link) -> bool {
        Self::lessened(one, LinkRole::Viewer) == Self::lessened(other, LinkRole::Viewer)
    }

    /// Shows a role to the relay, which learns no secret from it.
    pub fn proof(&self, role: LinkRole) -> Option<Proof> {
        self.link_for(role).map(|link| derive_from_key("proof", &link.secret))
    }

    /// What the person's devices call a document whose first room this is.
    pub fn document_key(&self) -> String {
        format!("{:032x}", u128::from_le_bytes(first_half(derive("document", &self.naming))))
    }

    pub fn name_of(&self, piece: &[u8]) -> BlobName {
        first_half(blake3::keyed_hash(&self.naming, piece).into())
    }

    fn bound_to(&self, kind: MessageKind, context: &[u8]) -> Vec<u8> {
        [&self.room[..], &[kind as u8], context].concat()
    }

    /// Compresses and encrypts. It opens only in this room, as this kind and with this context.
    pub fn seal(&self, host: &dyn Host, kind: MessageKind, context: &[u8], piece: &[u8]) -> Vec<u8> {
        let nonce: [u8; NONCE_BYTES] = random_bytes(host);
        let compressed = miniz_oxide::deflate::compress_to_vec(piece, COMPRESSION_LEVEL);
        let payload = Payload { msg: &compressed, aad: &self.bound_to(kind, context) };
        let sealed = XChaCha20Poly1305::new(&self.content.into()).encrypt(&XNonce::from(nonce), payload);
        [&nonce[..], &sealed.unwrap_or_default()].concat()
    }

    pub fn open(&self, kind: MessageKind, context: &[u8], sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, rest) = sealed.split_first_chunk::<NONCE_BYTES>()?;
        let payload = Payload { msg: rest, aad: &self.bound_to(kind, context) };
        let compressed =
            XChaCha20Poly1305::new(&self.content.into()).decrypt(&XNonce::from(*nonce), payload).ok()?;
        miniz_oxide::inflate::decompress_to_vec_with_limit(&compressed, MAX_PIECE).ok()
    }
}

/// What the fragment of an address holds. An owner's link to a document is never written as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Invitation {
    Document(Link),
    Library(Link),
}

impl Invitation {
    pub fn fragment(self) -> String {
        let (name, link) = match self {
            Self::Library(link) => ("library", link),
            Self::Document(link) if link.role == LinkRole::Viewer => ("view", link),
            Self::Document(link) => ("edit", RoomKeys::lessened(link, LinkRole::Editor)),
        };
        format!("#{name}={}", BASE64_URL_SAFE_NO_PAD.encode(link.secret))
    }

    /// From a fragment, or any text that has a link in it. `None` if it has none.
    pub fn find_in(text: &str) -> Option<Result<Self>> {
        let kinds = [("#edit", LinkRole::Editor), ("#view", LinkRole::Viewer), ("#library", LinkRole::Owner)];
        let (rest, role) =
            kinds.into_iter().find_map(|(name, role)| Some((text.split_once(name)?.1, role)))?;
        let is_beyond = |character: char| !character.is_ascii_alphanumeric() && !"-_".contains(character);
        let written = rest.trim_start_matches('=').split(is_beyond).next()?;
        let secret =
            BASE64_URL_SAFE_NO_PAD.decode(written).ok().and_then(|bytes| Secret::try_from(bytes).ok());
        let invite = if role == LinkRole::Owner { Self::Library } else { Self::Document };
        Some(secret.map(|secret| invite(Link { role, secret })).ok_or_else(|| {
            error!(InvalidInput, "That link is cut off or mistyped. Ask for it again, and copy all of it.")
        }))
    }
}
