//! Names made from a format such as `{title} {frame001}`, with the placeholders of Aseprite's `--filename-format`.

/// What the placeholders stand for.
#[derive(Clone, Default)]
pub struct NameParts {
    /// The file's whole path, with either kind of slash.
    pub file: String,
    pub layer: String,
    pub group: String,
    pub tag: String,
    pub inner_tag: String,
    pub outer_tag: String,
    pub slice: String,
    pub frame: usize,
    pub tag_frame: usize,
    pub duration: u16,
}

/// The text between each pair of braces.
pub fn placeholders(format: &str) -> impl Iterator<Item = &str> {
    format.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

/// Whether a format has this placeholder, with or without digits after it.
pub fn has(format: &str, name: &str) -> bool {
    placeholders(format).any(|written| written.trim_end_matches(|end: char| end.is_ascii_digit()) == name)
}

pub fn unknown_placeholder(format: &str) -> Option<&str> {
    placeholders(format).find(|name| NameParts::default().value(name).is_none())
}

/// A path's folder, and its name before and after the last dot.
pub fn split_path(path: &str) -> (&str, &str, &str) {
    let (folder, name) = path.rsplit_once(['/', '\\']).unwrap_or(("", path));
    let (title, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    (folder, title, extension)
}

/// `digits` are the first number, and say how wide each is.
fn numbered(index: usize, digits: &str) -> Option<String> {
    let first = if digits.is_empty() { 0 } else { digits.parse::<u32>().ok()? };
    let width = digits.len();
    digits
        .bytes()
        .all(|digit| digit.is_ascii_digit())
        .then(|| format!("{:0width$}", index as u64 + u64::from(first)))
}

impl NameParts {
    fn value(&self, placeholder: &str) -> Option<String> {
        let (folder, title, extension) = split_path(&self.file);
        Some(match placeholder {
            "fullname" => self.file.clone(),
            "path" => folder.into(),
            "name" => self.file.rsplit(['/', '\\']).next()?.into(),
            "title" => title.into(),
            "extension" => extension.into(),
            "layer" => self.layer.clone(),
            "group" => self.group.clone(),
            "tag" => self.tag.clone(),
            "innertag" => self.inner_tag.clone(),
            "outertag" => self.outer_tag.clone(),
            "slice" => self.slice.clone(),
            "duration" => self.duration.to_string(),
            _ if let Some(digits) = placeholder.strip_prefix("frame") => numbered(self.frame, digits)?,
            _ => numbered(self.tag_frame, placeholder.strip_prefix("tagframe")?)?,
        })
    }

    /// What is put in for one placeholder is never read as another. Braces around anything else stay.
    pub fn fill(&self, format: &str) -> String {
        let mut pieces = format.split('{');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |name, piece| {
            match piece.split_once('}').and_then(|(written, rest)| Some((self.value(written)?, rest))) {
                Some((value, rest)) => name + &value + rest,
                None => name + "{" + piece,
            }
        })
    }
}
