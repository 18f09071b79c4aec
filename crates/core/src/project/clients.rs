//! The MCP clients that we know, and how each is told of the program.

pub const SERVER_NAME: &str = "pixel-duet";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConfigFormat {
    /// With the servers under this key.
    Json(&'static str),
    Toml,
}

pub struct McpClient {
    pub name: &'static str,
    /// Its settings for one project, from that project's folder on.
    pub config: &'static str,
    pub format: ConfigFormat,
    /// Its command that adds a server, up to the server's own command.
    adding: Option<&'static str>,
}

pub const CLIENTS: [McpClient; 5] = [
    McpClient {
        name: "Claude Code",
        config: ".mcp.json",
        format: ConfigFormat::Json("mcpServers"),
        adding: Some("claude mcp add pixel-duet --"),
    },
    McpClient {
        name: "Codex",
        config: ".codex/config.toml",
        format: ConfigFormat::Toml,
        adding: Some("codex mcp add pixel-duet --"),
    },
    McpClient {
        name: "Gemini CLI",
        config: ".gemini/settings.json",
        format: ConfigFormat::Json("mcpServers"),
        adding: Some("gemini mcp add pixel-duet"),
    },
    McpClient {
        name: "Cursor",
        config: ".cursor/mcp.json",
        format: ConfigFormat::Json("mcpServers"),
        adding: None,
    },
    McpClient {
        name: "VS Code",
        config: ".vscode/mcp.json",
        format: ConfigFormat::Json("servers"),
        adding: None,
    },
];

impl McpClient {
    /// An editor starts its servers in a folder of its own choosing, and fills in this variable.
    pub fn arguments(&self) -> &'static [&'static str] {
        if self.adding.is_some() { &["mcp"] } else { &["mcp", "--root", "${workspaceFolder}"] }
    }

    /// What to paste, and where, with the program on the PATH.
    pub fn instructions(&self) -> (String, String) {
        match (self.adding, self.format) {
            (None, ConfigFormat::Json(key)) => {
                let entry = serde_json::json!({key: {SERVER_NAME: {"command": SERVER_NAME, "args": self.arguments()}}});
                (entry.to_string(), format!("Put this in {}, in your game's folder.", self.config))
            }
            (adding, _) => (
                format!("{} pixel-duet mcp", adding.unwrap_or_default()),
                "Run this in your game's folder.".into(),
            ),
        }
    }

    /// The TOML settings with our server added. `None` if they have one of its name.
    pub fn with_toml_entry(old: &str, command: &str, arguments: &[&str]) -> Result<Option<String>, String> {
        let mut settings: toml_edit::DocumentMut =
            old.parse().map_err(|cause: toml_edit::TomlError| cause.message().to_owned())?;
        let mut implicit = toml_edit::Table::new();
        implicit.set_implicit(true);
        let servers = settings
            .entry("mcp_servers")
            .or_insert(implicit.into())
            .as_table_like_mut()
            .ok_or("mcp_servers is no table")?;
        if servers.contains_key(SERVER_NAME) {
            return Ok(None);
        }
        let mut entry = toml_edit::Table::new();
        entry.insert("command", command.into());
        entry.insert("args", toml_edit::Array::from_iter(arguments.iter().copied()).into());
        servers.insert(SERVER_NAME, entry.into());
        let ending = if old.contains("\r\n") { "\r\n" } else { "\n" };
        Ok(Some(settings.to_string().replace("\r\n", "\n").replace('\n', ending)))
    }
}
