//! The table of export formats. The Export dialog, the agent's tool and the command line all read it.
//!
//! To add a format, add a row here and write its encoder in `format`, where the compiler asks for it. The encoders are not
//! in the table, because the page reads it too and would then have to load them all at its start.

use serde::{Deserialize, Serialize};

/// What of a document a format holds, which decides the options that it takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FormatContent {
    /// One frame.
    Still,
    /// The pictures of frames, in the order in which they play.
    Animation,
    /// The picture of each frame, once.
    Frames,
    /// The cells and tiles of one frame.
    Map,
    /// Everything, with its layers.
    Document,
}

pub struct FormatSpec {
    /// In the Export dialog.
    pub label: &'static str,
    pub content: FormatContent,
    pub default_scale: i32,
    /// Those of the paths that it can be written to. Where rows share one, the first is meant unless another is named.
    /// With `zip`, it makes several files, which lie side by side at any other path.
    pub extensions: &'static [&'static str],
}

macro_rules! formats {
    ($($variant:ident $name:literal, $label:literal, $content:ident, $scale:literal, $extensions:expr;)+) => {
        /// It is stored by the name of its variant.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum FileFormat {
            $($variant,)+
        }

        impl FileFormat {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            /// For the tool and the command line.
            pub const NAMES: &[&str] = &[$($name),+];

            pub fn spec(self) -> FormatSpec {
                match self {
                    $(Self::$variant => FormatSpec {
                        label: $label,
                        content: FormatContent::$content,
                        default_scale: $scale,
                        extensions: &$extensions,
                    },)+
                }
            }
        }
    };
}

// The name, the label, the content, the default scale and the extensions. The dialog lists them in this order, and the first
// is the default.
formats! {
    Png "png", "PNG", Still, 8, ["png"];
    Gif "gif", "Animated GIF", Animation, 8, ["gif"];
    Apng "apng", "Animated PNG", Animation, 8, ["png", "apng"];
    Sheet "sheet", "Sprite sheet (PNG and JSON)", Frames, 1, ["png", "zip"];
    Aseprite "aseprite", "Aseprite document", Document, 1, ["aseprite", "ase"];
    Tiled "tiled", "Tiled map (TMJ and PNG)", Map, 1, ["tmj", "zip"];
    Tmx "tmx", "Tiled map (TMX, TSX and PNG)", Map, 1, ["tmx", "zip"];
    Tsx "tsx", "Tiled tileset (TSX and PNG)", Map, 1, ["tsx", "zip"];
    Frames "frames", "A PNG for each frame", Frames, 1, ["png", "zip"];
    OpenRaster "ora", "OpenRaster (one frame, with layers)", Still, 1, ["ora"];
    Bmp "bmp", "BMP", Still, 1, ["bmp"];
    Tga "tga", "TGA", Still, 1, ["tga"];
    Pcx "pcx", "PCX", Still, 1, ["pcx"];
}

impl Default for FileFormat {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl FileFormat {
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn default_scale(self) -> i32 {
        self.spec().default_scale
    }

    pub fn is_of_one_frame(self) -> bool {
        matches!(self.spec().content, FormatContent::Still | FormatContent::Map)
    }

    pub fn is_several_files(self) -> bool {
        self.spec().extensions.contains(&"zip")
    }
}
