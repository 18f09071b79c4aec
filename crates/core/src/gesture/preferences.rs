//! How the person likes the page, apart from any artwork.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// The person's choice. Until they make one, the device's holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dark: Option<bool>,
    #[serde(skip)]
    pub device_is_dark: bool,
    pub grid: bool,
    pub follow: bool,
    pub onion_skin: bool,
    /// How many frames it shows before the person's, and after.
    pub onion_frames: [u8; 2],
    /// Whether it goes round within their tag, or with no tag within all frames.
    pub onion_loops: bool,
    /// CSS pixels, if the person has set them.
    pub panel_width: Option<i32>,
    pub timeline_height: Option<i32>,
    /// Whether the preview keeps to the tag that the person is in.
    pub loop_tag: bool,
    pub panel: bool,
    pub timeline: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            dark: None,
            device_is_dark: false,
            grid: true,
            follow: true,
            onion_skin: false,
            onion_frames: [1; 2],
            onion_loops: false,
            panel_width: None,
            timeline_height: None,
            loop_tag: true,
            panel: true,
            timeline: true,
        }
    }
}

impl Preferences {
    pub const MAX_ONION_FRAMES: u8 = 8;
    pub fn is_dark(self) -> bool {
        self.dark.unwrap_or(self.device_is_dark)
    }

    pub fn switch_theme(&mut self) {
        self.dark = Some(!self.is_dark());
    }
}
