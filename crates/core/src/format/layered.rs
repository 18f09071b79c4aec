//! What the decoders of other editors' layered files share.

use super::{CROPPED_PIXELS, Decoded, RENAMED_LAYERS};
use crate::color::Blend;
use crate::document::{Cel, Image, Layer, LayerId, MAX_DEPTH, MAX_LAYERS, Place, mend_tree, unused_name};
use crate::ensure;
use crate::error::{Result, quoted, shortened};

pub fn check_layers(count: usize) -> Result<()> {
    ensure!(count <= MAX_LAYERS, LimitExceeded, "The file has over {MAX_LAYERS} layers. Merge some first.");
    Ok(())
}

/// From 0 to 1.
pub fn opacity_of(share: f64) -> u8 {
    (share * 255.0).round() as u8
}

impl Decoded {
    /// Those of one group are bottom first, and a group may come before or after them. `isolated` are the groups that are
    /// flattened by themselves before they are blended.
    pub fn set_layers(&mut self, mut layers: Vec<Layer>, isolated: &[LayerId]) -> Result<()> {
        ensure!(!layers.is_empty(), UnsupportedFile, "The file has no layer.");
        let names = Vec::from_iter(layers.iter().map(|layer| (layer.id, layer.name.clone())));
        for layer in &mut layers {
            layer.name = unused_name(&layer.name, |name| name == "*");
        }
        let structure = self.document.structure_mut();
        structure.layers = layers;
        ensure!(
            structure.layers.iter().all(|layer| structure.depth(layer.id) <= MAX_DEPTH),
            LimitExceeded,
            "The file has groups nested over {MAX_DEPTH} deep. Flatten some first."
        );
        structure.layers = mend_tree(std::mem::take(&mut structure.layers));
        // Isolation shows only in a group that holds a blend mode, and a document has one switch for all its groups.
        let blended = structure.layers.iter().filter(|layer| layer.blend != Blend::Normal);
        let holders = Vec::from_iter(blended.filter_map(|layer| layer.parent));
        structure.isolates_groups = holders.iter().any(|group| isolated.contains(group));
        let is_mixed = structure.flattens_groups() && !holders.iter().all(|group| isolated.contains(group));
        let is_renamed =
            names.iter().any(|(id, name)| structure.layer(*id).is_ok_and(|layer| layer.name != *name));
        if is_mixed {
            self.notice("Blend modes inside pass-through groups now act within their group.");
        }
        if is_renamed {
            self.notice(RENAMED_LAYERS);
        }
        Ok(())
    }

    /// The mode that is known by this name, or else normal with a notice.
    pub fn blend_or_normal(&mut self, known: Option<Blend>, name: &str) -> Blend {
        known.unwrap_or_else(|| {
            self.notice(format!("The blend mode {} became normal.", quoted(&shortened(name, 20))));
            Blend::Normal
        })
    }

    pub fn set_picture(&mut self, place: Place, image: &Image) -> Result<()> {
        let whole = Cel::from(image);
        let cel = whole.cropped(self.document.reach());
        if cel != whole {
            self.notice(CROPPED_PIXELS);
        }
        self.set_cel(place, cel)
    }
}
