//! `pixel-duet serve` serves the site and a relay until it is stopped.

use super::site::{RELAY_TAG, Site};
use super::stop_signal;
use crate::PackedSite;
use pixel_duet_relay::{Limits, Relay, http};
use std::net::IpAddr;
use std::path::PathBuf;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

#[derive(clap::Args)]
pub struct ServeOptions {
    /// 0 takes a free one
    #[arg(long, default_value_t = 8080)]
    port: u16,
    #[arg(long, default_value = "127.0.0.1")]
    host: IpAddr,
    /// A name by which a reverse proxy reaches it, such as art.example.com. On loopback it answers to no other
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    allow_host: Vec<String>,
    /// Where the SQLite database is kept [default: the platform's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A PostgreSQL database, which several relays can share
    #[arg(long, value_name = "URL", env = "PIXEL_DUET_DATABASE", hide_env_values = true)]
    database: Option<String>,
    /// A built site to serve in place of the one inside the program
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let authority: axum::http::uri::Authority =
        text.parse().map_err(|_| "give a name alone, such as art.example.com")?;
    Ok(authority.host().into())
}

pub fn run(options: ServeOptions, inside: PackedSite) -> Result<(), String> {
    // Other crates' logs could hold a statement's values.
    let own = Targets::new().with_target("pixel_duet", LevelFilter::INFO);
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
        .with(own)
        .init();
    let site = match &options.site {
        Some(folder) => Site::in_folder(folder)
            .map_err(|error| format!("cannot read the site in {}: {error}", folder.display()))?,
        None => Site::inside(inside, RELAY_TAG),
    };
    tokio::runtime::Runtime::new()
        .map_err(|error| format!("cannot start: {error}"))?
        .block_on(serve(options, site))
}

async fn serve(
    ServeOptions { port, host, allow_host, data, database, limits, .. }: ServeOptions,
    site: Site,
) -> Result<(), String> {
    let listener = tokio::net::TcpListener::bind((host, port)).await;
    let listener = listener.map_err(|error| {
        format!("cannot listen on port {port} of {host}: {error}. Choose another with --port.")
    })?;
    let address = listener.local_addr().map_err(|error| error.to_string())?;
    let relay = match database {
        Some(url) => Relay::on_postgres(&url, limits)
            .await
            .map_err(|error| format!("cannot open the database: {error}"))?,
        None => {
            let file = super::data_folder(data)?.join("relay.sqlite");
            Relay::on_sqlite(&file, limits)
                .await
                .map_err(|error| format!("cannot open {}: {error}", file.display()))?
        }
    };
    let stop = stop_signal()?;
    let shown = if host.is_loopback() && host.is_ipv4() {
        format!("localhost:{}", address.port())
    } else {
        address.to_string()
    };
    println!("Pixel Duet is at http://{shown}/");
    if site.is_empty() {
        tracing::warn!("this program was built without the site, and serves only the relay");
    }
    let mut routes = relay.routes().merge(site.with_gzip().routes());
    if host.is_loopback() || !allow_host.is_empty() {
        let advice = "This server does not answer to that name. Start it with --allow-host NAME to let it.\n";
        routes = http::refusing_foreign_hosts(routes, allow_host, advice);
    }
    tokio::select! {
        never = http::serve(listener, routes) => match never {},
        () = stop => {}
    }
    relay.stop().await;
    Ok(())
}
