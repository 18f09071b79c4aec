//! The least that would do each job.

use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use std::fs::File;
use std::io::Write;
use std::path::Path;

struct Bare;

impl ServerHandler for Bare {
    async fn call_tool(
        &self,
        _: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok(CallToolResult::success(vec![ContentBlock::text("done")]).into())
    }
}

pub fn serve() {
    tokio::runtime::Runtime::new()
        .unwrap()
        .block_on(async { Bare.serve(rmcp::transport::stdio()).await.unwrap().waiting().await.unwrap() });
}

pub fn write_durably(folder: &Path, bytes: &[u8]) {
    let mut file = File::create(folder.join("floor.aside")).unwrap();
    file.write_all(bytes)
        .and(file.sync_all())
        .and(std::fs::rename(folder.join("floor.aside"), folder.join("floor")))
        .unwrap();
    File::open(folder).unwrap().sync_all().unwrap();
}

pub fn export_frames(path: &Path, folder: &Path) {
    let file = ah_asefile::AsepriteFile::read_file(path).unwrap();
    for frame in 0..file.num_frames() {
        let (image, mut bytes) = (file.frame(frame).image(), Vec::new());
        let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header().unwrap().write_image_data(image.as_raw()).unwrap();
        std::fs::write(folder.join(format!("{}-{frame}.png", path.file_stem().unwrap().display())), bytes)
            .unwrap();
    }
}
