//! Well-known palettes. The first is every new document's.

use crate::color::Color;

pub struct Preset {
    pub name: &'static str,
    values: &'static [u32],
}

impl Preset {
    pub fn colors(&self) -> Vec<Color> {
        self.values.iter().map(|value| Color::rgb(*value)).collect()
    }
}

#[rustfmt::skip]
pub const PRESETS: [Preset; 4] = [
    // By Richard "DawnBringer" Fhager, as is the next.
    Preset { name: "DawnBringer 32", values: &[
        0x000000, 0x222034, 0x45283c, 0x663931, 0x8f563b, 0xdf7126, 0xd9a066, 0xeec39a,
        0xfbf236, 0x99e550, 0x6abe30, 0x37946e, 0x4b692f, 0x524b24, 0x323c39, 0x3f3f74,
        0x306082, 0x5b6ee1, 0x639bff, 0x5fcde4, 0xcbdbfc, 0xffffff, 0x9badb7, 0x847e87,
        0x696a6a, 0x595652, 0x76428a, 0xac3232, 0xd95763, 0xd77bba, 0x8f974a, 0x8a6f30,
    ] },
    Preset { name: "DawnBringer 16", values: &[
        0x140c1c, 0x442434, 0x30346d, 0x4e4a4e, 0x854c30, 0x346524, 0xd04648, 0x757161,
        0x597dce, 0xd27d2c, 0x8595a1, 0x6daa2c, 0xd2aa99, 0x6dc2ca, 0xdad45e, 0xdeeed6,
    ] },
    PICO_8,
    Preset { name: "Game Boy", values: &[0x0f380f, 0x306230, 0x8bac0f, 0x9bbc0f] },
];

/// By Joseph White.
#[rustfmt::skip]
pub const PICO_8: Preset = Preset { name: "PICO-8", values: &[
    0x000000, 0x1d2b53, 0x7e2553, 0x008751, 0xab5236, 0x5f574f, 0xc2c3c7, 0xfff1e8,
    0xff004d, 0xffa300, 0xffec27, 0x00e436, 0x29adff, 0x83769c, 0xff77a8, 0xffccaa,
] };
