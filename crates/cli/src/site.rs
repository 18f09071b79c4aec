//! Serves a built site from memory, with the headers that its `_headers` asks for.

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header::{
    ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, ETAG, IF_NONE_MATCH, VARY,
};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use std::collections::HashMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use tokio::sync::OnceCell;

/// Tells the page what its server offers. The first such tag counts, so it overrides one that the site was built with.
pub const RELAY_TAG: &str = r#"<meta name="relay" content="relay">"#;
/// The answer of a server on loopback to a request under any other name.
pub const ONLY_LOCALHOST: &str = "This server answers only as localhost.\n";
const NO_SITE: &str = "This pixel-duet was built without its site, and is only a relay. Install it with scripts/install, or give --site DIR.\n";

struct SiteFile {
    bytes: Bytes,
    headers: HeaderMap,
    gzipped: OnceCell<Bytes>,
}

/// A site as `scripts/site/pack.js` writes it. It is empty in a program that was built without one.
#[derive(Clone, Copy)]
pub struct PackedSite(pub &'static [u8]);

impl PackedSite {
    pub(crate) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    fn files(self) -> Option<HashMap<String, Bytes>> {
        let mut unpacked = Vec::new();
        brotli_decompressor::BrotliDecompress(&mut &*self.0, &mut unpacked).ok()?;
        let mut rest = Bytes::from(unpacked);
        let index = rest.split_to(rest.iter().position(|byte| *byte == b'\n')? + 1);
        let index: Vec<(String, usize)> = serde_json::from_slice(&index).ok()?;
        Some(index.into_iter().map(|(path, length)| (path, rest.split_to(length))).collect())
    }
}

pub struct Site {
    /// By path, from "/".
    files: HashMap<String, SiteFile>,
    offers_gzip: bool,
}

fn matches(pattern: &str, path: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => path.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == path,
    }
}

/// A line that starts with "/" is a pattern, and those under it are headers.
fn headers_for(rules: &str, path: &str) -> impl Iterator<Item = (HeaderName, HeaderValue)> {
    let mut applies = false;
    rules.lines().filter_map(move |line| {
        if line.starts_with('/') {
            applies = matches(line.trim(), path);
        }
        let (name, value) = line.trim().split_once(": ").filter(|_| applies)?;
        name.parse().ok().zip(value.parse().ok())
    })
}

impl Site {
    /// `tag` goes into the page's head.
    pub fn inside(site: PackedSite, tag: &str) -> Self {
        Self::of(site.files().unwrap_or_default(), tag)
    }

    pub fn in_folder(root: &Path) -> std::io::Result<Self> {
        let mut folders = vec![(root.to_owned(), String::new())];
        let mut files = HashMap::new();
        while let Some((folder, prefix)) = folders.pop() {
            for entry in folder.read_dir()? {
                let entry = entry?;
                let path = format!("{prefix}/{}", entry.file_name().display());
                if entry.file_type()?.is_dir() {
                    folders.push((entry.path(), path));
                } else {
                    files.insert(path, std::fs::read(entry.path())?.into());
                }
            }
        }
        Ok(Self::of(files, RELAY_TAG))
    }

    fn of(mut files: HashMap<String, Bytes>, tag: &str) -> Self {
        let rules = String::from_utf8_lossy(&files.remove("/_headers").unwrap_or_default()).into_owned();
        if let Some(page) = files.get("/index.html") {
            let page =
                Bytes::from(String::from_utf8_lossy(page).replacen("<title>", &format!("{tag}<title>"), 1));
            files.extend(["/", "/index.html"].map(|path| (path.into(), page.clone())));
        }
        let file = |(path, bytes): (String, Bytes)| {
            let kind =
                mime_guess::from_path(if path == "/" { "index.html" } else { &path }).first_or_octet_stream();
            let kind =
                if kind.type_() == "text" { format!("{kind}; charset=utf-8") } else { kind.to_string() };
            let usual = [
                (CONTENT_TYPE, kind),
                (ETAG, format!("W/\"{:x}\"", xxhash_rust::xxh3::xxh3_64(&bytes))),
                (VARY, "Accept-Encoding".into()),
            ];
            let mut headers = HeaderMap::new();
            for (name, value) in usual
                .into_iter()
                .filter_map(|(name, value)| Some((name, value.parse().ok()?)))
                .chain(headers_for(&rules, &path))
            {
                headers.insert(name, value);
            }
            (path, SiteFile { bytes, headers, gzipped: OnceCell::new() })
        };
        Self { files: files.into_iter().map(file).collect(), offers_gzip: false }
    }

    /// For a server that other machines may reach. On loopback, compressing the editor takes far longer than sending it.
    pub fn with_gzip(self) -> Self {
        Self { offers_gzip: true, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn routes(self) -> Router {
        Router::new().fallback(axum::routing::get(respond)).with_state(Arc::new(self))
    }
}

async fn gzip(bytes: Bytes) -> std::io::Result<Bytes> {
    let compress = move || {
        let mut gzipped = Vec::new();
        flate2::read::GzEncoder::new(&bytes[..], flate2::Compression::default())
            .read_to_end(&mut gzipped)
            .map(|_| gzipped.into())
    };
    tokio::task::spawn_blocking(compress).await?
}

async fn respond(State(site): State<Arc<Site>>, uri: Uri, request: HeaderMap) -> Response {
    let Some(file) = site.files.get(uri.path()) else {
        let (kind, page) = site
            .files
            .get("/404.html")
            .map_or(("text/plain", NO_SITE.into()), |page| ("text/html; charset=utf-8", page.bytes.clone()));
        return (StatusCode::NOT_FOUND, [(CONTENT_TYPE, kind), (CACHE_CONTROL, "no-store")], page)
            .into_response();
    };
    let headers = file.headers.clone();
    if request.get(IF_NONE_MATCH) == headers.get(ETAG) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    let accepted = request.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if site.offers_gzip
        && accepted.split(',').any(|coding| coding.trim() == "gzip")
        && let Ok(gzipped) = file.gzipped.get_or_try_init(|| gzip(file.bytes.clone())).await
    {
        return (headers, [(CONTENT_ENCODING, "gzip")], gzipped.clone()).into_response();
    }
    (headers, file.bytes.clone()).into_response()
}
