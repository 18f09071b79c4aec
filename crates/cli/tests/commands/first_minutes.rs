//! What a new user meets: no arguments, `init` and `completions`.

use crate::folder::Folder;
use crate::support::{program, run, with_sprites};
use serde_json::{Value, json};

fn read(folder: &Folder, name: &str) -> String {
    std::fs::read_to_string(folder.0.join(name)).unwrap()
}

fn write(folder: &Folder, name: &str, text: &str) {
    let path = folder.0.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, text)).unwrap();
}

#[test]
fn with_no_arguments_it_says_what_it_can_do_in_a_few_lines() {
    let output = program(&Folder::new()).output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success() && said.contains("pixel-duet init") && said.lines().count() < 10,
        "{said}"
    );
}

#[test]
fn init_only_shows_until_it_is_told_to_write_and_its_rules_then_build() {
    let folder = with_sprites();
    let shown = run(&folder, "init");
    assert!(shown.contains("  + from = \"**/*.{ase,aseprite}\"") && shown.contains(".mcp.json"), "{shown}");
    assert_eq!(folder.files().len(), 2);
    run(&folder, "init --yes");
    assert!(run(&folder, "build --data .data").contains("assets/sheets/hero.json"));
    assert_eq!(
        serde_json::from_str::<Value>(&read(&folder, ".mcp.json")).unwrap()["mcpServers"]["pixel-duet"]["args"],
        json!(["mcp"])
    );
    assert!(!run(&folder, "init --yes").contains("Wrote"));
}

#[test]
fn init_keeps_all_that_a_clients_settings_hold() {
    let folder = with_sprites();
    let editor =
        "\u{feff}{\r\n\t// ours\r\n\t\"servers\": {\r\n\t\t\"other\": {\"command\": \"x\"},\r\n\t},\r\n}\r\n";
    let codex = "# ours\r\nmodel = 'x'\r\n\r\n[mcp_servers.other]\r\ncommand = 'x'\r\n";
    let kept = [
        (".mcp.json", "{\"mcpServers\": [1]}"),
        (".cursor/mcp.json", "{ half"),
        ("pixel-duet.toml", "# mine"),
    ];
    for (name, text) in kept.into_iter().chain([(".vscode/mcp.json", editor), (".codex/config.toml", codex)])
    {
        write(&folder, name, text);
    }
    run(&folder, "init --yes");
    kept.iter().for_each(|(name, text)| assert_eq!(read(&folder, name), *text));
    for (name, old) in [(".vscode/mcp.json", editor), (".codex/config.toml", codex)] {
        let new = read(&folder, name);
        let mut lines = new.split("\r\n");
        assert!(old.split("\r\n").all(|line| lines.any(|own| own == line)), "{new}");
        assert!(new.contains("pixel-duet") && !new.replace("\r\n", "").contains('\n'), "{new}");
    }
    assert!(!folder.0.join(".gemini").exists());
}

#[test]
fn each_shell_gets_completions_with_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(run(&Folder::new(), &format!("completions {shell}")).contains("git-setup"), "{shell}");
    }
}

#[cfg(windows)]
#[test]
fn on_windows_the_program_expands_a_pattern_and_refuses_a_devices_name() {
    let folder = with_sprites();
    run(&folder, r"export *.aseprite -o out\{name}.png");
    assert!(folder.0.join("out/hero.png").exists());
    let output = crate::support::command(&folder, "export hero.aseprite -o nul.png").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("the name of a device"));
}

#[cfg(windows)]
#[test]
fn on_windows_a_file_that_another_program_holds_is_left_whole() {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARES_READING: u32 = 1;
    let folder = with_sprites();
    write(&folder, "out.png", "old");
    let held = std::fs::File::options()
        .read(true)
        .share_mode(SHARES_READING)
        .open(folder.0.join("out.png"))
        .unwrap();
    let output = crate::support::command(&folder, "export hero.aseprite -o out.png").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("another program has it open"));
    assert_eq!((read(&folder, "out.png").as_str(), folder.files().len()), ("old", 3));
    drop(held);
    run(&folder, "export hero.aseprite -o out.png");
}
